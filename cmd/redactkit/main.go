// Command redactkit redacts and restores text, and manages what mcp-proxy stores.
package main

import (
	"os"

	"github.com/redactkit/redactkit/cmd/internal/cli"
	"github.com/redactkit/redactkit/cmd/internal/clikit"
)

func main() { os.Exit(clikit.Run(cli.Redactkit())) }
