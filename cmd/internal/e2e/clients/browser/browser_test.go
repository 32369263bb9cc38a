package browser

import (
	"context"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"
	"github.com/chromedp/chromedp/kb"

	"github.com/redactkit/redactkit/cmd/internal/e2e"
	"github.com/redactkit/redactkit/internal/testutil/must"
	"github.com/redactkit/redactkit/internal/testutil/testenv"
)

const adminToken = "an-admin-token-for-tests"

// A browser works the dashboard as a person does: it finds things by their words, and clicks and types.
type browser struct {
	*testing.T
	ctx context.Context
}

// openDashboard serves the home, and opens its sign-in page in a new Chromium.
func openDashboard(t *testing.T, h *e2e.Home) *browser {
	t.Helper()
	path, err := exec.LookPath("chromium")
	if err != nil {
		testenv.Missing(t, "chromium", "apt-get install chromium fonts-noto-cjk")
	}
	h.Env = append(h.Env, "REDACTKIT_ADMIN_TOKEN="+adminToken)
	url, _ := h.Listen(e2e.RedactkitPath, "serve", "--listen", "127.0.0.1:0")
	allocator, stop := chromedp.NewExecAllocator(context.Background(), append(chromedp.DefaultExecAllocatorOptions[:],
		chromedp.ExecPath(path), chromedp.NoSandbox, chromedp.DisableGPU, chromedp.Flag("disable-component-update", true),
		chromedp.Flag("no-proxy-server", true), chromedp.Flag("host-resolver-rules", "MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"), chromedp.Flag("accept-lang", "en"),
	)...)
	ctx, cancel := chromedp.NewContext(allocator)
	b := &browser{t, ctx}
	b.do(chromedp.EmulateViewport(1280, 860))
	console, drained := chromedp.Console(ctx), make(chan struct{})
	go func() {
		defer close(drained)
		for message, err := range console {
			if err == nil && (message.Type == chromedp.ConsoleException || message.Type == "error") && !strings.Contains(message.Text, "401") {
				t.Errorf("the page's console: %s", message.Text)
			}
		}
	}()
	t.Cleanup(func() {
		cancel()
		stop()
		<-drained
	})
	b.do(chromedp.Navigate(url))
	return b
}

func (b *browser) signIn() *browser {
	b.fill("Admin token", adminToken)
	b.press(kb.Enter)
	b.see("Choose what is turned into tokens")
	return b
}

func (b *browser) do(actions ...chromedp.Action[chromedp.Void]) {
	b.Helper()
	if err := chromedp.Do(b.ctx, actions...); err != nil {
		b.Fatal(err)
	}
}

// inPage is in scope of each expression: the topmost dialog or else the page, and its controls by name.
const inPage = `const top = [...document.querySelectorAll('dialog[open]')].at(-1) ?? document.body;
const names = (e) => [e.ariaLabel, ...[...e.labels ?? []].map((l) => (l.querySelector('strong') ?? l).textContent), e.matches('select') || e.textContent];
const control = (name) => [...top.querySelectorAll('a, button, input, select, textarea, summary')]
  .find((e) => e.checkVisibility() && !e.disabled && e.ariaBusy !== 'true' && names(e).includes(name));`

func evaluate[T any](b *browser, expression string) T {
	b.Helper()
	value, err := chromedp.Run(b.ctx, chromedp.Evaluate[T]("(() => {"+inPage+" return "+expression+"})()"))
	if err != nil {
		b.Fatal(err)
	}
	return value
}

func (b *browser) text() string { return evaluate[string](b, "top.innerText") }

func (b *browser) until(condition string) {
	b.Helper()
	for deadline := time.Now().Add(30 * time.Second); !evaluate[bool](b, "Boolean(document.body && ("+condition+"))"); time.Sleep(10 * time.Millisecond) {
		if time.Now().After(deadline) {
			b.shoot("failure")
			b.Fatalf("gave up waiting until %s in:\n%s", condition, b.text())
		}
	}
}

func (b *browser) see(texts ...string) {
	b.Helper()
	for _, text := range texts {
		b.until("top.innerText.includes(" + e2e.Encode(text) + ")")
	}
}

// settle waits until no dialog is open, and the page has been drawn again.
func (b *browser) settle() {
	b.Helper()
	b.until("top === document.body && !document.querySelector('[aria-busy=true]')")
}

