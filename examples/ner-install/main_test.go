//go:build cgo

package main

import (
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"

	"github.com/redactkit/redactkit/internal/testutil/testenv"
	"github.com/redactkit/redactkit/ner/model"
)

func TestRun(t *testing.T) {
	mirror := httptest.NewServer(http.NotFoundHandler())
	defer mirror.Close()
	opts := model.Options{Endpoint: mirror.URL, Runtime: testenv.ModelPart(t, "libonnxruntime")}
	if safe, err := run(t.Context(), t.TempDir(), opts); safe != "" || err == nil || !strings.Contains(err.Error(), "404") {
		t.Errorf("with no model to be had: %q, %v", safe, err)
	}
	opts.ModelDir = testenv.ModelPart(t, "bert")
	safe, err := run(t.Context(), t.TempDir(), opts)
	if !regexp.MustCompile(`^Yesterday <REDACT:PERSON:\w+> wrote from <REDACT:EMAIL:\w+>\.$`).MatchString(safe) {
		t.Errorf("got %q, %v", safe, err)
	}
}
