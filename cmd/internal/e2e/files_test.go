package e2e

import (
	"bufio"
	"fmt"
	"os"
	"path/filepath"
	"runtime"
	"strings"
	"syscall"
	"testing"

	"github.com/redactkit/redactkit/filesrc"
	"github.com/redactkit/redactkit/internal/rawjson"
	"github.com/redactkit/redactkit/internal/testutil/sheettest"
)

const attachmentRule = `
[redaction.rules.attachment_customers]
type = "db_field"
source = "duduclaw_files"
fields = ["customers.csv.name", "customers.csv.email", "customers.xlsx.name"]
category = "DB_FIELD"
`

func (h *Home) attach(name, content string) string {
	path := filepath.Join(h.Dir, name)
	must(0, os.MkdirAll(filepath.Dir(path), 0o700))
	must(0, os.WriteFile(path, []byte(content), 0o600))
	return path
}

func (h *Home) fileServer(flags ...string) func(tool, path string) string {
	p := h.Pipe(append([]string{RedactkitPath, "mcp-server", "--agent", "helpdesk"}, flags...)...)
	p.Initialize()
	return func(tool, path string) string { return p.Call(tool, Encode(object{"path": path})) }
}

func TestAttachmentCSVInThreeSteps(t *testing.T) {
	h := NewHome(t, attachmentRule)
	path := h.attach("attachments/customers.csv", "id,name,email,city\n1,Orla Quill,orla@example.org,Tainan\n")
	Contains(t, filesrc.Hint(path), "csv_read")

	read := h.fileServer()
	Contains(t, read("file_read", path), `"isError":true`, "use csv_read")
	answer := read("csv_read", path)
	Lacks(t, answer, "Orla", "orla@")
	rows, _ := rawjson.Elements(rawjson.Get([]byte(answer), "result", "structuredContent", "rows"))
	name, email := rawjson.Text(rawjson.Get(rows[0], "name")), rawjson.Text(rawjson.Get(rows[0], "email"))
	Contains(t, name+" "+email, "<REDACT:DB_FIELD:", "> <REDACT:DB_FIELD:")
	if reply, _ := h.Run("Write to "+name+" at "+email, RedactkitPath, "restore"); reply != "Write to Orla Quill at orla@example.org" {
		t.Errorf("the owner reads %q", reply)
	}

	// The command and the workbook's tool give the same token.
	book := h.attach("agents/helpdesk/attachments/customers.xlsx", sheettest.XLSX("n\n#1", "id|name\n#1|Orla Quill"))
	if out, _ := h.Run("", RedactkitPath, "redact", book, "--sheet", "S2"); out != "id,name\n1,"+name+"\n" {
		t.Errorf("redact prints %q", out)
	}
	Contains(t, read("xlsx_read", "customers.xlsx"), `"sheets":["S1","S2"]`)
	Lacks(t, string(must(os.ReadFile(filepath.Join(h.Dir, "redaction", "audit.jsonl")))), "Orla", "orla@")
}

func TestFilesOfTheHomeStayClosed(t *testing.T) {
	h := NewHome(t, "")
	outside, password := h.attach("../exports/a.txt", "\xb3\x5c\xa5\x69"), h.attach("../exports/password.txt", "x")
	closed := []string{
		password, "agent.toml", h.attach("agents/other/a.txt", "x"), h.attach("identity.key", "x"),
		filepath.Join(h.Dir, "config.toml"), filepath.Join(h.Dir, "redaction", "master.key"), filepath.Join(h.Dir, "redaction", "audit.jsonl"),
	}
	h.attach("agents/helpdesk/agent.toml", "")
	read := h.fileServer()
	Contains(t, read("file_read", outside), "outside the allowed folders")

	// The next call sees an edit.
	h.Configure(fmt.Sprintf("other.password = 'secret://file/%s'\n[files]\nencoding = 'big5'\nallowed_roots = [%q, %q, %q]",
		password, filepath.Dir(h.Dir), h.Dir, filepath.Join(h.Dir, "redaction")))
	Contains(t, read("file_read", outside), "許可")
	for _, path := range closed {
		Contains(t, read("file_read", path), "outside the allowed folders")
	}
	Contains(t, h.fileServer("--agent", "../redaction")("file_read", "master.key"), `"isError":true`)
	Contains(t, h.fileServer("--scope", "db:read")("file_read", outside), "needs the scope files:read")
	h.Configure("[files]\nallowed_roots = 'x'")
	Contains(t, read("file_read", outside), "config.toml:2: files.allowed_roots: must be a list")
}

// BenchmarkMemoryOfALargeCSV redacts 60 MiB with two masked columns. A session
// keeps each distinct value in memory, so their number decides.
func BenchmarkMemoryOfALargeCSV(b *testing.B) {
	const size = 60 << 20
	if runtime.GOOS != "linux" {
		b.Skip("peak memory is read as Linux reports it")
	}
	for _, c := range []struct {
		name, note string
		people     int
	}{
		{"orders", "paid", 50_000},
		{"contacts", "paid", size},
		{"customers", "Asked for the invoice again and wants the parcel left with the front desk 請再確認", size},
	} {
		b.Run(c.name, func(b *testing.B) {
			path := filepath.Join(b.TempDir(), "customers.csv")
			file := must(os.Create(path))
			w, rows := bufio.NewWriter(file), 0
			for written := must(w.WriteString("id,name,email,city,joined,amount,note\n")); written < size; rows++ {
				written += must(fmt.Fprintf(w, "%d,Orla Quill%d,user%[2]d@example.org,Tainan,2025-03-15,%d.50,%s\n", rows, rows%c.people, rows%900, c.note))
			}
			must(0, w.Flush())
			must(0, file.Close())
			for b.Loop() {
				var stderr strings.Builder
				cmd := NewHome(b, attachmentRule).Command(RedactkitPath, "redact", path)
				cmd.Stderr = &stderr
				if err := cmd.Run(); err != nil {
					b.Fatal(err, stderr.String())
				}
				b.ReportMetric(float64(cmd.ProcessState.SysUsage().(*syscall.Rusage).Maxrss<<10)/size, "peak/file")
			}
			b.ReportMetric(float64(2*min(rows, c.people)), "values")
		})
	}
}
