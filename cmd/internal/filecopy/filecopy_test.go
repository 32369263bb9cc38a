package filecopy

import (
	"archive/zip"
	"bytes"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/redactkit/redactkit/internal/document"
	"github.com/redactkit/redactkit/internal/tabular/table"
	"github.com/redactkit/redactkit/internal/testutil/must"
	"github.com/redactkit/redactkit/internal/testutil/sheettest"
	"github.com/redactkit/redactkit/redact"
)

var owner = &redact.Recipient{ID: "o"}

func newSession(t testing.TB, config string) *redact.Session {
	m := must.Get(redact.New(must.Get(redact.ParseConfig("test", []byte(config))), nil))
	t.Cleanup(func() { _ = m.Close() })
	return m.Session("o", "s")
}

// copyOf masks a file or folder, or with a recipient restores it, and returns the copy's path.
func copyOf(t testing.TB, s *redact.Session, to *redact.Recipient, path string) (string, *Report) {
	dir := t.TempDir()
	report := must.Get((&Job{Session: s, To: to}).Run(t.Context(), []string{path}, dir))
	return filepath.Join(dir, filepath.Base(path)), report
}

func filesIn(dir string) map[string][]byte {
	files := map[string][]byte{}
	must.Do(fs.WalkDir(os.DirFS(dir), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			files[path] = must.Get(os.ReadFile(filepath.Join(dir, path)))
		}
		return err
	}))
	return files
}

func folderWith(t testing.TB, files map[string]string) string {
	dir := t.TempDir()
	for name, content := range files {
		must.Do(os.WriteFile(filepath.Join(dir, name), []byte(content), 0o600))
	}
	return dir
}

func fileOf(name string, data []byte) table.File {
	return table.File{Data: table.Section(data), Names: []string{filepath.Base(name)}}
}

func textOf(t testing.TB, name string, data []byte) string {
	read, err := document.Read(t.Context(), fileOf(name, data), document.Query{}, nil)
	if err != nil {
		t.Fatalf("%s: %v", name, err)
	}
	return read.Text
}

func TestADriveIsMaskedAndRestored(t *testing.T) {
	s := newSession(t, "")
	masked, report := copyOf(t, s, nil, sheettest.Drive(t))
	for name, data := range filesIn(masked) {
		sheettest.CheckNothingPlanted(t, name, data)
		sheettest.CheckNothingPlanted(t, name, []byte(textOf(t, name, data)))
	}
	var leftOut []string
	for _, line := range report.LeftOut {
		name, _, _ := strings.Cut(strings.TrimPrefix(line, "drive/unreadable/"), ":")
		leftOut = append(leftOut, name)
	}
	if want := []string{"locked.pdf", "old.xls", "photo.png", "picture.docx", "scan.pdf"}; !slices.Equal(leftOut, want) {
		t.Errorf("left out: %q", report.LeftOut)
	}

	restored, report := copyOf(t, s, owner, masked)
	if report.Unrestored > 0 || report.LeftOut != nil {
		t.Errorf("restoring: %+v", report)
	}
	copies := filesIn(restored)
	for name, data := range filesIn(sheettest.Drive(t)) {
		if strings.HasPrefix(name, "unreadable/") || strings.HasSuffix(name, ".pdf") {
			continue
		}
		unescaped := strings.NewReplacer(`\u9752\u8449\u907c\u592a`, "青葉遼太") // JSON's escapes do not come back
		if got, want := textOf(t, name, copies[name]), unescaped.Replace(textOf(t, name, data)); got != want {
			t.Errorf("%s restores to\n%s\nand not\n%s", name, got, want)
		}
	}
	if text := string(copies["invoice.pdf.txt"]); !strings.Contains(text, "| 2 | Tobias Lindqvist |") {
		t.Errorf("the PDF's text restores to %s", text)
	}
	sheet := sheettest.Unpack("", copies["customers.xlsx"])["!xl/worksheets/sheet1.xml"]
	for _, kept := range []string{"<f>F2*2</f>", "<v>9044172286</v>", `<mergeCell ref="E2:E3"/>`, `hidden="1"`} {
		if !strings.Contains(sheet, kept) {
			t.Errorf("the restored workbook lacks %s", kept)
		}
	}
}

func TestEachFileAlonePrintsNothingPlanted(t *testing.T) {
	for name, data := range filesIn(sheettest.Drive(t)) {
		if strings.HasSuffix(name, ".txt") { // only the other files give its name away
			continue
		}
		var out bytes.Buffer
		call := &redact.ToolCall{Tool: "file_read"}
		p := &Printing{Session: newSession(t, ""), Call: call, File: fileOf(name, data), Warn: func(string) {}}
		err := p.Print(t.Context(), &out)
		if isRefused := name == "unreadable/locked.pdf" || name == "unreadable/photo.png"; isRefused != (err != nil) {
			t.Errorf("%s: %v", name, err)
		}
		sheettest.CheckNothingPlanted(t, name, out.Bytes())
	}
}

func TestARuleMasksJSONLinesInPlace(t *testing.T) {
	s := newSession(t, `[redaction]
rules.r = { type = "db_field", source = "files", fields = ["firms.jsonl.Company"], category = "FIRM" }`)
	const lines = "{\"id\": 1.10,  \"Company\": \"Umbra\"}\r\n{\"id\": 2, \"Company\": \"Vantage\"}\r\n"
	masked, _ := copyOf(t, s, nil, folderWith(t, map[string]string{"firms.jsonl": lines}))
	if got := string(filesIn(masked)["firms.jsonl"]); strings.Count(got, "FIRM") != 2 || !strings.Contains(got, "1.10,  ") {
		t.Errorf("masked: %s", got)
	}
	restored, _ := copyOf(t, s, owner, masked)
	if got := string(filesIn(restored)["firms.jsonl"]); got != lines {
		t.Errorf("restored: %s", got)
	}
}

