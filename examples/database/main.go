// Database masks customers.name in an SQLite database, and lets an agent follow
// a customer to their orders by token. It needs no server.
package main

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"os"
	"path/filepath"
	"regexp"

	_ "github.com/mattn/go-sqlite3"

	"github.com/redactkit/redactkit/dbconn"
	"github.com/redactkit/redactkit/redact"
	"github.com/redactkit/redactkit/registry"
)

const data = `
CREATE TABLE customers (id INTEGER PRIMARY KEY, name TEXT, city TEXT);
CREATE TABLE orders (id INTEGER PRIMARY KEY, buyer TEXT, total INTEGER);
INSERT INTO customers VALUES (1, '王小明', 'Taipei');
INSERT INTO orders VALUES (10, '王小明', 120), (11, '王小明', 80), (12, 'Mira Stone', 5);`

// catalog grants every agent one source.
type catalog struct{ crm dbconn.Source }

func (catalog) Grants(context.Context, string) ([]string, error)        { return []string{"crm"}, nil }
func (c catalog) Source(context.Context, string) (dbconn.Source, error) { return c.crm, nil }

func main() {
	dir, err := os.MkdirTemp("", "crm")
	if err == nil {
		err = errors.Join(run(context.Background(), filepath.Join(dir, "crm.db")), os.RemoveAll(dir))
	}
	if err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context, path string) error {
	db, err := sql.Open("sqlite3", path)
	if err != nil {
		return err
	}
	if _, err = db.Exec(data); errors.Join(err, db.Close()) != nil {
		return err
	}
	m, err := redact.New(redact.Config{Rules: map[string]redact.Rule{
		"names": {Type: "db_field", Source: "db", Fields: []string{"customers.name", "orders.buyer"}, Category: "CUSTOMER"},
	}}, &redact.Options{Key: make([]byte, 32)}) // a fixed key, so that the output is too
	if err != nil {
		return err
	}
	defer func() { _ = m.Close() }()
	session := m.Session("alice", "chat-1")
	tools := map[string]registry.Tool{}
	for _, tool := range dbconn.Tools(catalog{dbconn.Source{Driver: "sqlite", URL: path, AllowedTables: []string{"*"}}}) {
		tools[tool.Name] = tool
	}

	seen, err := call(ctx, session, tools["db_select"], `{"source":"crm","table":"customers"}`)
	if err != nil {
		return err
	}
	fmt.Println("the model sees:", seen)
	token := regexp.MustCompile(`<REDACT:.*?>`).FindString(seen)
	total, err := call(ctx, session, tools["db_select"], `{"source":"crm","table":"orders",
		"filter":[{"column":"buyer","op":"=","value":"`+token+`"}],"aggregates":[{"fn":"sum","column":"total"}]}`)
	if err != nil {
		return err
	}
	fmt.Println("orders by token:", total)
	_, err = call(ctx, session, tools["db_query"], `{"source":"crm","sql":"SELECT hex(name) FROM customers"}`)
	fmt.Printf("a way round: %.25s\n", err)
	reply, err := session.Restore(ctx, token+" spent 200.", redact.Recipient{ID: "alice"})
	fmt.Println("the owner reads:", reply)
	return err
}

// call is what mcpwire's server does around a tool.
func call(ctx context.Context, session *redact.Session, tool registry.Tool, args string) (string, error) {
	c := &redact.ToolCall{Tool: tool.Name, Args: json.RawMessage(args), KeepTokens: tool.TakesTokens}
	if err := session.BeforeCall(ctx, c); err != nil {
		return "", err
	}
	masking, err := session.Masking(c)
	if err != nil {
		return "", err
	}
	result, err := tool.Run(ctx, registry.Call{Args: c.Args, Masking: masking})
	if err != nil {
		return "", err
	}
	safe, err := session.AfterCall(ctx, c, result)
	return string(safe), err
}
