package e2e

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/redactkit/redactkit/internal/testutil/testenv"
)

// plantModel leaves the tests' model as an install would, its marker last.
func plantModel(h *home, revision string) {
	dir, files := filepath.Join(h.dir, "models", "privacy-filter"), object{}
	must(0, os.MkdirAll(dir, 0o700))
	for _, name := range []string{"config.json", "tokenizer.json", "model.onnx", "model.onnx_data"} {
		from, to := testenv.ModelPart(h, "bert/"+name), filepath.Join(dir, name)
		if _, err := os.Stat(to); err != nil && os.Link(from, to) != nil {
			must(0, os.WriteFile(to, must(os.ReadFile(from)), 0o600))
		}
		files[name] = "unchecked"
	}
	must(0, os.WriteFile(filepath.Join(dir, "installed.json"), []byte(encode(object{"model_revision": revision, "files": files})), 0o600))
}

func TestModelComesAndGoesUnderARunningProxy(t *testing.T) {
	t.Parallel()
	base := fmt.Sprintf("[redaction]\nvault = 'memory'\nner.threads = 1\nner.runtime = %q\n", testenv.ModelPart(t, "libonnxruntime"))
	const on = "profiles = ['general', 'ai_pii']\n"
	user := t.TempDir()
	h := newHome(t, base, "HOME="+user)
	p := h.pipe(proxyFor("s", ownServer("puppet"))...)
	echo := func(name string) string { return p.call("echo", `{"a":"Yesterday `+name+` flew to Lisbon."}`) }
	masks := func(name, revision string) string {
		t.Helper()
		answer := echo(name)
		contains(t, answer, "Yesterday <REDACT:PERSON:", "> flew to Lisbon.")
		contains(t, string(must(os.ReadFile(filepath.Join(h.dir, "redaction", "audit.jsonl")))), `"engine":"ner","model_revision":"`+revision)
		return anyToken.FindString(answer)
	}
	refuses := func(name string) {
		t.Helper()
		answer := echo(name)
		contains(t, answer, `"error"`, "redactkit model install")
		lacks(t, answer, name)
	}
	contains(t, echo("Ingrid Halvorsen"), "Ingrid Halvorsen")
	if stray := p.stderr.String(); stray != "" || len(must(os.ReadDir(user))) > 0 {
		t.Errorf("the start was not silent, or made files: %s", stray)
	}

	h.configure(base + on)
	refuses("Ingrid Halvorsen")
	plantModel(h, "first")
	token := masks("Ingrid Halvorsen", "first")
	h.run("", redactkitPath, "model", "remove")
	refuses("Paul Weber")
	contains(t, p.ask("tools/list", `{}`), `"error"`)
	plantModel(h, "second")
	masks("Paul Weber", "second")

	h.configure(base + on + fmt.Sprintf("ner.model_dir = %q", testenv.ModelPart(t, "bert")))
	masks("Chloe Martin", "bert@")
	report, _ := h.run("", redactkitPath, "doctor")
	contains(t, report, "ok    model    bert@")
	// The memory vault has lasted through it all.
	h.configure(base)
	contains(t, echo("Ingrid Halvorsen"), token)
}

func TestModelInstallUsesTheMirror(t *testing.T) {
	t.Parallel()
	asked := &syncBuffer{}
	mirror := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		must(fmt.Fprintln(asked, r.URL.Path))
		must(fmt.Fprint(w, strings.Repeat("x", 3039))) // the right length
	}))
	defer mirror.Close()
	h := newHome(t, "redaction.ner.runtime = 'config.toml'", "HF_ENDPOINT="+mirror.URL)
	out, err := h.command(redactkitPath, "model", "install").CombinedOutput()
	contains(t, fmt.Sprint(err, string(out)), "exit status 1", "config.json: it is not the pinned file")
	contains(t, asked.String(), "/openai/privacy-filter/resolve/7ffa9a043d54d1be65afb281eddf0ffbe629385b/config.json\n")
}
