// Database masks customers.name in an SQLite database, and lets an agent follow
// a customer to their orders by token. It needs no server.
package main

import (
	"context"
	"database/sql"
	"encoding/json"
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

const config = `
[redaction.rules.names]
type = "db_field"
source = "db"
fields = ["customers.name", "orders.buyer"]
category = "CUSTOMER"
`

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
	if err := run(context.Background()); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context) error {
	dir, err := os.MkdirTemp("", "crm")
	if err != nil {
		return err
	}
	defer func() { _ = os.RemoveAll(dir) }()
	path := filepath.Join(dir, "crm.db")
	if err := createDatabase(ctx, path); err != nil {
		return err
	}
	crm := dbconn.Source{Driver: "sqlite", URL: path, AllowedTables: []string{"*"}}
	tools := map[string]registry.Tool{}
	for _, tool := range dbconn.Tools(catalog{crm}) {
		tools[tool.Name] = tool
	}

	cfg, err := redact.ParseConfig("config.toml", []byte(config))
	if err != nil {
		return err
	}
	// A fixed key keeps this example's tokens the same on every run. Leave it out, or load a secret one.
	m, err := redact.New(cfg, &redact.Options{Key: make([]byte, 32)})
	if err != nil {
		return err
	}
	defer func() { _ = m.Close() }()
	return converse(ctx, m.Session("alice", "chat-1"), tools)
}

func createDatabase(ctx context.Context, path string) error {
	db, err := sql.Open("sqlite3", path)
	if err != nil {
		return err
	}
	defer func() { _ = db.Close() }()
	_, err = db.ExecContext(ctx, data)
	return err
}

// converse makes the calls that an LLM might ask for, and restores its answer.
func converse(ctx context.Context, session *redact.Session, tools map[string]registry.Tool) error {
	seen, err := call(ctx, session, tools["db_select"], `{"source":"crm","table":"customers"}`)
	if err != nil {
		return err
	}
	fmt.Println("the LLM sees:", seen)

	// A token works as an equality filter, so the LLM can follow a customer whose name it does not know.
	token := regexp.MustCompile(`<REDACT:.*?>`).FindString(seen)
	total, err := call(ctx, session, tools["db_select"], `{"source":"crm","table":"orders",
		"filter":[{"column":"buyer","op":"=","value":"`+token+`"}],"aggregates":[{"fn":"sum","column":"total"}]}`)
	if err != nil {
		return err
	}
	fmt.Println("orders by token:", total)

	// A query that would disguise a masked column is refused.
	_, err = call(ctx, session, tools["db_query"], `{"source":"crm","sql":"SELECT hex(name) FROM customers"}`)
	fmt.Printf("a way round: %.25s\n", err)

	reply, err := session.Restore(ctx, token+" spent 200.", redact.Recipient{ID: "alice"})
	if err != nil {
		return err
	}
	fmt.Println("the owner reads:", reply)
	return nil
}

// call runs a tool between the session's two checks, as mcpwire's server does, and returns what the LLM may see.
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
