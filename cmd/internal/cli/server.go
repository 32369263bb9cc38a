package cli

import (
	"cmp"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"

	"github.com/spf13/cobra"

	"github.com/redactkit/redactkit/cmd/internal/clikit"
	"github.com/redactkit/redactkit/cmd/internal/org"
	"github.com/redactkit/redactkit/cmd/internal/sources"
	"github.com/redactkit/redactkit/cmd/internal/stdioserve"
	"github.com/redactkit/redactkit/dbconn"
	"github.com/redactkit/redactkit/filesrc"
	"github.com/redactkit/redactkit/filesrc/filequery"
	"github.com/redactkit/redactkit/internal/home"
)

func serverCommand(c *common) *cobra.Command {
	return &cobra.Command{
		Use:   "mcp-server --agent ID",
		Short: "Give an MCP client masked access to your databases and files",
		Long: `Serve tools that query databases, read files and list agents to one MCP client,
over stdio. Their results are masked. agents/ID/agent.toml in the home grants the
agent its databases.

The agent holds the scopes db:read and files:read unless --scope says otherwise.
The scope admin lets it change other agents' databases. $REDACTKIT_AGENT_TOKEN
proves its id: see 'redactkit org token'.`,
		Args: cobra.NoArgs,
		RunE: clikit.Work(func(cmd *cobra.Command, _ []string) error {
			if c.AgentID() == "" {
				return clikit.Usagef("--agent is required")
			}
			if c.Scopes == nil {
				c.Scopes = []string{"db:read", "files:read"}
			}
			return c.withRuntime(cmd, storing, func(live *home.Runtime) error { return c.serveTools(cmd, live) })
		}),
	}
}

func (c *common) serveTools(cmd *cobra.Command, live *home.Runtime) error {
	ctx := cmd.Context()
	team := org.ForCalls(live)
	guard, err := c.Guard(cmd, live, team)
	if err != nil {
		return err
	}
	notePrivileges(cmd, live.Snapshot(ctx))
	fence := func(agent string) (filesrc.Fence, error) { return sources.Fence(live.Snapshot(ctx), agent) }
	fileTools := append(filesrc.Tools(fence), filequery.Tool(fence))
	tools := slices.Concat(dbconn.Tools(sources.Catalog{Runtime: live}), fileTools, team.Tools())
	for _, tool := range tools {
		if err := clikit.Roster().AddTool(tool.Name); err != nil {
			return err
		}
	}
	server, err := guard.NewServer("redactkit", tools...)
	if err != nil {
		return err
	}
	err = server.Run(ctx, stdioserve.Transport{In: cmd.InOrStdin(), Out: cmd.OutOrStdout()})
	if errors.Is(err, io.EOF) {
		return nil
	}
	return err
}

// notePrivileges tells the operator that respect_privileges only describes, and enforces nothing.
func notePrivileges(cmd *cobra.Command, snapshot *home.Snapshot) {
	all, _ := sources.Databases(snapshot) // each call reports what is wrong
	for _, name := range slices.Sorted(maps.Keys(all)) {
		if d := all[name]; d.RespectPrivileges {
			clikit.Warn(cmd, fmt.Sprintf(
				"%s: descriptions say what role %q may touch (advisory; PostgreSQL enforces access)",
				name, cmp.Or(d.Role, "current_user")))
		}
	}
}
