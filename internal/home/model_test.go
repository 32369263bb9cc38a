//go:build cgo

package home

import (
	"errors"
	"fmt"
	"io"
	"os"
	"strings"
	"testing"

	"github.com/redactkit/redactkit/internal/testutil/testenv"
	"github.com/redactkit/redactkit/redact"
)

func TestOtherManagersShareTheDetector(t *testing.T) {
	check := func(errs ...error) {
		t.Helper()
		if err := errors.Join(errs...); err != nil {
			t.Fatal(err)
		}
	}
	h, bert := Home{Dir: t.TempDir()}, testenv.ModelPart(t, "bert")
	config := fmt.Sprintf("redaction.ner = {threads = 1, model_dir = 'mine', runtime = %q}", testenv.ModelPart(t, "libonnxruntime"))
	check(os.WriteFile(h.ConfigPath(), []byte(config), 0o600), os.Symlink(bert, h.Path("mine")))
	r, err := h.OpenDry(t.Context(), io.Discard)
	check(err)
	other, err := redact.New(redact.Config{Profiles: []string{"ai_pii"}}, &redact.Options{Detector: &r.detector})
	check(err)
	defer func() { check(other.Close(), r.Close()) }()
	scan := func() string { return fmt.Sprint(other.Scan(t.Context(), "Ask Paul Weber.")) }

	check(os.Remove(h.Path("mine")))
	if got := scan(); !strings.Contains(got, "redactkit model install") || r.ModelStats().Loaded {
		t.Errorf("without the model: %s", got)
	}
	_, err = r.Manager(t.Context()) // its own rules need no model
	check(err, os.Symlink(bert, h.Path("mine")))
	if got := scan(); !strings.HasPrefix(got, "[{4 14 PERSON ai_pii") || r.ModelStats().Calls != 1 {
		t.Errorf("with the model: %s, %+v", got, r.ModelStats())
	}
}
