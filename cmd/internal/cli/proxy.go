package cli

import (
	"github.com/spf13/cobra"

	"github.com/redactkit/redactkit/cmd/internal/proxycmd"
)

// Proxy returns the mcp-proxy command.
//
// Deprecated: use [proxycmd.Command].
func Proxy() *cobra.Command { return proxycmd.Command() }
