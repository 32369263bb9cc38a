package tablemask

import (
	"fmt"
	"io"
	"regexp"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/redactkit/redactkit/internal/tabular/sheet"
	"github.com/redactkit/redactkit/internal/tabular/table"
	"github.com/redactkit/redactkit/internal/testutil/must"
	"github.com/redactkit/redactkit/internal/testutil/sheettest"
	"github.com/redactkit/redactkit/redact"
)

var owner = redact.Recipient{ID: "o"}

func newSession(t *testing.T) *redact.Session {
	m := must.Get(redact.New(must.Get(redact.ParseConfig("test", []byte(`[redaction]
profiles = ["general"]
rules.r = { type = "db_field", source = "files", fields = ["a.*.name"], category = "X" }`))), nil))
	t.Cleanup(func() { _ = m.Close() })
	return m.Session("o", "s")
}

func file(name, content string) table.File {
	return table.File{Data: io.NewSectionReader(strings.NewReader(content), 0, int64(len(content))), Names: []string{name}}
}

func masked(t *testing.T, s *redact.Session, name, content string) (string, error) {
	var out strings.Builder
	err := Redact(t.Context(), s, &redact.ToolCall{Tool: "csv_read"}, file(name, content), &out, func(string) {})
	return out.String(), err
}

var anyToken = regexp.MustCompile(`<REDACT:\w+:\w+>`)

func TestOnlyTheValuesChange(t *testing.T) {
	for content, want := range map[string]string{
		"sep=;\r\nFor Kai;;\r\n\r\nid; name ;Name\r\n1; Mira ;\"Ann \"\"Jo\"\"; Lee\"\r\n2;;5\" disk": "sep=;\r\nT;;\r\n\r\nid; name ;Name\r\n1; T ;\"T\"\r\n2;;T",
		"name,mei@example.com\n\"two\nlines\",\"{\"\"to\"\":\"\"kai@example.org\"\"}\"\n":             "name,T\n\"T\",\"{\"\"to\"\":\"\"T\"\"}\"\n",
		"id;name;note\n7;\", \";\",\n,b\"\n":                                                          "id;name;note\n7;\"T\";\",\n,b\"\n",
		"name,a\n,\"{\"\"\t\"\"\"\n":                                                                  "name,a\n,\"{\"\"\t\"\"\"\n",
		"name,a\nOkafor, Mira,1\n":                                                                    "name,a\nT, T,1\n",
		"name\n\"a \"\"b\"\"\"\n":                                                                     "name\n\"T\"\n",
	} {
		s := newSession(t)
		out := must.Get(masked(t, s, "a.csv", content))
		if got := anyToken.ReplaceAllString(out, "T"); got != want {
			t.Errorf("got %q\nwant %q", got, want)
		}
		for _, name := range []string{"safe.csv", ""} {
			if got := must.Get(Restore(t.Context(), s, name, out, owner)); got != content {
				t.Errorf("as %q it restores to %q", name, got)
			}
		}
	}
}

func TestAnyCellsRestore(t *testing.T) {
	s := newSession(t)
	cell := rapid.StringOf(rapid.RuneFrom([]rune("ab1 ,;\t\"\n\r\\{}[]:青")))
	rapid.Check(t, func(r *rapid.T) {
		delimiter := rapid.SampledFrom([]string{",", ";", "\t"}).Draw(r, "delimiter")
		content := "id" + delimiter + "name" + delimiter + "note\n"
		for _, row := range rapid.SliceOfN(rapid.SliceOfN(cell, 2, 2), 1, 4).Draw(r, "rows") {
			for i, text := range row {
				if sheet.NeedsQuotes(text, delimiter[0]) || strings.Contains(text, `"`) {
					row[i] = sheet.Quote(text)
				}
			}
			content += "7" + delimiter + strings.Join(row, delimiter) + "\n"
		}
		out := must.Get(masked(t, s, "a.csv", content))
		if got := must.Get(Restore(t.Context(), s, rapid.SampledFrom([]string{"a.csv", ""}).Draw(r, "name"), out, owner)); got != content {
			r.Fatalf("%q\nrestores to %q", content, got)
		}
	})
}

