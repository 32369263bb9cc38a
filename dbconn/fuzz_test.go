package dbconn

import (
	"context"
	"errors"
	"slices"
	"testing"

	"github.com/jackc/pgx/v5/pgconn"
	"github.com/jackc/pgx/v5/stdlib"

	"github.com/redactkit/redactkit/dbconn/internal/lineage"
	"github.com/redactkit/redactkit/dbconn/internal/pgtree"
	"github.com/redactkit/redactkit/dbconn/internal/sqltext"
	"github.com/redactkit/redactkit/internal/testutil/must"
)

var seeds = []string{
	"SELECT 1", "SELECT--#", "SELECT ';' ; ", "SELECT $a$;$a$, E'\\';'", "SELECT 1 /* /* */ ; */", "SELECT \"a;\", `b;`, [c;] --;\r;", "SELECT 1 #;\n",
	"WITH u AS (SELECT 1) DELETE FROM pets", "SELECT name, hex(city) AS x FROM customers ORDER BY 2", "SELECT * FROM people p WHERE id > 1",
	"SELECT lower(name) FROM customers", "SELECT 1e1, .5, t.a FROM (SELECT 1 AS a) t",
}

// FuzzGuard holds the guard's reading of a statement against PostgreSQL's own.
func FuzzGuard(f *testing.F) {
	conn := must.Get(open(f, "postgres").db.Conn(context.Background()))
	for _, seed := range seeds {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		for _, d := range dialects {
			stmt, err := sqltext.Guard(d, text)
			if err != nil {
				continue
			}
			stmt.Calls()
			if again, err := sqltext.Guard(d, stmt.Text); err != nil || !slices.Equal(again.Tokens, stmt.Tokens) {
				t.Fatalf("%q reads otherwise once trimmed: %v", text, err)
			}
			if d != sqltext.Postgres {
				continue
			}
			err = conn.Raw(func(raw any) error {
				_, err := raw.(*stdlib.Conn).Conn().PgConn().Prepare(t.Context(), "", stmt.Text, nil)
				return err
			})
			if refusal, ok := errors.AsType[*pgconn.PgError](err); ok && refusal.Routine == "exec_parse_message" {
				t.Fatalf("PostgreSQL sees several statements in %q", text)
			}
		}
	})
}

// FuzzQuery runs whatever is accepted, and looks for a masked value or a change.
func FuzzQuery(f *testing.F) {
	base := open(f, "sqlite")
	base.source.TimeoutMS = 100
	base.exec("UPDATE customers SET notes = NULL")
	for _, seed := range seeds {
		f.Add(seed)
	}
	f.Fuzz(func(t *testing.T, text string) {
		g := base.under(t, "[redaction]\nprofiles = []\n"+rules)
		out, err := g.call("db_query", sqlArg(text))
		if err != nil {
			out = err.Error()
		}
		if found := secrets.FindString(anyToken.ReplaceAllString(out, "")); len(found) > 3 && !secrets.MatchString(text) {
			t.Errorf("%q leaked: %s", text, out)
		}
		var age int
		if must.Do(g.db.QueryRow("SELECT age FROM pets").Scan(&age)); age != 7 {
			t.Fatalf("%q wrote", text)
		}
	})
}

func FuzzTree(f *testing.F) {
	f.Add(`{QUERY :commandType 1 :rtable ({RANGETBLENTRY :rtekind 2 :joinaliasvars ({VAR :varno 1 :varattno 1})}) :targetList ({TARGETENTRY :expr {VAR :varno 1 :varattno 0}})}`)
	f.Add(`{QUERY :commandType 1 :cteList ({C :ctename a\ b :ctequery <>}) :x 4 [ 1 0 ]}`)
	f.Fuzz(func(t *testing.T, text string) {
		tree, err := pgtree.Parse(text)
		if err != nil {
			return
		}
		var analysis lineage.Analysis
		pgtree.Follow(&analysis, emptySchema{}, tree)
		if analysis.Err() == nil && tree.Int("commandType") != 1 {
			t.Errorf("%q is no SELECT", text)
		}
	})
}

type emptySchema struct{}

func (emptySchema) Relation(int64) ([]lineage.Value, bool, error) { return nil, true, nil }
func (emptySchema) Function(int64, bool) (string, error)          { return "f", nil }
func (emptySchema) Operator(int64) (string, error)                { return "=", nil }
