// Package providers runs each provider's own Go SDK through the gateway and through llmhttp, against a
// mock on loopback that holds requests to that provider's rules. Every credential here is made up.
package providers

import (
	"testing"

	"github.com/redactkit/redactkit/cmd/internal/e2e"
)

func TestMain(m *testing.M) { e2e.Main(m) }
