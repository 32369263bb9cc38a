package cli

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/redactkit/redactkit/cmd/internal/agents"
	"github.com/redactkit/redactkit/cmd/internal/home"
)

func doctorCommand(c *common) *cobra.Command {
	return &cobra.Command{
		Use:   "doctor [CLIENT-CONFIG...]",
		Short: "Check the config, key, vault, data sources, model and org chart",
		Long: `Check that the config compiles, and that the key, the vault, the audit log and
the session open. Connect to each database, and check the file roots, the model
and the org chart. For each MCP client config given, list the servers that do not
go through the proxy. The exit is 1 if any check fails or a server is unwrapped.`,
		Example: "  redactkit doctor\n  redactkit doctor .mcp.json ~/.codex/config.toml",
		RunE: work(func(cmd *cobra.Command, files []string) error {
			h, err := c.home()
			if err != nil {
				return err
			}
			ctx := cmd.Context()
			findings := slices.Concat(h.Check(ctx, c.ownerID(), c.sessionID()), h.CheckDatabases(ctx), h.CheckFiles(), []home.Finding{h.CheckModel(ctx)}, h.CheckOrg())
			for _, file := range files {
				findings = append(findings, checkClient(file))
			}
			return printFindings(cmd, findings)
		}),
	}
}

func checkClient(file string) home.Finding {
	finding := home.Finding{Level: home.Fail, Part: "client"}
	switch open, err := agents.Unwrapped(file); {
	case err != nil:
		finding.Message = err.Error()
	case len(open) > 0:
		finding.Message = fmt.Sprintf("%s: not wrapped: %s; run redactkit wrap on it", file, strings.Join(open, ", "))
	default:
		finding.Level, finding.Message = home.OK, file+": every server is wrapped"
	}
	return finding
}

func printFindings(cmd *cobra.Command, findings []home.Finding) (failed error) {
	for _, f := range findings {
		message := strings.ReplaceAll(f.Message, "\n", "\n"+strings.Repeat(" ", 15))
		if _, err := fmt.Fprintf(cmd.OutOrStdout(), "%-5s %-8s %s\n", f.Level, f.Part, message); err != nil {
			return err
		}
		if f.Level == home.Fail {
			failed = errors.New("a check failed")
		}
	}
	return failed
}
