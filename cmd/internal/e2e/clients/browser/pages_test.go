package browser

import (
	"fmt"
	"os"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/redactkit/redactkit/cmd/internal/e2e"
)

const busyConfig = `
[redaction.rules.customer_names]
type = "db_field"
source = "db"
fields = ["customers.name", "customers.kana"]
category = "PERSON"

[redaction.rules.salaries]
type = "json_path"
match_tool = "hr.*"
paths = ["$..salary"]
category = "DB_FIELD"

[redaction.data_sources.erp]
label = "Factory ERP"
tools = ["erp.select", "erp.search"]
table_arg = "table"

[redaction.tool_egress."mail.send"]
restore_args = true

[db_sources.crm]
label = "Customer CRM"
driver = "sqlite"
url = "crm.db"
allowed_tables = ["customers", "orders"]
`

// busyHome has something on every page.
func busyHome(t *testing.T) *e2e.Home {
	h := e2e.NewHome(t, busyConfig)
	for _, agent := range [][4]string{
		{"chief", "Chief of staff", "", ""}, {"sales-lead", "Sales lead", "chief", "sales"}, {"quotes", "Quotes", "sales-lead", "sales"},
		{"renewals", "Renewals", "sales-lead", "sales"}, {"helpdesk", "Helpdesk", "chief", "support"}, {"ledger", "Ledger", "chief", "finance"},
	} {
		h.Write(fmt.Sprintf("[agent]\nname = %q\ndisplay_name = %q\nreports_to = %q\ndepartment = %q\n", agent[0], agent[1], agent[2], agent[3]), "agents", agent[0], "agent.toml")
	}
	h.Run("", e2e.RedactkitPath, "rules", "add", "--label", "Employee ID", "--pattern", `EMP-\d{4}-\d{4}`)
	h.Run("", e2e.RedactkitPath, "rules", "add", "--label", "專案代號", "--keyword", "Bluebird", "--keyword", "玄武")
	var log strings.Builder
	for i := range 900 {
		at := time.Now().Add(-time.Duration(i*i%1380) * time.Minute).UTC().Format(time.RFC3339)
		fmt.Fprintf(&log, `{"v":1,"ts":%q,"event":"redact","category":%q,"source_detail":%q}`+"\n", at,
			[]string{"PERSON", "EMAIL", "PERSON", "PHONE", "CUSTOM_EMPLOYEE_ID", "EMAIL", "PERSON"}[i%7], []string{"db_select", "csv_read", "db_select", "erp.search", "db_select"}[i%5])
		if i < 2 {
			fmt.Fprintf(&log, `{"v":1,"ts":%q,"event":%q,"agent_id":"helpdesk","tool":"mail.send","reason":"tool_not_allowed","tokens":["<REDACT:EMAIL:0123456789abcdef>"]}`+"\n",
				at, []string{"egress_allow", "egress_deny"}[i])
		}
	}
	h.Write(log.String(), "redaction", "audit.jsonl")
	return h
}

func TestDashboardTeam(t *testing.T) {
	t.Parallel()
	h := busyHome(t)
	allowed := func(sender, target string) bool {
		return h.Command(e2e.RedactkitPath, "org", "check", sender, target).Run() == nil
	}
	b := openDashboard(t, h).signIn()
	b.visit("Team")
	if allowed("helpdesk", "ledger") {
		t.Fatal("two departments may already work together")
	}
	b.click("Select Helpdesk", "Select Ledger", "Set department")
	b.fill("Department", "back-office")
	b.save("Save")
	if !allowed("helpdesk", "ledger") {
		t.Error("a shared department allows nothing")
	}
	b.see("Not enforced")
	e2e.Lacks(t, b.text(), "By department")
	b.click("Enforce it by department", "By hierarchy")
	e2e.Eventually(t, "the policy is saved", func() bool { return !allowed("helpdesk", "ledger") })
	b.until(`/By hierarchy\s+0 pairs/.test(top.innerText)`)
	b.settle()
	b.choose("One agent", "Ledger")
	b.choose("The other", "Helpdesk")
	b.click("Add the pair")
	b.see("1 pair")
	b.press(kb.Enter)
	b.settle()
	b.see("1 pair")
	b.click("Edit: Quotes", "Customer CRM")
	b.choose("Manager", "Helpdesk")
	b.shoot("agent-form")
	b.save("Save")
	if !allowed("helpdesk", "ledger") || !allowed("helpdesk", "quotes") {
		t.Error("the pair or the new manager is not in force")
	}
	e2e.Contains(t, h.Read("agents", "quotes", "agent.toml"), `db_sources = ["crm"]`)
	b.click("Open")
	b.save("Drop the checks")
	b.see("Every check is off")
	b.shoot("team-open")

	// From the top of the page, the keyboard alone reaches a switch, and stays on it.
	b.visit("Detection")
	b.press(kb.Tab + " ")
	b.until("!control('General').checked && top.innerText.includes('Saved')")
	e2e.Eventually(t, "the profile is off", func() bool { return !strings.Contains(h.Read("config.toml"), `"general"`) })
	if b.settle(); b.focused() != "General" {
		t.Errorf("the focus went to %q", b.focused())
	}
}

func TestDashboardEveryPage(t *testing.T) {
	t.Parallel()
	b := openDashboard(t, busyHome(t)).signIn()
	tour := func(name string) {
		for _, page := range evaluate[[]string](b, "[...top.querySelectorAll('nav a')].map((a) => a.textContent)") {
			b.visit(page)
			b.shoot(name + "-" + evaluate[string](b, "location.hash.slice(2)"))
			e2e.Lacks(t, b.text(), "undefined", "[object", "NaN", "{n}", "tool_not_allowed")
			for what, found := range map[string]string{
				"an error":               "top.querySelector('[role=alert]')",
				"a sideways scroll":      "document.documentElement.scrollWidth > innerWidth",
				"a card that is cut off": "[...top.querySelectorAll('.card, .scroll')].some((e) => e.scrollWidth > e.clientWidth)",
				"a control with no name": "[...top.querySelectorAll('a, button, input, select, textarea')].some((e) => !names(e).some((n) => n?.length))",
			} {
				if evaluate[bool](b, "Boolean("+found+")") {
					t.Errorf("%s in %s has %s", page, name, what)
				}
			}
		}
	}
	background := func() string { return evaluate[string](b, "getComputedStyle(document.body).backgroundColor") }
	tour("en")
	b.choose("Language", "繁體中文")
	b.see("活動紀錄")
	tour("zh-TW")
	b.choose("語言", "日本語")
	b.see("アクティビティ")
	tour("ja")
	light := background()
	b.choose("テーマ", "ライト")
	b.settle()
	b.choose("テーマ", "ダーク")
	if b.settle(); background() == light {
		t.Error("the dark theme has the light one's background")
	}
	if os.Getenv("REDACTKIT_SCREENSHOTS") != "" {
		tour("dark")
	}
	b.do(chromedp.EmulateViewport(320, 640))
	tour("narrow")
}
