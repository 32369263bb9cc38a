// Package browser tests the dashboard in Chromium.
package browser

import (
	"testing"

	"github.com/redactkit/redactkit/cmd/internal/e2e"
)

func TestMain(m *testing.M) { e2e.Main(m) }