func TestASheetIsPrintedAsCSV(t *testing.T) {
	s := newSession(t)
	out := must.Get(masked(t, s, "a.xlsx", sheettest.XLSX("id|name|note\n#1|Lee, \"Jo\"|a,b\n#2|#42")))
	if got := anyToken.ReplaceAllString(out, "T"); got != "id,name,note\n1,\"T\",\"a,b\"\n2,T,\n" {
		t.Errorf("got %q", got)
	}
	if got := must.Get(Restore(t.Context(), s, "", out, owner)); got != "id,name,note\n1,\"Lee, \"\"Jo\"\"\",\"a,b\"\n2,42,\n" {
		t.Errorf("restored %q", got)
	}
}

func TestRestoreQuotesOnlyInACSV(t *testing.T) {
	s := newSession(t)
	token := anyToken.FindString(must.Get(masked(t, s, "a.csv", "name\n\"Lee, \"\"Jo\"\"\"")))
	for _, c := range []struct{ name, text, want string }{
		{"b.csv", "n,who\n1,T\n", "n,who\n1,\"Lee, \"\"Jo\"\"\"\n"},
		{"", "Dear T,\nyou said \"T\", twice.\n", "Dear Lee, \"Jo\",\nyou said \"Lee, \"Jo\"\", twice.\n"},
		{"", "[\n\"T\"\n]", "[\n\"Lee, \\\"Jo\\\"\"\n]"},
	} {
		if got := must.Get(Restore(t.Context(), s, c.name, strings.ReplaceAll(c.text, "T", token), owner)); got != c.want {
			t.Errorf("got %q\nwant %q", got, c.want)
		}
	}
}

func TestSeveralBatchesAreOneResult(t *testing.T) {
	const rows = 300
	content := "name,note\nKai,ask Mira Okafor\n" + strings.Repeat("Kai,"+strings.Repeat("x ", 2000)+"\n", rows) + "Mira Okafor,\n"
	s := newSession(t)
	out := must.Get(masked(t, s, "a.csv", content))
	if strings.Contains(out, "Mira") || must.Get(Restore(t.Context(), s, "a.csv", out, owner)) != content {
		t.Errorf("it leaks or does not restore: %.100s", out)
	}
	report := must.Get(Verify(t.Context(), s, &redact.ToolCall{Tool: "csv_read"}, file("a.csv", content)))
	if last := report.Hits[len(report.Hits)-1]; last.Pointer != fmt.Sprintf("/rows/%d/name", rows+1) || report.TokenCount != 2 || !report.RestoredOK {
		t.Errorf("%+v, %d tokens", last, report.TokenCount)
	}
	if out, err := masked(t, s, "a.csv", content+"\"open"); out != "" || err == nil {
		t.Errorf("a bad last row gives %d bytes, %v", len(out), err)
	}
}

// A repeated cell is masked once for its column, unless its row can say what it is.
func TestARepeatedCellFollowsItsRow(t *testing.T) {
	m := must.Get(redact.New(redact.Config{}, nil))
	t.Cleanup(func() { _ = m.Close() })
	const content = "id,key,value\n1,color,blue\n2,password,red\n3,password,blue\n"
	out := must.Get(masked(t, m.Session("o", "s"), "b.csv", content))
	if got := anyToken.ReplaceAllString(out, "T"); got != "id,key,value\n1,color,blue\n2,password,T\n3,password,T\n" {
		t.Errorf("got %q", got)
	}
}

func TestTokensAreNotReusedForAFileThatHasChanged(t *testing.T) {
	s := newSession(t)
	call := &redact.ToolCall{Tool: "csv_read"}
	tokens := must.Get(must.Get(OpenFile(t.Context(), s, call, file("a.csv", "name\nKai\nMira\n"))).Learn(t.Context()))
	const changed = "name\nOdile\nMira\n"
	second := must.Get(OpenFile(t.Context(), s, call, file("a.csv", changed)))
	second.Reuse(tokens)
	var out strings.Builder
	must.Do(second.WriteCSV(t.Context(), &out))
	if got := must.Get(Restore(t.Context(), s, "a.csv", out.String(), owner)); got != changed || strings.Contains(out.String(), "Mira") {
		t.Errorf("%q restores to %q", out.String(), got)
	}
}
