package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/redactkit/redactkit/cmd/internal/clikit"
	"github.com/redactkit/redactkit/cmd/internal/doctor"
)

func doctorCommand(c *common) *cobra.Command {
	return &cobra.Command{
		Use:   "doctor [CLIENT-CONFIG...]",
		Short: "Check the config, key, vault, data sources, NER model and org chart",
		Long: `Check that the config compiles, and that the key, the vault, the audit log and
the session open. Connect to each database, and check the shared folders, the NER
model and the org chart. For each MCP client config given, list the servers that
do not go through the proxy. The exit is 1 if a check fails or a server is unwrapped.`,
		Example: `  redactkit doctor
  redactkit doctor .mcp.json ~/.codex/config.toml`,
		RunE: clikit.Work(func(cmd *cobra.Command, files []string) error {
			h, err := c.Home()
			if err != nil {
				return err
			}
			options := doctor.Options{Owner: c.OwnerID(), Session: c.SessionID(), ClientConfigs: files}
			return printFindings(cmd, doctor.Check(cmd.Context(), h, options))
		}),
	}
}

func printFindings(cmd *cobra.Command, findings []doctor.Finding) (failed error) {
	for _, f := range findings {
		message := strings.ReplaceAll(f.Message, "\n", "\n"+strings.Repeat(" ", 15))
		if _, err := fmt.Fprintf(cmd.OutOrStdout(), "%-5s %-8s %s\n", f.Level, f.Part, message); err != nil {
			return err
		}
		if f.Level == doctor.Fail {
			failed = errors.New("a check failed")
		}
	}
	return failed
}
