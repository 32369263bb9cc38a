// Package browser tests the dashboard in Chromium.
package browser

import (
	"testing"

	"github.com/redactkit/redactkit/cmd/internal/e2e"
)

func TestMain(m *testing.M) { e2e.Main(m) }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}
