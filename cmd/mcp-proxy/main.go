// Command mcp-proxy redacts everything that an MCP server sends to its client.
package main

import (
	"os"

	"github.com/redactkit/redactkit/cmd/internal/clikit"
	"github.com/redactkit/redactkit/cmd/internal/proxycmd"
)

func main() { os.Exit(clikit.Run(proxycmd.Command())) }
