package browser

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/chromedp"

	"github.com/redactkit/redactkit/cmd/internal/e2e"
)

func TestDashboardRuleSets(t *testing.T) {
	t.Parallel()
	h := e2e.NewHome(t, "")
	b := openDashboard(t, h).signIn()
	b.see("Protection is on")

	b.doubleClick("Financial")
	b.click("General")
	b.until("!control('General').checked")
	b.settle()
	b.click("General")
	b.until("control('General').checked")
	b.settle()
	masked, _ := h.Run("4111 1111 1111 1111, DE89 3704 0044 0532 0130 00", e2e.RedactkitPath, "redact")
	e2e.Contains(t, masked, "<REDACT:CREDIT_CARD:", ", <REDACT:IBAN:")
	restored, _ := h.Run(masked, e2e.RedactkitPath, "restore")
	e2e.Lacks(t, restored, "4111 1111", "3704 0044")

	// The switches are flipped without a wait for any save.
	evaluate[bool](b, "([...top.querySelectorAll('[role=switch]:checked')].forEach((e) => e.click()), true)")
	b.see("Nothing is masked")
	b.settle()
	e2e.Lacks(t, b.text(), "Protection is on")
	if n := evaluate[int](b, "top.querySelectorAll('[role=switch]:checked').length"); n > 0 {
		t.Errorf("%d sets are on again", n)
	}

	b.click("Sign out")
	b.see("Admin token")
	if evaluate[int](b, "sessionStorage.length") > 0 {
		t.Error("the token is still in the browser")
	}
}

func TestDashboardKeywordsAndPacks(t *testing.T) {
	t.Parallel()
	h := e2e.NewHome(t, "")
	b := openDashboard(t, h).signIn()
	b.visit("Custom rules")
	b.click("New rule")
	b.fill("Kind of data", "Project")
	b.click("Keywords", "Next")
	b.fill("Keywords", "Blue Heron, Osprey，玄武、朱雀\n\"Wren, Inc.\"")
	b.click("Next")
	b.save("Save")
	b.see("5 keywords")
	b.click("Edit: Project", "Next")
	if got := b.value("Keywords"); got != "Blue Heron\nOsprey\n玄武\n朱雀\n\"Wren, Inc.\"" {
		t.Errorf("the keywords came back as %q", got)
	}
	b.click("Cancel")

	b.click("Import a pack")
	b.fill("Or paste it here", "[meta]\nname = 'Acme'\n[rules.email]\ntype = 'regex'\npattern = 'MBX\\d{4}'\ncategory = 'MAILBOX'\n")
	b.click("Next")
	b.see("Other rules have these ids: email", "acme_email")
	b.save("Import")
	masked, _ := h.Run("Blue\nHeron blue_heron osprey 朱雀 MBX1234 mei@example.com", e2e.RedactkitPath, "redact")
	e2e.Lacks(t, masked, "eron", "osprey", "朱雀", "MBX", "mei@")
}

func TestDashboardMendsTheLineAtFault(t *testing.T) {
	t.Parallel()
	h := e2e.NewHome(t, "[redaction]\nallow = [\n  'a',\nvault_ttl_hours = 5\n\n[db_sources.a]\ndriver = 'sqlite'\nurll = 'hush.db'\n")
	b := openDashboard(t, h).signIn()
	b.click("Mend the config")
	b.see("config.toml, line 2")
	b.fill("Contents", "# One\n# Two\n"+strings.Replace(b.value("Contents"), "urll =", "url =", 1))
	b.click("Comment it out")
	b.see("no mistake")
	b.save("Check and save")
	const want = "# One\n# Two\n[redaction]\n# allow = [\n#   'a',\nvault_ttl_hours = 5\n\n[db_sources.a]\ndriver = 'sqlite'\nurl = 'hush.db'\n"
	if got := h.Read("config.toml"); got != want {
		t.Errorf("the config is now %q", got)
	}
}

func TestDashboardConflicts(t *testing.T) {
	t.Parallel()
	h := busyHome(t)
	const delegation = "[delegation]\npolicy = %q\nallow = [['ghost', 'ledger'], ['quotes', 'sales-lead']]\n"
	h.Configure(fmt.Sprintf(delegation, "department"))
	b := openDashboard(t, h).signIn()
	b.click("Edit: General settings")
	b.fill("Never mask", "mine")
	h.Configure("redaction.allow = ['theirs']\n" + fmt.Sprintf(delegation, "department"))
	b.click("Save", "Start again from theirs")
	b.until("control('Never mask')?.value === 'theirs'")
	b.save("Save")

	b.visit("Team")
	h.Configure(fmt.Sprintf(delegation, "open"))
	b.click("By hierarchy")
	b.see("Someone else changed this", "Every check is off")

	// A pair that names an agent who is gone keeps nothing else from being saved.
	b.click("Close", "By hierarchy")
	e2e.Eventually(t, "the policy is saved", func() bool { return strings.Contains(h.Read("config.toml"), "hierarchy") })
	b.settle()
	b.click("Remove: Sales lead")
	b.save("Remove")
	b.see("1 pair")
	e2e.Lacks(t, h.Read("config.toml")+h.Read("org.toml"), "sales-lead")
	h.Run("", e2e.RedactkitPath, "org", "check", "chief", "quotes")
}

