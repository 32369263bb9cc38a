// Command redactkit redacts and restores text, and manages what mcp-proxy stores.
package main

import (
	"os"

	"github.com/redactkit/redactkit/cmd/internal/cli"
)

func main() { os.Exit(cli.Run(cli.Redactkit())) }
