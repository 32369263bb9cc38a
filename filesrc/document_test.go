package filesrc

import (
	"encoding/json"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/redactkit/redactkit/internal/rawjson"
	"github.com/redactkit/redactkit/internal/testutil/must"
	"github.com/redactkit/redactkit/internal/testutil/sheettest"
	"github.com/redactkit/redactkit/redact"
	"github.com/redactkit/redactkit/registry"
)

// driveDesk has the default profiles, and the files that other programs wrote.
func driveDesk(t *testing.T, config string) *desk {
	d := deskWith(t, config)
	d.fence.Roots = append(d.fence.Roots, sheettest.Drive(t))
	return d
}

// text returns what file_read gives, with each token as its value in <>.
func (d *desk) text(path string, args ...string) string {
	d.Helper()
	out, err := d.call("file_read", path, args...)
	if err != nil {
		d.Fatalf("%s: %v", path, err)
	}
	return d.brief([]byte(rawjson.Text(rawjson.Get(out, "text"))))
}

func TestTheToolThatAHintNamesReadsEachFileAndLeaksNothing(t *testing.T) {
	must.Do(fs.WalkDir(os.DirFS(sheettest.Drive(t)), ".", func(path string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() || toolFor(path) == "" || strings.HasSuffix(path, ".txt") {
			return err
		}
		out, err := driveDesk(t, "").call(toolFor(path), path)
		if (err != nil) != (path == "unreadable/locked.pdf") {
			t.Errorf("%s: %v", path, err)
		}
		if strings.Contains(path, "customers.xlsx") || strings.HasSuffix(path, ".ods") {
			out = rawjson.Get(out, "rows") // a sheet is named after a person, whom only the rows give away
		}
		sheettest.CheckNothingPlanted(t, path, out)
		return nil
	}))
}

func TestADocumentKeepsItsShape(t *testing.T) {
	const row = "| 2 | <Tobias Lindqvist> | <tlindqvist@larkmail.net> | <080-5528-3397> | North | 300 |"
	word := []string{
		"# Quarterly report", "Write to <in-runs@larkmail.net> today.", "- First point", "[deleted: <in-deleted", row,
		"Customer name: <Dara Vasquez>\nDate: 2025-03-15", "Header <in-header@", "Footer <in-footer@", "Ask <in-comment@",
		"<Percy Halloran>", "<Odile Thornbury>", "Call <090-4417-2286>",
	}
	slides := []string{"[Slide 2]", "Top accounts", "Remind <in-notes@", "Call <090-4417-2286>", row}
	for path, parts := range map[string][]string{
		"report.docx": word, "libreoffice/report.docx": word, "libreoffice/report.odt": word,
		"deck.pptx": slides, "libreoffice/deck.pptx": slides,
		"invoice.pdf":            {"[Page 2]", "# Invoice 2025-114", "<in-wrap@larkmail.net>", "：<高橋美咲>", row},
		"libreoffice/report.pdf": {"| 4 | <青葉遼太> |", row},
		"list.eml":               {"To: <青葉遼太>", "Subject: 請求書 for", "<in-soft-break@larkmail.net> é", row},
		"inbox.mbox":             {"[Message 2]", "電話は<090-7740-5519>です", "姓名：<林雅婷>"},
		"page.html":              {"# People", "Mail <in-tags@larkmail.net>", row},
		"bundle.zip":             {"## File: ", row},
		"unreadable/scan.pdf":    {"A cover page", "[Withheld: page 2: it is a scan"},
	} {
		text := driveDesk(t, "").text(path)
		for _, part := range parts {
			if !strings.Contains(text, part) {
				t.Errorf("%s lacks %q:\n%s", path, part, text)
			}
		}
	}
}