// aim returns a control's middle. An answer from the server can move or redraw
// it before the click comes, so a click that lands on anything else does nothing.
const aim = `((e) => {
	if (!e) return null;
	window.aiming?.abort();
	window.aiming = new AbortController();
	window.landed = false;
	const aimedAt = (target) => [e, ...e.labels ?? []].some((part) => part.contains(target));
	for (const type of ['pointerdown', 'mousedown', 'mouseup', 'click']) {
		addEventListener(type, (event) => {
			if (!aimedAt(event.target)) {
				event.preventDefault();
				event.stopImmediatePropagation();
			} else if (type === 'click') {
				window.landed = true;
				window.aiming.abort();
			}
		}, { capture: true, signal: window.aiming.signal });
	}
	e.scrollIntoView({ block: 'center' });
	const r = e.getBoundingClientRect();
	return [r.x + r.width / 2, r.y + r.height / 2];
})`

func (b *browser) click(names ...string) {
	b.Helper()
	for _, name := range names {
		for tries, landed := 0, false; !landed; tries++ {
			if tries == 20 {
				b.Fatalf("no click reaches %q in:\n%s", name, b.text())
			}
			b.until("control(" + e2e.Encode(name) + ") && (top !== document.body || !document.querySelector('main[aria-busy=true]'))")
			if at := evaluate[[]float64](b, aim+"(control("+e2e.Encode(name)+")) ?? []"); len(at) == 2 {
				b.do(chromedp.MouseClickXY(at[0], at[1]))
				landed = evaluate[bool](b, "window.landed !== false")
			}
		}
	}
}

// doubleClick clicks a control twice, with a pause in which the page may be drawn again.
func (b *browser) doubleClick(name string) {
	b.Helper()
	b.settle()
	at := evaluate[[]float64](b, "((e) => (e.scrollIntoView({ block: 'center' }), [e.getBoundingClientRect().x + 8, e.getBoundingClientRect().y + 8]))"+
		"(control("+e2e.Encode(name)+"))")
	for count := range 2 {
		b.do(chromedp.MouseClickXY(at[0], at[1], chromedp.ClickCount(count+1)))
		b.see("Saved")
		b.settle()
	}
}

// value returns what a control holds.
func (b *browser) value(label string) string {
	b.Helper()
	b.until("control(" + e2e.Encode(label) + ")")
	return evaluate[string](b, "control("+e2e.Encode(label)+").value")
}

// visit follows a link of the navigation.
func (b *browser) visit(name string) {
	b.Helper()
	b.click(name)
	b.until("document.querySelector('h1')?.textContent === " + e2e.Encode(name))
	b.settle()
}

// save clicks a dialog's last button, and waits for the dialog to go.
func (b *browser) save(name string) {
	b.Helper()
	b.click(name)
	b.settle()
}

func (b *browser) press(keys string, options ...chromedp.KeyOption) {
	b.do(chromedp.KeyEvent(keys, options...))
}

// fill replaces a control's text, as an input method would enter it.
func (b *browser) fill(label, text string) {
	b.Helper()
	b.click(label)
	b.press("a", chromedp.KeyModifiers(chromedp.ModifierCtrl))
	must.Get(chromedp.Call(b.ctx, input.InsertText, input.InsertTextParams{Text: text}))
}

// choose goes to a menu's option by the arrow keys.
func (b *browser) choose(label, option string) {
	b.Helper()
	menu := "control(" + e2e.Encode(label) + ")"
	b.until(menu)
	steps := evaluate[int](b, fmt.Sprintf("(%s.focus(), [...%[1]s.options].findIndex((o) => o.text === %s) - %[1]s.selectedIndex)", menu, e2e.Encode(option)))
	b.press(strings.Repeat(kb.ArrowDown, max(steps, 0)) + strings.Repeat(kb.ArrowUp, max(-steps, 0)))
}

func (b *browser) focused() string {
	return evaluate[string](b, "names(document.activeElement).find((name) => typeof name === 'string' && name) ?? ''")
}

// shoot saves a screenshot, if REDACTKIT_SCREENSHOTS names a folder.
func (b *browser) shoot(name string) {
	dir := os.Getenv("REDACTKIT_SCREENSHOTS")
	if dir == "" {
		return
	}
	action := chromedp.FullScreenshot(100)
	if evaluate[bool](b, "top !== document.body") {
		action = chromedp.CaptureScreenshot()
	}
	must.Do(os.WriteFile(filepath.Join(dir, name+".png"), must.Get(chromedp.Run(b.ctx, action)), 0o600))
}
