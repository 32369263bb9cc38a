package vaulttest_test

import (
	"testing"

	"github.com/redactkit/redactkit/redact"
	"github.com/redactkit/redactkit/redact/vaulttest"
)

func TestMemoryVault(t *testing.T) {
	vaulttest.Run(t, func(*testing.T) (a, b redact.Vault) {
		v := redact.NewMemoryVault(64 << 20)
		return v, v
	})
}

// Run needs a *testing.T, so it is called from a test of the vault's own.
func ExampleRun() {
	_ = func(t *testing.T) {
		vaulttest.Run(t, func(*testing.T) (a, b redact.Vault) {
			v := redact.NewMemoryVault(64 << 20)
			return v, v
		})
	}
}