func TestDashboardActivity(t *testing.T) {
	t.Parallel()
	h := e2e.NewHome(t, "")
	var log strings.Builder
	at := time.Now().Add(-time.Minute).UTC().Format(time.RFC3339)
	for i := range 230 {
		fmt.Fprintf(&log, `{"v":1,"ts":%q,"event":"egress_deny","agent_id":"agent-%d","tool":"mail","reason":"tool_not_allowed"}`+"\n", at, i)
	}
	fmt.Fprintf(&log, `{"v":1,"ts":%q,"event":"restore_miss","caller":"owner:alice","target":"user_channel"}`+"\n", at)
	h.Write(log.String(), "redaction", "audit.jsonl")
	h.Write(`{"timestamp":"`+at+`","event_type":"delegation_denied","agent_id":"ledger",`+
		`"details":{"sender":"helpdesk","target":"ledger","reason":"different_department"}}`+"\n", "tool_calls.jsonl")

	b := openDashboard(t, h).signIn()
	b.visit("Activity")
	b.see("Denials\n231", "Tokens not found\n1", "Call refused: 230", "1 to 100 of")
	b.choose("Show", "Denials")
	b.see("1 to 100 of 231")
	b.click("Next page")
	b.see("101 to 200 of 231")
	b.click("Next page")
	b.see("201 to 231 of 231", "agent-229")
	b.fill("Search by agent, tool or code", "ledger")
	b.see("1 to 1 of 1", "helpdesk\tledger", "They are in different departments")
	b.choose("Language", "繁體中文")
	b.see("雙方屬於不同部門")
}

func TestDashboardStoredValues(t *testing.T) {
	t.Parallel()
	h := e2e.NewHome(t, "")
	masked, _ := h.Run("support@example.com and mei@example.com", e2e.RedactkitPath, "redact")
	b := openDashboard(t, h).signIn()
	b.visit("Stored values")
	b.see("1 to 2 of 2", "<REDACT:EMAIL:")
	e2e.Lacks(t, b.text()+h.Read("redaction", "audit.jsonl"), "@example.com", "restore_ok")
	b.click("Show these values")
	b.see("mei@example.com")
	b.shoot("values")
	e2e.Contains(t, h.Read("redaction", "audit.jsonl"), "restore_ok")

	b.click("Release: support@example.com")
	b.save("Release")
	again, _ := h.Run("support@example.com and mei@example.com", e2e.RedactkitPath, "redact")
	e2e.Contains(t, again, "support@example.com and <REDACT:EMAIL:")

	b.click("Erase a person")
	b.fill("Their values", "MEI@example.com")
	b.shoot("erase")
	b.click("Erase")
	b.see("1 token can no longer be restored")
	b.save("Close")
	restored, _ := h.Run(masked, e2e.RedactkitPath, "restore")
	e2e.Contains(t, restored, "support@example.com")
	e2e.Lacks(t, restored, "mei@")
}

// outOfReach lists the controls that no scrolling brings into the window.
const outOfReach = `[...top.querySelectorAll('a, button:not(.skip), input, select, textarea, summary')].filter((e) => {
	if (!e.checkVisibility()) return false;
	e.scrollIntoView({ block: 'center', inline: 'center' });
	const r = e.getBoundingClientRect();
	const found = document.elementFromPoint(r.x + r.width / 2, r.y + r.height / 2);
	return r.left < 0 || r.right > innerWidth + 1 || !e.contains(found);
}).map((e) => names(e).find(Boolean))`

func TestDashboardInSmallWindows(t *testing.T) {
	t.Parallel()
	b := openDashboard(t, busyHome(t)).signIn()
	for _, size := range [][2]int64{{320, 480}, {900, 300}} {
		b.do(chromedp.EmulateViewport(size[0], size[1]))
		check := func(what string) {
			b.shoot(fmt.Sprint("small-", size[0], "-", what))
			if lost := evaluate[[]string](b, outOfReach); len(lost) > 0 {
				t.Errorf("at %v, %s cuts off %q", size, what, lost)
			}
		}
		for _, step := range [][2]string{
			{"Detection", "Switch protection off"}, {"Custom rules", "Import a pack"}, {"Field rules", "Edit: salaries"},
			{"Data sources", "Edit: Customer CRM"}, {"Team", "Remove: Ledger"},
		} {
			b.visit(step[0])
			check(step[0])
			b.click(step[1])
			b.until("top !== document.body")
			check(step[1])
			b.click("Cancel")
		}
	}
}
