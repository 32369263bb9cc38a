package document

import (
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/redactkit/redactkit/internal/tabular/sheet"
	"github.com/redactkit/redactkit/internal/tabular/table"
	"github.com/redactkit/redactkit/internal/testutil/sheettest"
)

// fuzzReader checks that a reader and its writer survive any content, and that the text is UTF-8.
// The function pack makes a file of the content.
func fuzzReader(f *testing.F, name string, pack func(string) string, seeds ...string) {
	for _, seed := range seeds {
		f.Add(seed)
	}
	m := newManager(f)
	f.Fuzz(func(t *testing.T, content string) {
		s := m.Transient("o")
		file := fileOf(name, pack(content))
		if read, err := Read(t.Context(), file, Query{MaxBytes: 4096}, maskingOf(s)); err == nil && !utf8.ValidString(read.Text) {
			t.Errorf("the text is not UTF-8: %q", read.Text)
		}
		_, _ = Rewrite(t.Context(), file, &Editor{
			Masking:  maskingOf(s),
			Cells:    func(table.File, []sheet.Sheet, int) (Changes, error) { return nil, nil },
			Other:    func(table.File) (Copy, error) { return Copy{}, nil },
			Name:     func(name string) (string, error) { return name, nil },
			LeaveOut: func(string, error) {},
		})
	})
}

func fuzzFile(f *testing.F, name string) {
	fuzzReader(f, name, strings.Clone, onDrive(f, name))
}

// fuzzPart changes one part of a ZIP archive, whose checksum would stop any other change.
func fuzzPart(f *testing.F, name, part string) {
	parts := map[string]string{}
	for place, content := range sheettest.Unpack("", []byte(onDrive(f, name))) {
		if len(content) < 20_000 && strings.Count(place, "!") == 1 && !strings.Contains(place, "slideLayout") {
			parts[place[1:]] = content
		}
	}
	if parts[part] == "" {
		f.Fatalf("%s has no small part %s", name, part)
	}
	fuzzReader(f, name, func(content string) string {
		parts[part] = content
		return sheettest.Zip(parts)
	}, parts[part])
}

func FuzzMail(f *testing.F) {
	fuzzReader(f, "a.eml", strings.Clone, onDrive(f, "list.eml"),
		"From: =?utf-8?q?Ann_Lee?= <a@example.com>\nContent-Type: text/plain; format=flowed\n\ncall 090-4417- \n2286\n")
}

func FuzzMailbox(f *testing.F)   { fuzzFile(f, "inbox.mbox") }
func FuzzHTML(f *testing.F)      { fuzzFile(f, "page.html") }
func FuzzHTMLTable(f *testing.F) { fuzzFile(f, "export.xls") }
func FuzzPDF(f *testing.F)       { fuzzFile(f, "invoice.pdf") }
func FuzzParquet(f *testing.F)   { fuzzFile(f, "customers.parquet") }
func FuzzGzip(f *testing.F)      { fuzzFile(f, "customers.csv.gz") }
func FuzzZip(f *testing.F)       { fuzzFile(f, "bundle.zip") }
func FuzzWord(f *testing.F)      { fuzzPart(f, "report.docx", "word/document.xml") }
func FuzzSlide(f *testing.F)     { fuzzPart(f, "deck.pptx", "ppt/slides/slide2.xml") }
func FuzzODT(f *testing.F)       { fuzzPart(f, "libreoffice/report.odt", "content.xml") }
func FuzzWorkbook(f *testing.F)  { fuzzPart(f, "customers.xlsx", "xl/workbook.xml") }

func FuzzJSON(f *testing.F) {
	f.Add(onDrive(f, "customers.json"))
	f.Add(`{"a": {"b": [1, {"c": null}]}} {"": true}`)
	f.Fuzz(func(t *testing.T, content string) {
		read, err := table.Open(t.Context(), fileOf("a.json", content), nil)
		for err == nil {
			var row table.Row
			if row, err = read.Next(); err == nil && len(row.Columns) != len(row.Cells) {
				t.Errorf("row %d has a cell with no column", row.Number)
			}
		}
	})
}
