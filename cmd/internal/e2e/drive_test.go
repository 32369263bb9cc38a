package e2e

import (
	"fmt"
	"io/fs"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"github.com/redactkit/redactkit/internal/testutil/sheettest"
)

func TestAnAgentWorksOnASharedDrive(t *testing.T) {
	t.Parallel()
	h := NewHome(t, fmt.Sprintf("files.allowed_roots = [%q]", sheettest.Drive(t)))
	p := h.Pipe(RedactkitPath, "mcp-server", "--agent", "analyst")
	p.Initialize()
	top := p.Call("file_query", Encode(object{
		"sql":   "SELECT b.name, p.amount FROM b JOIN p ON p.email = b.email ORDER BY p.amount DESC",
		"files": object{"b": "customers.xlsx", "p": "customers.parquet"},
	}))
	mail := p.Call("file_read", Encode(object{"path": "list.eml"}))
	listing := p.Call("file_list", `{"recursive": true}`)
	sheettest.CheckNothingPlanted(t, "answers", []byte(top+mail+listing))
	Contains(t, listing, `"path":"libreoffice/report.odt"`)
	restored, _ := h.Run(top+mail, RedactkitPath, "restore")
	Contains(t, restored, `[{"name":"Mira Okafor","amount":1200},`, "| 3 | Ines Quiroga |")

	log := h.Read("redaction", "audit.jsonl")
	sheettest.CheckNothingPlanted(t, "the audit log", []byte(log))
	if count := strings.Count(log, `"event":"access"`); count != 3 {
		t.Errorf("%d access lines in %s", count, log)
	}
}

func TestASharedDriveBehindSomeoneElsesServer(t *testing.T) {
	t.Parallel()
	drive := sheettest.Drive(t)
	h := NewHome(t, `redaction.rules.r = { type = "db_field", source = "files", fields = ["customers.jsonl.region"], category = "X" }`)
	p := h.Pipe(append([]string{ProxyPath, "--server", "fs", "--"}, npmServer(t, "server-filesystem", drive)...)...)
	p.Initialize()
	read := func(name string, more object) string {
		more["path"] = filepath.Join(drive, name)
		answer := p.Call("read_text_file", Encode(more))
		sheettest.CheckNothingPlanted(t, name, []byte(answer))
		return answer
	}
	Contains(t, read("customers.csv", object{"tail": 3}), ",45")
	Contains(t, read("customers.csv", object{"head": 1}), "id,name")
	Contains(t, read("customers.csv", object{"tail": 3}), ",South,45")
	Lacks(t, read("customers.jsonl", object{"tail": 2}), "South")
	must(0, filepath.WalkDir(drive, func(path string, _ fs.DirEntry, err error) error {
		if slices.Contains(strings.Fields(".pdf .docx .xlsx .pptx .parquet .gz .zip .png .eml .mbox"), filepath.Ext(path)) {
			Contains(t, read(must(filepath.Rel(drive, path)), object{}), "binary content withheld")
		}
		return err
	}))
}
