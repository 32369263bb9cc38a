package cli

import (
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/redactkit/redactkit/internal/home"
)

func doctorCommand(c *common) *cobra.Command {
	return &cobra.Command{
		Use:   "doctor",
		Short: "Check the config, key, vault and audit log",
		Long: `Check that the config compiles, and that the key, the vault, the audit log and
the session open. The exit is 1 if any check fails.`,
		Args: cobra.NoArgs,
		RunE: work(func(cmd *cobra.Command, _ []string) error {
			h, err := c.home()
			if err != nil {
				return err
			}
			return printFindings(cmd, h.Check(cmd.Context(), c.ownerID(), c.sessionID()))
		}),
	}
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
