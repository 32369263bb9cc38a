// Command mcp-proxy redacts everything that an MCP server sends to its client.
package main

import (
	"os"

	"github.com/redactkit/redactkit/cmd/internal/cli"
)

func main() { os.Exit(cli.Run(cli.Proxy())) }
