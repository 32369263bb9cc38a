//go:build soak

package filecopy

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/redactkit/redactkit/internal/testutil/must"
	"github.com/redactkit/redactkit/internal/testutil/sheettest"
	"github.com/redactkit/redactkit/internal/testutil/testenv"
)

var officeFiles = []string{
	"report.docx", "deck.pptx", "customers.xlsx", "charts.xlsx", "libreoffice/report.docx", "libreoffice/report.odt",
	"libreoffice/deck.pptx", "libreoffice/customers.xlsx", "libreoffice/customers.ods",
}

// printed returns the words on the pages that LibreOffice prints of each of a drive's Office files.
func printed(t *testing.T, profile, drive string) map[string]string {
	dir := t.TempDir()
	args := []string{"-env:UserInstallation=file://" + profile, "--headless", "--convert-to", "pdf", "--outdir", dir}
	flat := strings.NewReplacer("/", "_", ".", "_")
	for _, name := range officeFiles {
		path := filepath.Join(dir, flat.Replace(name)+filepath.Ext(name))
		must.Do(os.WriteFile(path, must.Get(os.ReadFile(filepath.Join(drive, name))), 0o600))
		args = append(args, path)
	}
	if out, err := exec.CommandContext(t.Context(), "soffice", args...).CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	texts := map[string]string{}
	for _, name := range officeFiles {
		data, err := os.ReadFile(filepath.Join(dir, flat.Replace(name)+".pdf"))
		if err != nil {
			t.Fatalf("LibreOffice cannot open %s in %s", name, drive)
		}
		texts[name] = strings.Join(regexp.MustCompile(`[\pL\pN@]+`).FindAllString(textOf(t, "a.pdf", data), -1), " ")
	}
	return texts
}

func TestLibreOfficeOpensTheCopies(t *testing.T) {
	if _, err := exec.LookPath("soffice"); err != nil {
		testenv.Missing(t, "LibreOffice", "apt-get install libreoffice-{calc,writer,impress}-nogui")
	}
	s := newSession(t, "")
	profile := t.TempDir()
	masked, _ := copyOf(t, s, nil, sheettest.Drive(t))
	for name, text := range printed(t, profile, masked) {
		if !strings.Contains(text, "REDACT") || strings.Contains(text, "Okafor") || strings.Contains(text, "Err 5") {
			t.Errorf("the masked %s shows %s", name, text)
		}
	}
	restored, _ := copyOf(t, s, owner, masked)
	want := printed(t, profile, sheettest.Drive(t))
	for name, text := range printed(t, profile, restored) {
		if text != want[name] {
			t.Errorf("the restored %s shows\n%s\nand not\n%s", name, text, want[name])
		}
	}
}