func TestARestoredValueIsNeitherFormulaNorMarkup(t *testing.T) {
	s := newSession(t, `[redaction]
rules.r = { type = "db_field", source = "files", fields = ["in.csv.who"], category = "X" }`)
	const value = "=cmd|<b>&1"
	masked, _ := copyOf(t, s, nil, folderWith(t, map[string]string{"in.csv": "who\n" + value}))
	token := strings.TrimPrefix(string(filesIn(masked)["in.csv"]), "who\n")
	escaped := strings.NewReplacer("<", "&lt;", ">", "&gt;").Replace(token)
	restored, report := copyOf(t, s, owner, folderWith(t, map[string]string{
		"a.csv":  "who,n\n" + token + ",1\n",
		"a.html": "<p>" + token + " and " + escaped + `</p><img src="https://example.com/` + escaped + `">`,
		"a.xlsx": sheettest.XLSX("who\n" + token),
		"a.docx": wordFile("<w:r><w:t>" + escaped[:12] + "</w:t></w:r><w:r><w:t>" + escaped[12:] + "</w:t></w:r>"),
	}))
	files := filesIn(restored)
	for place, want := range map[string]string{
		"a.csv":                    "'" + value,
		"a.html":                   "<p>=cmd|&lt;b&gt;&amp;1 and =cmd|&lt;b&gt;&amp;1</p>",
		"a.docx!word/document.xml": ">=cmd|&lt;b&gt;&amp;1</w:t>",
	} {
		name, _, _ := strings.Cut(place, "!")
		if got := sheettest.Unpack(name, files[name])[place]; !strings.Contains(got, want) {
			t.Errorf("%s is %s", place, got)
		}
	}
	for place, text := range sheettest.Unpack("", files["a.xlsx"]) {
		if strings.Contains(text, "cmd") && (!strings.Contains(text, "inlineStr") || strings.Contains(text, "<f>")) {
			t.Errorf("%s is %s", place, text)
		}
	}
	if !strings.Contains(textOf(t, "a.xlsx", files["a.xlsx"]), "=cmd") {
		t.Error("the workbook is not restored")
	}
	if !bytes.Contains(files["a.html"], []byte("example.com/&lt;REDACT")) || len(report.LeftOut) != 1 {
		t.Errorf("the image's URL: %s, %q", files["a.html"], report.LeftOut)
	}
}

// wordFile returns a docx with one paragraph of runs.
func wordFile(runs string) string {
	var out strings.Builder
	archive := zip.NewWriter(&out)
	for name, content := range map[string]string{
		"_rels/.rels":       `<Relationships><Relationship Id="r" Type="x/officeDocument" Target="word/document.xml"/></Relationships>`,
		"word/document.xml": `<w:document xmlns:w="w"><w:body><w:p>` + runs + `</w:p></w:body></w:document>`,
	} {
		must.Get(must.Get(archive.Create(name)).Write([]byte(content)))
	}
	must.Do(archive.Close())
	return out.String()
}

func TestNoCopyReplacesItsOriginal(t *testing.T) {
	const text = "mail mira@larkmail.net"
	dir := folderWith(t, map[string]string{"a.txt": text})
	job := &Job{Session: newSession(t, "")}
	for path, out := range map[string]string{filepath.Join(dir, "a.txt"): dir, dir: filepath.Dir(dir), dir + "/.": dir} {
		if _, err := job.Run(t.Context(), []string{path}, out); err == nil || !strings.Contains(err.Error(), "would replace") {
			t.Errorf("%s to %s: %v", path, out, err)
		}
	}
	// A second run into a folder inside the original does not copy the first run's copies.
	for range 2 {
		if report := must.Get(job.Run(t.Context(), []string{dir}, filepath.Join(dir, "safe"))); report.Copied != 1 {
			t.Errorf("%+v", report)
		}
	}
	if got := string(filesIn(dir)["a.txt"]); got != text {
		t.Errorf("the original is now %s", got)
	}
}

func TestLinksAndTheHomeAreLeftOut(t *testing.T) {
	dir := folderWith(t, nil)
	must.Do(os.Symlink(filepath.Join(folderWith(t, map[string]string{"b.txt": "x"}), "b.txt"), filepath.Join(dir, "link.txt")))
	must.Do(os.CopyFS(filepath.Join(dir, "home"), os.DirFS(folderWith(t, map[string]string{"master.key": "k"}))))
	job := &Job{Session: newSession(t, ""), Private: filepath.Join(dir, "home")}
	if report := must.Get(job.Run(t.Context(), []string{dir}, t.TempDir())); report.Copied != 0 || len(report.LeftOut) != 2 {
		t.Errorf("%+v", report)
	}
}

func TestAStreamIsRecognisedByItsContent(t *testing.T) {
	drive := filesIn(sheettest.Drive(t))
	for name, want := range map[string]string{
		"report.docx": "input.docx", "libreoffice/customers.ods": "input.ods", "list.eml": "input", "invoice.pdf": "input",
	} {
		if file, ok := Recognise(drive[name]); !ok || file.Names[0] != want {
			t.Errorf("%s: %v, %v", name, file.Names, ok)
		}
	}
	const patch = "From 5d6e Mon Sep 17 00:00:00 2001\nFrom: A <a@example.com>\nSubject: [PATCH] x\n\n--- a/x\n"
	if _, ok := Recognise([]byte(patch)); ok {
		t.Error("a patch is taken for a mailbox")
	}
}
