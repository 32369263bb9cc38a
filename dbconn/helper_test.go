package dbconn

import (
	"bytes"
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"maps"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/redactkit/redactkit/internal/testutil/must"
	"github.com/redactkit/redactkit/internal/testutil/testdb"
	"github.com/redactkit/redactkit/redact"
	"github.com/redactkit/redactkit/registry"
)

const schema = `
CREATE TABLE customers (id INTEGER PRIMARY KEY, name VARCHAR(80) UNIQUE, city VARCHAR(40) NOT NULL, salary INTEGER, notes TEXT);
CREATE TABLE orders (id INTEGER PRIMARY KEY, customer_id INTEGER, buyer VARCHAR(80), city VARCHAR(40), total DECIMAL(12,2), items INTEGER,
	FOREIGN KEY (customer_id) REFERENCES customers (id));
CREATE TABLE pets (id INTEGER PRIMARY KEY, age INTEGER);
CREATE TABLE guesses (name VARCHAR(80));
INSERT INTO customers VALUES (1, 'Mira Stone', 'Taipei', 731, 'ask Mira Stone'), (2, '王小明', 'Taipei', 642, NULL), (3, 'zed', 'Osaka', NULL, NULL);
INSERT INTO orders VALUES (10, 1, 'Mira Stone', 'Taipei', 0.10, 1), (11, 1, 'Mira Stone', 'Taipei', 0.25, 2), (12, 3, 'zed', 'Osaka', 5.75, 4);
INSERT INTO pets VALUES (1, 7);
CREATE VIEW people AS SELECT id, name AS who, lower(name) AS quiet, city FROM customers;
CREATE VIEW nested AS SELECT who AS w, city FROM people;`

// secrets are the masked values, in the spellings that the tests try to get them in.
var secrets = regexp.MustCompile(`(?i)mira|stone|王|小明|zed|4d697261|\b731\b|\b642\b|` + testdb.Password)

const rules = `
[redaction.rules.names]
type = "db_field"
source = "db"
fields = ["customers.name", "customers.salary", "orders.buyer"]
category = "NAME"`

type fixture struct {
	testing.TB
	source  Source
	db      *sql.DB
	dir     string
	manager *redact.Manager
	session *redact.Session
	// tools share one pool, and read the source from the fixture that is calling.
	tools []registry.Tool
	audit *bytes.Buffer
}

type fixtureKey struct{}

// callers is the Catalog of whichever fixture is in the context.
type callers struct{}

func (callers) Grants(_ context.Context, agent string) ([]string, error) {
	return map[string][]string{"ann": {"shop", "broken"}}[agent], nil
}

func (callers) Source(ctx context.Context, name string) (Source, error) {
	if name != "shop" {
		return Source{}, errors.New("it is gone")
	}
	return ctx.Value(fixtureKey{}).(*fixture).source, nil
}

var drivers = []string{"postgres", "mysql", "sqlite"}

func open(t testing.TB, driver string) *fixture {
	f := openEmpty(t, driver)
	f.exec(schema)
	return f
}

func openEmpty(t testing.TB, driver string) *fixture {
	f := &fixture{TB: t, tools: Tools(callers{}), source: Source{Driver: driver, AllowedTables: []string{"*"}}}
	var server *testdb.Server
	switch driver {
	case "postgres":
		server = testdb.Postgres(t)
	case "mysql":
		server = testdb.MariaDB(t)
	default:
		dir := t.TempDir()
		server = &testdb.Server{URL: filepath.Join(dir, "shop ?#.db"), Dir: dir}
		server.DB = must.Get(sql.Open("sqlite3", "file:"+dir+"/shop%20%3f%23.db"))
		t.Cleanup(func() { _ = server.DB.Close() })
	}
	f.source.URL, f.db, f.dir = server.URL, server.DB, server.Dir
	return f.under(t, rules)
}

// under returns a copy for a subtest, with a new session under other rules.
func (f fixture) under(t testing.TB, config string) *fixture {
	f.audit = &bytes.Buffer{}
	m := must.Get(redact.New(must.Get(redact.ParseConfig("test", []byte(config))), &redact.Options{Audit: f.audit}))
	t.Cleanup(func() { _ = m.Close() })
	f.TB, f.manager, f.session = t, m, m.Session("alice", "chat")
	return &f
}

func (f *fixture) exec(statements string) { must.Get(f.db.Exec(statements)) }

func (f *fixture) is(driver string) bool { return f.source.Driver == driver }

// call returns what the model would see, or the tool's error before any redaction.
func (f *fixture) call(name, args string) (string, error) {
	ctx := context.WithValue(context.Background(), fixtureKey{}, f)
	if name != "db_sources" && !strings.Contains(args, `"source"`) {
		args = strings.TrimSuffix(`"source":"shop",`+args, ",")
	}
	for _, tool := range f.tools {
		if tool.Name != name {
			continue
		}
		c := &redact.ToolCall{Tool: name, Args: []byte("{" + args + "}"), KeepTokens: tool.TakesTokens}
		must.Do(f.session.BeforeCall(ctx, c))
		out, err := tool.Run(ctx, registry.Call{Args: c.Args, Agent: "ann", Masking: must.Get(f.session.Masking(c))})
		if err != nil {
			return "", err
		}
		return string(must.Get(f.session.AfterCall(ctx, c, out))), nil
	}
	panic("no tool " + name)
}

func sqlArg(statement string) string { return `"sql":` + string(must.Get(json.Marshal(statement))) }

var anyToken = regexp.MustCompile(`<REDACT:\w+:[0-9a-f]{16}>`)

// gives checks that a result has each part, with <T> for a token.
func (f *fixture) gives(name, args string, parts ...string) string {
	f.Helper()
	out, err := f.call(name, args)
	if err != nil {
		f.Errorf("%s: %v", args, err)
	}
	for _, part := range parts {
		if err == nil && !strings.Contains(anyToken.ReplaceAllString(out, "<T>"), part) {
			f.Errorf("%s\n got %.900s\nwant %s", args, out, part)
		}
	}
	return out
}

func (f *fixture) refuses(name, args, reason string) {
	f.Helper()
	out, err := f.call(name, args)
	if err == nil || !strings.Contains(err.Error(), reason) || secrets.MatchString(err.Error()) {
		f.Errorf("%s\n got %.300s %v\nwant a refusal with %q", args, out, err, reason)
	}
}

func TestEngines(t *testing.T) {
	for _, driver := range drivers {
		t.Run(driver, func(t *testing.T) {
			t.Parallel()
			f := open(t, driver)
			tests := map[string]func(*fixture){
				"select": testSelect, "tokens": testTokens, "views": testViews, "query": testQuery, "dodges": testDodges, "writes": testWrites,
				"types": testTypes, "caps": testCaps, "errors": testErrors, "describe": testDescribe, "grants": testGrants, "own": testOwnQuirks,
				"analyst": testAnalyst, "oracles": testOracles, "bound": testBoundTokens, "decided": testDecidedOnce, "documents": testDocuments,
				"coarse": testCoarse, "allowed": testAllowedTables, "log": testAccessLog, "learn": testLearn, "changes": testSchemaChanges, "property": testProperty,
			}
			for _, name := range slices.Sorted(maps.Keys(tests)) { // they share a database
				t.Run(name, func(t *testing.T) { tests[name](f.under(t, rules)) })
			}
		})
	}
}

// restore returns a result as its owner would see it.
func (f *fixture) restore(out string) []byte {
	return must.Get(f.session.RestoreJSON(context.Background(), []byte(out), redact.Recipient{ID: "alice"}))
}
