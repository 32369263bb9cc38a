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
func plantModel(h *Home, revision string) {
	dir, files := filepath.Join(h.Dir, "models", "privacy-filter"), object{}
	must(0, os.MkdirAll(dir, 0o700))
	for _, name := range []string{"config.json", "tokenizer.json", "model.onnx", "model.onnx_data"} {
		from, to := testenv.ModelPart(h, "bert/"+name), filepath.Join(dir, name)
		if _, err := os.Stat(to); err != nil && os.Link(from, to) != nil {
			must(0, os.WriteFile(to, must(os.ReadFile(from)), 0o600))
		}
		files[name] = "unchecked"
	}
	must(0, os.WriteFile(filepath.Join(dir, "installed.json"), []byte(Encode(object{"model_revision": revision, "files": files})), 0o600))
}

func TestModelComesAndGoesUnderARunningProxy(t *testing.T) {
	t.Parallel()
	base := fmt.Sprintf("[redaction]\nvault = 'memory'\nner.threads = 1\nner.runtime = %q\n", testenv.ModelPart(t, "libonnxruntime"))
	const on = "profiles = ['general', 'ai_pii']\n"
	const off = "profiles = ['general']\n" // without the built-in recogniser, only the NER model finds these names
	user := t.TempDir()
	h := NewHome(t, base+off, "HOME="+user)
	p := h.Pipe(proxyFor("s", ownServer("puppet"))...)
	echo := func(name string) string { return p.Call("echo", `{"a":"Yesterday `+name+` flew to Lisbon."}`) }
	masks := func(name, revision string) string {
		t.Helper()
		answer := echo(name)
		Contains(t, answer, "Yesterday <REDACT:PERSON:", "> flew to Lisbon.")
		Contains(t, string(must(os.ReadFile(filepath.Join(h.Dir, "redaction", "audit.jsonl")))), `"engine":"ner","model_revision":"`+revision)
		return anyToken.FindString(answer)
	}
	refuses := func(name string) {
		t.Helper()
		answer := echo(name)
		Contains(t, answer, `"error"`, "the operator's log")
		Lacks(t, answer, name)
		Eventually(t, "the log says what to do", func() bool { return strings.Contains(p.Stderr.String(), "redactkit model install") })
	}
	Contains(t, echo("Ingrid Halvorsen"), "Ingrid Halvorsen")
	if stray := p.Stderr.String(); stray != "" || len(must(os.ReadDir(user))) > 0 {
		t.Errorf("the start was not silent, or made files: %s", stray)
	}

	h.Configure(base + on)
	refuses("Ingrid Halvorsen")
	plantModel(h, "first")
	token := masks("Ingrid Halvorsen", "first")
	h.Run("", RedactkitPath, "model", "remove")
	refuses("Paul Weber")
	Contains(t, p.Ask("tools/list", `{}`), `"error"`)
	plantModel(h, "second")
	masks("Paul Weber", "second")

	h.Configure(base + on + fmt.Sprintf("ner.model_dir = %q", testenv.ModelPart(t, "bert")))
	masks("Chloe Martin", "bert@")
	report, _ := h.Run("", RedactkitPath, "doctor")
	Contains(t, report, "ok    model    bert@")
	// The memory vault has lasted through it all.
	h.Configure(base + off)
	Contains(t, echo("Ingrid Halvorsen"), token)
}

func TestModelInstallUsesTheMirror(t *testing.T) {
	t.Parallel()
	asked := &SyncBuffer{}
	mirror := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		must(fmt.Fprintln(asked, r.URL.Path))
		must(fmt.Fprint(w, strings.Repeat("x", 3039))) // the right length
	}))
	defer mirror.Close()
	h := NewHome(t, "redaction.ner.runtime = 'config.toml'", "HF_ENDPOINT="+mirror.URL)
	out, err := h.Command(RedactkitPath, "model", "install").CombinedOutput()
	Contains(t, fmt.Sprint(err, string(out)), "exit status 1", "config.json: it is not the pinned file")
	Contains(t, asked.String(), "/openai/privacy-filter/resolve/7ffa9a043d54d1be65afb281eddf0ffbe629385b/config.json\n")
}
