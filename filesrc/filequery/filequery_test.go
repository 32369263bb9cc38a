//go:build cgo

package filequery

import (
	"encoding/json"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/redactkit/redactkit/filesrc"
	"github.com/redactkit/redactkit/internal/rawjson"
	"github.com/redactkit/redactkit/internal/testutil/must"
	"github.com/redactkit/redactkit/internal/testutil/sheettest"
	"github.com/redactkit/redactkit/redact"
	"github.com/redactkit/redactkit/registry"
)

// An analyst asks about the planted drive and a few more files.
type analyst struct {
	*testing.T
	session *redact.Session
	tool    registry.Tool
}

var moreFiles = map[string]string{
	"orders.csv": "Orders, March\n\ncustomer,Holder *,day,total,zip,fee\n1,Umbra,2025/3/5,\"1,200.50\",02035,1\n" +
		"2,Vantage,2025/3/20,9,10012,n/a\n1,Umbra,2025/4/1,100,02035,2\nTotal,,,1309.5,,\n",
	"ragged.csv": "holder,n\nUmbra, Ltd,5\nVantage,6\n",
}

func newAnalyst(t *testing.T) analyst {
	m := must.Get(redact.New(must.Get(redact.ParseConfig("test", []byte(`[redaction]
rules.r = { type = "db_field", source = "files", fields = ["*.csv.holder"], category = "X" }`))), nil))
	t.Cleanup(func() { _ = m.Close() })
	dir := t.TempDir()
	for name, content := range moreFiles {
		must.Do(os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600))
	}
	fence := filesrc.Fence{Roots: []string{dir, sheettest.Drive(t)}}
	return analyst{t, m.Session("o", "s"), Tool(func(string) (filesrc.Fence, error) { return fence, nil })}
}

const files = `{"c": {"path": "customers.xlsx", "sheet": "Customers"}, "p": "customers.parquet", "o": "orders.csv"}`

func (a analyst) ask(files, sql string) (json.RawMessage, error) {
	call := &redact.ToolCall{Tool: "file_query", KeepTokens: true}
	call.Args = []byte(`{"files": ` + files + `, "sql": ` + string(rawjson.Quote(sql)) + `}`)
	must.Do(a.session.BeforeCall(a.Context(), call))
	out, err := a.tool.Run(a.Context(), registry.Call{Args: call.Args, Masking: must.Get(a.session.Masking(call))})
	if err != nil {
		return nil, err
	}
	return a.session.AfterCall(a.Context(), call, out)
}

var anyToken = regexp.MustCompile(`<REDACT:\w+:\w+>`)

// rows spells a result's rows without quotes, and each token as its value in <>.
func (a analyst) rows(out []byte) string {
	return strings.ReplaceAll(anyToken.ReplaceAllStringFunc(string(rawjson.Get(out, "rows")), func(token string) string {
		return "<" + must.Get(a.session.Restore(a.Context(), token, redact.Recipient{ID: "o"})) + ">"
	}), `"`, "")
}

func TestQuestionsAcrossFiles(t *testing.T) {
	for sql, want := range map[string]string{
		`SELECT name AS who, SUM(total) AS t FROM o JOIN c ON c.id = customer GROUP BY c.id, name ORDER BY t DESC`: "[{who:<Mira Okafor>,t:1300.5},{who:<Tobias Lindqvist>,t:9}]",
		`SELECT strftime('%Y-%m', day) AS m, COUNT(*) AS n FROM o GROUP BY m`:                                      "[{m:2025-03,n:2},{m:2025-04,n:1}]",
		`SELECT "Holder *" AS h FROM o ORDER BY total LIMIT 1`:                                                     "[{h:<Vantage>}]",
		`SELECT COUNT(*) AS n FROM c JOIN p ON c.email = p.email`:                                                  "[{n:4}]",
		`SELECT region, SUM(amount) AS t FROM c GROUP BY region`:                                                   "[{region:North,t:1500},{region:South,t:50}]",
		`SELECT COUNT(*) AS n FROM o WHERE zip = '02035' AND customer = '1'`:                                       "[{n:2}]",
	} {
		a := newAnalyst(t)
		if out, err := a.ask(files, sql); err != nil || a.rows(out) != want {
			t.Errorf("%s\n got %s, %v\nwant %s", sql, a.rows(out), err, want)
		}
	}
}

func TestATokenFindsItsRows(t *testing.T) {
	a := newAnalyst(t)
	token := anyToken.Find(must.Get(a.ask(files, "SELECT name FROM c WHERE id = 2")))
	if got := a.rows(must.Get(a.ask(files, "SELECT amount FROM p WHERE name = '"+string(token)+"'"))); got != "[{amount:300}]" {
		t.Error(got)
	}
}

func TestNotesSayWhatCouldMislead(t *testing.T) {
	out := must.Get(newAnalyst(t).ask(files, "SELECT SUM(fee) FROM o"))
	for _, want := range []string{"fee has 1 cell(s) that are not plain numbers", "totals are left out", "hidden row"} {
		if !strings.Contains(string(out), want) {
			t.Errorf("%s lacks %q", out, want)
		}
	}
}

func TestACellThatHasMovedStaysMasked(t *testing.T) {
	a := newAnalyst(t)
	out := must.Get(a.ask(`{"r": "ragged.csv"}`, "SELECT * FROM r"))
	if strings.Contains(string(out), "Ltd") || !strings.Contains(a.rows(out), "<Ltd>") {
		t.Errorf("%s", out)
	}
}

func TestRefusals(t *testing.T) {
	a := newAnalyst(t)
	for _, c := range [][3]string{
		{files, "SELECT substr(name, 1, 2) FROM c", "masked"},
		{files, `SELECT id FROM p WHERE name LIKE 'M%'`, "masked"},
		{files, `SELECT hex("Holder *") FROM o`, "masked"},
		{files, "SELECT nome FROM p", "p has id, name,"},
		{files, "DELETE FROM c", "SELECT"},
		{`{"a": "../planted.txt"}`, "SELECT 1", "refused"},
		{`{"a b": "orders.csv"}`, "SELECT 1", "a table's name"},
		{`{"a": "report.docx"}`, "SELECT 1", "use file_read"},
		{`{}`, "SELECT 1", "1 to 16"},
	} {
		if out, err := a.ask(c[0], c[1]); err == nil || !strings.Contains(err.Error(), c[2]) {
			t.Errorf("%s: got %s, %v", c[1], out, err)
		}
	}
}
