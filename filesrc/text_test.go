package filesrc

import (
	"fmt"
	"strings"
	"testing"

	"github.com/redactkit/redactkit/internal/rawjson"
	"github.com/redactkit/redactkit/internal/testutil/must"
	"github.com/redactkit/redactkit/internal/testutil/sheettest"
)

func TestText(t *testing.T) {
	d := deskWith(t, "").write("a.md", sheettest.Wide("\ufeffMail mei@example.com")).write("big5.txt", "\xb3\x5c\xa4\x70\xa5\x5c")
	d.has(must.Get(d.call("file_read", "a.md")), "text", "Mail <mei@example.com>")
	d.has(must.Get(d.call("file_read", "big5.txt", `"encoding":"big5"`)), "text", "許小功")
	out := must.Get(d.write("long.txt", strings.Repeat("語", 200_000)).call("file_read", "long.txt", `"max_bytes":9000000`))
	if d.has(out, "truncated", "true"); len(rawjson.Text(rawjson.Get(out, "text"))) != maxTextBytes/3*3 {
		t.Error("the text does not end at the last whole character within the limit")
	}
}

func TestTextIsNeverCutInsideAValue(t *testing.T) {
	const text = "Mail mei@example.com now\ncard 4111 1111 1111 1111\n担当の佐藤さんへ\nend"
	d := deskWith(t, "").write("a.txt", text)
	for size := 1; size <= len(text); size++ {
		must.Do(d.session.Forget(t.Context()))
		got := rawjson.Text(rawjson.Get(must.Get(d.call("file_read", "a.txt", fmt.Sprint(`"max_bytes":`, size))), "text"))
		if open := anyToken.ReplaceAllString(got, ""); strings.ContainsAny(open, "4@佐") || strings.Contains(open, "me") {
			t.Errorf("%d bytes: %q", size, got)
		}
	}
}

func TestEachToolRefusesTheOthersFiles(t *testing.T) {
	d := newDesk(t, "export.txt.name", "list*.name")
	for name, c := range map[string]struct{ tool, content, want string }{
		"a.CSV":      {"file_read", clean, "use csv_read"},
		"a.tsv":      {"file_read", clean, "use csv_read"},
		"a.Ods":      {"file_read", "", "use xlsx_read"},
		"export.txt": {"file_read", clean, "use csv_read"},
		"list.txt":   {"file_read", clean, "use csv_read"},
		"book.txt":   {"file_read", sheettest.XLSX("Mira"), "workbook or an archive"},
		"a.png":      {"file_read", "\x89PNG\x00\x00x", "binary"},
		"a.txt":      {"file_read", "Mira \xb3", "not valid UTF-8"},
		"a.xlsx":     {"csv_read", "", "use xlsx_read"},
		"key.pem":    {"csv_read", "Mira\n", "use file_read"},
		"notes.txt":  {"csv_read", "Dear all, hello\nMira\n", "use file_read"},
		"b.csv":      {"xlsx_read", "", "use csv_read"},
	} {
		out, err := d.write(name, c.content).call(c.tool, name)
		d.refuses(c.want, out, err)
	}
	d.gives(cleanRows, "export.txt")
	d.has(must.Get(d.write("list.md", "Call them by name").call("file_read", "list.md")), "text", "by name")
}
