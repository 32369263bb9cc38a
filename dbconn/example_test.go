package dbconn_test

import (
	"context"
	"fmt"
	"log"

	"github.com/redactkit/redactkit/dbconn"
	"github.com/redactkit/redactkit/redact"
	"github.com/redactkit/redactkit/registry"
)

func ExampleSource_Query() {
	crm := dbconn.Source{Driver: "sqlite", URL: "crm.db", AllowedTables: []string{"*"}}
	_, err := crm.Query(context.Background(), "SELECT 1; DELETE FROM customers", 0, nil)
	fmt.Println(err)
	// Output: only one statement is allowed in a call
}

func ExampleReadable() {
	no := false
	tables := []dbconn.Table{
		{Name: "customers", Columns: []dbconn.Column{{Name: "name", Selectable: &no}}},
		{Name: "orders", Columns: []dbconn.Column{{Name: "total"}}},
	}
	for _, t := range dbconn.Readable(tables) {
		fmt.Println(t.Name)
	}
	// Output: orders
}

type grants map[string][]string

func (g grants) Grants(_ context.Context, agent string) ([]string, error) { return g[agent], nil }

func (grants) Source(context.Context, string) (dbconn.Source, error) {
	return dbconn.Source{Driver: "sqlite", URL: "crm.db", AllowedTables: []string{"orders"}}, nil
}

func ExampleTools() {
	tools := dbconn.Tools(grants{"helpdesk": {"crm"}})
	list, err := tools[0].Run(context.Background(), registry.Call{Agent: "helpdesk"})
	fmt.Println(tools[0].Name, string(list), err)
	// Output: db_sources {"sources":[{"name":"crm","driver":"sqlite"}]} <nil>
}

func ExampleSource_Learn() {
	ctx := context.Background()
	manager, err := redact.New(redact.Config{}, nil)
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = manager.Close() }()
	masking, err := manager.Session("alice", "nightly").Masking(&redact.ToolCall{Tool: "db_select"})
	if err != nil {
		log.Fatal(err)
	}

	crm := dbconn.Source{Driver: "sqlite", URL: "crm.db", AllowedTables: []string{"customers"}}
	_, err = crm.Learn(ctx, "crm", masking) // on success, all of alice's sessions mask the customers' names
	fmt.Println(err)
	// Output: cannot connect to the database: its url is not the path of a file
}
