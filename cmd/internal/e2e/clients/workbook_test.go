package clients

import (
	"testing"

	"github.com/xuri/excelize/v2"

	"github.com/redactkit/redactkit/cmd/internal/e2e"
	"github.com/redactkit/redactkit/internal/testutil/must"
)

const nicknameRule = `
[redaction.rules.nicknames]
type = "db_field"
source = "files"
fields = ["people.xlsx.nick"]
category = "NICK"
`

// The other tests' workbooks come from sheettest, which could share a mistake with our reader.
func TestAWorkbookWrittenByExcelizeIsMasked(t *testing.T) {
	t.Parallel()
	book := excelize.NewFile()
	must.Do(book.SetSheetRow("Sheet1", "A1", &[]any{"nick", "note", "total"}))
	must.Do(book.SetSheetRow("Sheet1", "A2", &[]any{"Qwxzt", "請寄給kai@example.org謝謝", 120.5}))
	must.Do(book.SetSheetRow("Sheet1", "A3", &[]any{"Qbrmp", "see Qwxzt", 80}))
	h := e2e.NewHome(t, nicknameRule)
	h.Write(must.Get(book.WriteToBuffer()).String(), "attachments", "people.xlsx")

	client := h.Pipe(e2e.RedactkitPath, "mcp-server", "--agent", "helpdesk")
	client.Initialize()
	seen := client.Call("xlsx_read", `{"path":"people.xlsx"}`)
	e2e.Contains(t, seen, "REDACT:NICK:", "REDACT:EMAIL:", "請寄給", "120.5")
	e2e.Lacks(t, seen, "Qwxzt", "Qbrmp", "kai@")
}
