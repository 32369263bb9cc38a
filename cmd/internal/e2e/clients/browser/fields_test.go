package browser

import (
	"path/filepath"
	"testing"

	"github.com/xuri/excelize/v2"

	"github.com/redactkit/redactkit/cmd/internal/e2e"
	"github.com/redactkit/redactkit/internal/testutil/must"
)

func TestDashboardColumnPicker(t *testing.T) {
	t.Parallel()
	h := e2e.NewHome(t, "")
	folder := filepath.Dir(h.Write("id,Cust. Ref,2. 相談内容,Unit Price\n1,Wombat,腰痛,777\n", "attachments", "a.csv"))
	h.Write("id,\x94\xf5\x8dl\n1,\x82\xa0\x82\xa2\n", "attachments", "old.csv") // 備考 over あい, in Shift_JIS
	book := excelize.NewFile()
	must.Get(book.NewSheet("Staff"))
	for sheet, cells := range map[string][2][]string{"Sheet1": {{"id", "item"}, {"1", "bolt"}}, "Staff": {{"id", "grade"}, {"1", "band-q7"}}} {
		must.Do(book.SetSheetRow(sheet, "A1", &cells[0]))
		must.Do(book.SetSheetRow(sheet, "A2", &cells[1]))
	}
	must.Do(book.SaveAs(filepath.Join(folder, "book.xlsx")))
	client := h.Pipe(e2e.RedactkitPath, "mcp-server", "--agent", "helpdesk")
	client.Initialize()

	b := openDashboard(t, h).signIn()
	b.visit("Field rules")
	b.click("New field rule")
	b.fill("Fields to mask", "customers.name")
	b.choose("Source", "Local files")
	if got := b.value("Fields to mask"); got != "" {
		t.Errorf("the other source's ticks stayed: %q", got)
	}
	b.click("Cust. Ref", "2. 相談内容", "Unit Price")
	b.choose("File", "book.xlsx")
	b.choose("Sheet", "Staff")
	b.click("grade")
	b.choose("File", "old.csv")
	b.choose("Encoding", "Shift_JIS")
	b.click("備考")
	b.shoot("picker")
	b.save("Save")
	seen := client.Call("csv_read", `{"path":"a.csv"}`) + client.Call("xlsx_read", `{"path":"book.xlsx","sheet":"Staff"}`) +
		client.Call("csv_read", `{"path":"old.csv","encoding":"shift_jis"}`)
	e2e.Lacks(t, seen, "Wombat", "腰痛", `"777"`, "band-q7", "あい", "isError")

	b.click("New field rule")
	b.choose("Source", "Local files")
	b.fill("Fields to mask", "a.csv.id\na.csv.Customer\nlost.csv.name")
	b.click("Save")
	b.see("Not saved yet", "Masked 1 value", "The table has no such column", "No source has this table or file")
	b.shoot("field-warning")
	b.save("Save anyway")
	b.see("a.csv.Customer The table has no such column")
	b.shoot("fields-checked")
}
