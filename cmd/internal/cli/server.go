package cli

import (
	"errors"
	"io"
	"slices"

	"github.com/modelcontextprotocol/go-sdk/mcp"
	"github.com/spf13/cobra"

	"github.com/redactkit/redactkit/cmd/internal/home"
	"github.com/redactkit/redactkit/filesrc"
	"github.com/redactkit/redactkit/mcpwire"
)

func serverCommand(c *common) *cobra.Command {
	return &cobra.Command{
		Use:   "mcp-server --agent ID",
		Short: "Serve redactkit's own tools over stdio",
		Long: `Serve redactkit's own tools to one MCP client over stdio, redacted as mcp-proxy
would. The agent holds db:read and files:read unless --scope says otherwise; the
scope admin lets it change other agents' databases. $REDACTKIT_AGENT_TOKEN proves
its id: see 'redactkit org token'.`,
		Args: cobra.NoArgs,
		RunE: work(func(cmd *cobra.Command, _ []string) error {
			if c.agentID() == "" {
				return usagef("--agent is required")
			}
			if c.scopes == nil {
				c.scopes = []string{"db:read", "files:read"}
			}
			return c.withRuntime(cmd, storing, func(runtime *home.Runtime) error {
				h, _ := c.home() // withRuntime has found it
				guard, team := c.guard(runtime, cmd.ErrOrStderr()), h.Org()
				if err := c.admit(cmd, team, &guard); err != nil {
					return err
				}
				tools := slices.Concat(databaseTools(h, cmd.ErrOrStderr()), filesrc.Tools(h.Fence), team.Tools())
				server, err := guard.NewServer("redactkit", tools...)
				if err == nil {
					err = server.Run(cmd.Context(), &mcp.StdioTransport{MaxLineLength: mcpwire.MaxMessageBytes})
				}
				if errors.Is(err, io.EOF) {
					return nil
				}
				return err
			})
		}),
	}
}