func TestARangeOfPages(t *testing.T) {
	d := driveDesk(t, "")
	// The table's header is on the page before.
	if text := d.text("invoice.pdf", `"pages": 3`); !strings.HasPrefix(text, "[Page 3]") || !strings.Contains(text, "| <Una Pemberton> |") {
		t.Error(text)
	}
	out := must.Get(d.call("file_read", "invoice.pdf", `"max_bytes": 400`))
	d.has(out, "page_count", "3")
	d.has(out, "note", `Read on with pages \2-\`)
	out, err := d.call("file_read", "deck.pptx", `"pages": "3-"`)
	d.refuses("only 2 page", out, err)
}

func TestOtherTableFormats(t *testing.T) {
	d := driveDesk(t, `redaction.profiles = []
redaction.rules.r = { type = "db_field", source = "files", category = "X", fields = ["*.region", "customers.parquet.town"] }`)
	const sums = `"group_by": ["region"], "aggregates": [{"fn": "sum", "column": "amount"}]`
	// The workbooks' regions are merged downwards.
	for _, path := range []string{
		"customers.csv.gz", "customers.json", "customers.jsonl", "customers.parquet", "export.xls",
		"customers.xlsx", "libreoffice/customers.xlsx", "libreoffice/customers.ods", "unreadable/old.xls",
	} {
		d.gives("[{region:<North>,sum_amount:1500},{region:<South>,sum_amount:50}]", path, sums)
	}
	d.gives("[{day:2025-03-15,price:-1.50,home.town:<Lund>,cc:[m.okafor@larkmail.net,none]}]", "customers.parquet",
		`"columns": ["day", "price", "home.town", "cc"], "limit": 1`)
	if text := d.text("customers.jsonl"); !strings.Contains(text, "| <North> |") {
		t.Error(text)
	}
}

func TestACellIsWhatExcelShows(t *testing.T) {
	for _, path := range []string{"customers.xlsx", "libreoffice/customers.xlsx", "libreoffice/customers.ods"} {
		d := driveDesk(t, `redaction.profiles = ["japan"]`)
		d.gives("[{phone:<090-4417-2286>,zip:02035,share:0.25}]", path, `"columns": ["phone", "zip", "share"], "limit": 1`)
		out := must.Get(d.table(path))
		for _, note := range []string{"1 hidden row(s)", "Hidden columns are included: email", "Merged", "percent"} {
			d.has(out, "note", note)
		}
	}
	d := driveDesk(t, "")
	d.has(must.Get(d.table("customers.xlsx", `"aggregates": [{"fn": "sum", "column": "double"}]`)), "note", "no saved result")
}

func TestAListedPathOpensItsFile(t *testing.T) {
	d := driveDesk(t, "")
	d.fence.Private = []string{filepath.Join(sheettest.Drive(t), "unreadable")}
	must.Get(d.table("customers.csv"))
	out := must.Get(d.call("file_list", "", `"recursive": true`))
	sheettest.CheckNothingPlanted(t, "listing", out)
	var got listing
	must.Do(json.Unmarshal(out, &got))
	if strings.Contains(string(out), "unreadable") || !slices.ContainsFunc(got.Entries, func(e entry) bool {
		return e.Path == "libreoffice/customers.ods" && e.ReadWith == "xlsx_read" && e.Bytes > 0
	}) {
		t.Errorf("%s", out)
	}
	notes := got.Entries[slices.IndexFunc(got.Entries, func(e entry) bool { return strings.HasSuffix(e.Path, "_notes.txt") })]
	if text := d.text(notes.Path); text != "Lunch with <Ines Quiroga>.\n" {
		t.Errorf("%s has %q", notes.Path, text)
	}
	for _, path := range []string{"unreadable", filepath.Dir(d.dir)} {
		out, err := d.call("file_list", path)
		d.refuses("outside the allowed", out, err)
	}
}

func TestAWrappedMaskingIsKeptWholeOrRefused(t *testing.T) {
	d := newDesk(t, "c.csv.holder").write("c.csv", "id,Holder *\n1,Mira\n")
	call := &redact.ToolCall{Tool: "csv_read"}
	masking := must.Get(d.session.Masking(call))
	query := TableQuery{Path: "c.csv"}
	_, err := d.fence.ReadTable(t.Context(), query, struct{ registry.Masking }{masking})
	d.refuses("must embed registry.FileMasking", nil, err)
	_, err = d.fence.ReadText(t.Context(), TextQuery{Path: "c.csv"}, struct{ registry.Masking }{masking})
	d.refuses("must embed registry.FileMasking", nil, err)

	table := must.Get(d.fence.ReadTable(t.Context(), query, struct{ registry.FileMasking }{masking.(registry.FileMasking)}))
	d.has(must.Get(d.session.AfterCall(t.Context(), call, must.Get(json.Marshal(table)))), "rows", "Holder *:<Mira>")
}
