package document

import (
	"archive/zip"
	"bytes"
	"compress/gzip"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/redactkit/redactkit/internal/tabular/sheet"
	"github.com/redactkit/redactkit/internal/tabular/table"
	"github.com/redactkit/redactkit/internal/testutil/must"
	"github.com/redactkit/redactkit/internal/testutil/sheettest"
	"github.com/redactkit/redactkit/redact"
	"github.com/redactkit/redactkit/registry"
)

func newManager(t testing.TB) *redact.Manager {
	m := must.Get(redact.New(redact.Config{}, nil))
	t.Cleanup(func() { _ = m.Close() })
	return m
}

func maskingOf(s *redact.Session) registry.FileMasking {
	return must.Get(s.Masking(&redact.ToolCall{Tool: "file_read"})).(registry.FileMasking)
}

func fileOf(name, content string) table.File {
	return table.File{Data: table.Section([]byte(content)), Names: []string{name}}
}

func onDrive(t testing.TB, name string) string {
	return string(must.Get(os.ReadFile(filepath.Join(sheettest.Drive(t), name))))
}

// masked reads a file as redactkit redact does.
func masked(ctx context.Context, s *redact.Session, f table.File) (string, error) {
	read, err := Read(ctx, f, Query{}, maskingOf(s))
	if err != nil {
		return "", err
	}
	if read.IsMasked {
		return read.Text, nil
	}
	return s.Redact(ctx, read.Text)
}

func docx(body string) string {
	return sheettest.Zip(map[string]string{
		"_rels/.rels":       `<Relationships><Relationship Id="r" Type="x/officeDocument" Target="word/document.xml"/></Relationships>`,
		"word/document.xml": `<w:document xmlns:w="w"><w:body>` + body + `</w:body></w:document>`,
	})
}

func TestAFileSavedAnotherWayReadsTheSame(t *testing.T) {
	m := newManager(t)
	read := func(name, content string) string {
		return must.Get(masked(t.Context(), m.Transient("o"), fileOf(name, content)))
	}
	for _, name := range []string{"inbox.mbox", "list.eml", "page.html"} {
		original := strings.ReplaceAll(onDrive(t, name), "\r\n", "\n")
		variants := []string{strings.ReplaceAll(original, "\n", "\r\n"), "\ufeff" + original, original + "\n\n"}
		variants = append(variants, strings.ReplaceAll(original, "\n", "\r"))
		if name == "page.html" {
			variants = append(variants, "\xff\xfe"+sheettest.Wide(original))
		}
		want := strings.TrimSpace(read(name, original))
		for i, variant := range variants {
			if got := strings.TrimSpace(read(name, variant)); got != want {
				t.Errorf("%s, variant %d:\n%s\nand not\n%s", name, i, got, want)
			}
		}
	}
}

func TestFilesPastALimitAreRefused(t *testing.T) {
	var bomb bytes.Buffer // its header is all that is read
	archive := zip.NewWriter(&bomb)
	must.Get(archive.CreateRaw(&zip.FileHeader{Name: "word/document.xml", Method: zip.Deflate, UncompressedSize64: 1 << 40}))
	must.Do(archive.Close())
	var zeros bytes.Buffer
	packer := must.Get(gzip.NewWriterLevel(&zeros, gzip.BestSpeed))
	must.Get(packer.Write(make([]byte, sheet.MaxCSVBytes+1)))
	must.Do(packer.Close())
	var parts strings.Builder
	for i := range 40 {
		fmt.Fprintf(&parts, "Content-Type: multipart/mixed; boundary=b%d\n\n--b%[1]d\n", i)
	}
	for _, c := range [][3]string{
		{"a.docx", bomb.String(), "expands past"},
		{"a.zip", bomb.String(), "expands past"},
		{"a.csv.gz", zeros.String(), "expands past"},
		{"a.pdf", strings.Repeat(" ", MaxBytes+1), "larger than"},
		{"a.docx", docx(strings.Repeat("<a>", 300) + strings.Repeat("</a>", 300)), "nested more than"},
		{"a.docx", docx(`<w:p><w:r><w:t>&laughs;</w:t></w:r></w:p>`), "damaged"},
		{"a.docx", sheet.CompoundMagic + "Mira", "password"},
		{"a.html", strings.Repeat("<div>", 1000), "nested more than"},
		{"a.eml", parts.String(), "nests them"},
		{"a.eml", "To: " + strings.Repeat("Mira ", 1<<18), "longer than"},
		{"a.jsonl.gz", "Mira", "not gzip"},
		{"a.parquet", "PAR1Mira\xff\xff\xff\x7fPAR1", "damaged"},
		{"a.pdf", "%PDF-1.4 Mira", "damaged"},
		{"a.doc", "Mira", "save it as docx"},
	} {
		_, err := Read(t.Context(), fileOf(c[0], c[1]), Query{}, nil)
		if err == nil || !strings.Contains(err.Error(), c[2]) || strings.Contains(err.Error(), "Mira") {
			t.Errorf("%s: got %v, want %q", c[0], err, c[2])
		}
	}
}

func TestWhatCannotBeReadInsideAFileIsNamed(t *testing.T) {
	nested := "Mira"
	for range maxDepth + 1 {
		nested = sheettest.Zip(map[string]string{"inner.zip": nested})
	}
	const mail = "From: a@example.com\nContent-Type: "
	for _, c := range [][3]string{
		{"a.zip", nested, "inner.zip: files are nested more than"},
		{"a.eml", mail + "application/pkcs7-mime\n\nMira", "it is encrypted"},
		{"a.eml", mail + "image/png; name=scan.png\n\nMira", "scan.png: it is a binary image"},
		{"a.eml", mail + "text/plain\nContent-Transfer-Encoding: x-uuencode\n\nMira", "transfer encoding"},
		{"a.eml", mail + "text/plain\n\n" + strings.Repeat(strings.Repeat("Mira", 19)+"\n", 3), "it is encoded"},
	} {
		text := must.Get(Read(t.Context(), fileOf(c[0], c[1]), Query{}, nil)).Text
		if parts := WithheldIn(text); len(parts) != 1 || !strings.Contains(parts[0], c[2]) || strings.Contains(text, "Mira") {
			t.Errorf("want %q in %s", c[2], text)
		}
	}
}

func TestAMaskedNumberIsMaskedInFormulasToo(t *testing.T) {
	c := &container{reader: &reader{maskedCells: map[string]string{"219099999": "T", "1000000": "U"}}}
	const want = `IF(B2="T",1000000,$A$219099999+0.219099999)`
	if got := c.editFormula(`IF(B2=219099999,1000000,$A$219099999+0.219099999)`); got != want {
		t.Errorf("got %s", got)
	}
}
