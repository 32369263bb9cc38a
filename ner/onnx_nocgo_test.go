//go:build !cgo

package ner

import (
	"testing"

	"github.com/redactkit/redactkit/redact"
)

func TestWithoutCgoNewSaysWhatToRun(t *testing.T) {
	_, err := New(redact.NERConfig{ModelDir: folderWith(t, toyFiles())})
	failsWith(t, err, "CGO_ENABLED=1 go install")
}
