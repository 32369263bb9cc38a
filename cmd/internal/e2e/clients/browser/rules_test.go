package browser

import (
	"net/http"
	"net/http/httptest"
	"strconv"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/redactkit/redactkit/cmd/internal/e2e"
)

const markup = `<img src=x onerror=alert(1)>`

func TestDashboardCustomRules(t *testing.T) {
	t.Parallel()
	h := e2e.NewHome(t, "")
	b := openDashboard(t, h)
	b.fill("Admin token", "a guess")
	b.press(kb.Enter)
	b.see("not this server’s token")
	b.shoot("sign-in")
	b.signIn().visit("Custom rules")
	b.shoot("custom-empty")

	b.click("New rule", "Next")
	b.see("1 to 32 characters")
	if got := b.focused(); got != "Kind of data" {
		t.Errorf("after a mistake the focus is on %q", got)
	}
	b.fill("Kind of data", markup)
	b.shoot("rule-1")
	b.press(kb.Enter)
	b.fill("Examples", "EMP-2024-0133\nEMP-2025-0007")
	b.shoot("rule-2")
	b.press(kb.Escape)
	b.see("Discard what you entered?")
	b.shoot("discard")
	b.click("Cancel", "Next")
	b.see(`EMP-\d{4}-\d{4}`, "This rule: 1 hit")
	b.shoot("rule-3")
	b.save("Save")
	b.see(markup, "EMP-0000-0000")
	if got := b.focused(); got != "New rule" {
		t.Errorf("after the dialog the focus is on %q", got)
	}
	masked, _ := h.Run("EMP-2031-4444 INV-2031-4444 mei@example.com", e2e.RedactkitPath, "redact")
	e2e.Contains(t, masked, "<REDACT:CUSTOM_IMG", "INV-2031-4444", "<REDACT:EMAIL:")
	e2e.Lacks(t, h.Read("redaction", "profiles", "custom.toml")+h.Read("redaction", "audit.jsonl"), "0133")

	// Another editor gets in first.
	b.click("Edit: "+markup, "Next")
	b.fill("Pattern", `EMP-\d{4}-\d{4,5}`)
	h.Run("", e2e.RedactkitPath, "rules", "disable", "img_src_x_onerror_alert_1")
	b.click("Next", "Save")
	b.see("Someone else changed this")
	b.save("Save mine over theirs")
	b.click(markup)
	b.until("control(" + e2e.Encode(markup) + ")?.checked && !document.querySelector('tr.off')")

	b.click("Import a pack")
	upload := func(text string) {
		b.until("control('A .toml file')")
		b.do(chromedp.SetUploadFiles(chromedp.CSS("input[type=file]"), []string{h.Write(text, strconv.Itoa(len(text))+".toml")}))
	}
	upload("[meta]\nname = \"\x8c\xba\"\n")
	b.see("not in UTF-8")
	upload("\ufeff[meta]\nname = \"製造業客戶包\"\n\n[rules.lot]\ntype = \"regex\"\npattern = 'LOT\\d{6}'\ncategory = \"LOT\"\n\n" +
		"[rules.bad]\ntype = \"regex\"\npattern = '('\ncategory = \"BAD\"\n")
	b.until("control('Or paste it here').value")
	b.shoot("pack-1")
	b.click("Next")
	b.see("1 rule is ready", "1 rule will be left out", "9\tbad\tpattern: invalid pattern")
	b.shoot("pack-2")
	b.save("Import")
	b.see("製造業客戶包")

	b.visit("Playground")
	b.fill("Your text", "😀 LOT123456 "+markup+" EMP-2031-44445")
	b.see("It has the rule’s shape", "Sure", "LOT × 1", markup+" × 1", "😀 <REDACT:LOT:")
	if got := evaluate[string](b, "[...top.querySelectorAll('mark')].map((m) => m.textContent).join()"); got != "LOT123456,EMP-2031-44445" {
		t.Errorf("highlighted %q", got)
	}
	b.visit("Activity")
	b.see(markup, "Email")
	if n := evaluate[int](b, `document.querySelectorAll('img[src="x"]').length`); n > 0 {
		t.Error("a label became markup")
	}
}

func TestDashboardMendsTheConfig(t *testing.T) {
	t.Parallel()
	const rest = "\n[chat]\nbot = \"hush-4471\"\n"
	h := e2e.NewHome(t, "[redaction]\nenabeld = true\n"+rest)
	b := openDashboard(t, h).signIn()
	b.see("protection failed to start", "redaction.enabeld: unknown key", "No settings are in force")
	e2e.Lacks(t, b.text(), "Rule sets", "Protection is on")
	b.shoot("poison")
	b.click("Mend the config", "Check and save")
	b.see("Nothing was saved")
	e2e.Lacks(t, evaluate[string](b, "control('Contents').value"), "hush-4471")
	b.shoot("mend")
	b.click("Comment it out")
	b.save("Check and save")
	b.see("Protection is on")
	if got := h.Read("config.toml"); got != "[redaction]\n# enabeld = true\n"+rest {
		t.Errorf("the config is now %q", got)
	}

	h.Write("mail mei@example.com", "attachments", "note.txt")
	client := h.Pipe(e2e.RedactkitPath, "mcp-server", "--agent", "helpdesk")
	client.Initialize()
	h.Configure("[redaction]\nprofiles = [\"general\", \"lost\"]\n")
	e2e.Lacks(t, client.Call("file_read", `{"path":"note.txt"}`), "mei@", "REDACT:EMAIL")
	b.visit("Custom rules")
	b.see("protection failed to start")
	b.click("Switch off lost")
	b.until("!top.innerText.includes('failed to start')")
	e2e.Contains(t, client.Call("file_read", `{"path":"note.txt"}`), "REDACT:EMAIL")
	b.visit("Activity")
	b.see("Config broke", "Config mended")

	// A proxy refuses every call for a mistake in [delegation] too. The open page notices by itself.
	b.visit("Team")
	h.Configure("[delegation]\npolicy = 7\n")
	b.see("protection failed to start", "delegation.policy", "No settings are in force")
	e2e.Lacks(t, client.Call("file_read", `{"path":"note.txt"}`), "mei@", "REDACT:EMAIL")
	b.click("Mend the config")
	b.fill("Contents", "[delegation]\npolicy = \"hierarchy\"\n")
	b.save("Check and save")
	b.see("No agents yet")
}

func TestDashboardModelDownload(t *testing.T) {
	t.Parallel()
	// It refuses until it is told otherwise, and then never finishes a file.
	var serving atomic.Bool
	hub := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if !serving.Load() {
			w.WriteHeader(http.StatusNotFound)
			return
		}
		<-r.Context().Done()
	}))
	t.Cleanup(hub.Close)
	h := e2e.NewHome(t, "", "HF_ENDPOINT="+hub.URL)
	h.Configure("[redaction.ner]\nruntime = " + strconv.Quote(h.Write("stands for the runtime, which is then not fetched", "runtime.so")))
	b := openDashboard(t, h).signIn()
	b.click("AI detection")
	b.see("Download the NER model first")
	b.save("Download")
	b.see("Download failed", "answered 404 Not Found")
	serving.Store(true)
	b.click("Try again")
	b.see("Downloading", " MB")
	b.shoot("download")
	b.click("Cancel")
	b.see("Not installed")
	if strings.Contains(h.Read("config.toml"), "ai_pii") {
		t.Error("the profile was switched on without its model")
	}
}
