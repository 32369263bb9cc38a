package filesrc_test

import (
	"context"
	"encoding/json"
	"fmt"
	"log"

	"github.com/redactkit/redactkit/filesrc"
	"github.com/redactkit/redactkit/redact"
	"github.com/redactkit/redactkit/registry"
)

func check(err error) {
	if err != nil {
		log.Fatal(err)
	}
}

func ExampleTools() {
	ctx := context.Background()
	config, err := redact.ParseConfig("config.toml", []byte(`
[redaction.rules.customers]
type = "db_field"
source = "files"
fields = ["customers.csv.name"]
category = "CUSTOMER"
action = "label"`))
	check(err)
	m, err := redact.New(config, nil)
	check(err)
	session := m.Session("alice", "chat-1")

	tools := filesrc.Tools(func(string) (filesrc.Fence, error) { return filesrc.Fence{Roots: []string{"testdata"}}, nil })
	csvRead := tools[1]
	call := &redact.ToolCall{Tool: csvRead.Name, KeepTokens: csvRead.TakesTokens, Args: []byte(`{"path": "customers.csv"}`)}
	check(session.BeforeCall(ctx, call))
	masking, err := session.Masking(call)
	check(err)
	result, err := csvRead.Run(ctx, registry.Call{Args: call.Args, Masking: masking})
	check(err)
	safe, err := session.AfterCall(ctx, call, result)
	check(err)

	var table filesrc.Table
	check(json.Unmarshal(safe, &table))
	fmt.Printf("%s\n", table.Rows[0])
	// Output: {"id":"1","name":"[CUSTOMER]","city":"Taipei","amount":"0.10"}
}

func ExampleFence_ReadTable() {
	fence := filesrc.Fence{Roots: []string{"testdata"}}
	table, err := fence.ReadTable(context.Background(), filesrc.TableQuery{Path: "customers.csv", Selection: registry.Selection{
		GroupBy:    []string{"city"},
		Aggregates: []registry.Aggregate{{Fn: "sum", Column: "amount"}},
	}}, nil)
	check(err)
	fmt.Printf("%s\n", table.Rows)
	// Output: [{"city":"Taipei","sum_amount":0.3} {"city":"Osaka","sum_amount":5}]
}

func ExampleFence_ReadText() {
	fence := filesrc.Fence{Roots: []string{"testdata"}}
	text, err := fence.ReadText(context.Background(), filesrc.TextQuery{Path: "notes.txt"}, nil)
	check(err)
	fmt.Print(text.Text)
	_, err = fence.ReadText(context.Background(), filesrc.TextQuery{Path: "../doc.go"}, nil)
	fmt.Println(err)
	// Output:
	// Call back on Monday.
	// a path with ".." is refused; give the file's own path
}

func ExampleHint() {
	for _, path := range []string{"Orders.XLSX", "notes.md", "photo.png"} {
		fmt.Printf("%s %q\n", path, filesrc.Hint(path))
	}
	// Output:
	// Orders.XLSX "Read this file with xlsx_read."
	// notes.md "Read this file with file_read."
	// photo.png ""
}
