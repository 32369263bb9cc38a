// Package clients tests the binaries against the providers' own SDKs and a spreadsheet library.
// It is a module of its own, so that those stay out of users' module graphs.
package clients

import (
	"testing"

	"github.com/redactkit/redactkit/cmd/internal/e2e"
)

func TestMain(m *testing.M) { e2e.Main(m) }
