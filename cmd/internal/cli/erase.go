package cli

import (
	"context"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/redactkit/redactkit/cmd/internal/clikit"
)

func eraseCommand(c *common) *cobra.Command {
	return &cobra.Command{
		Use:   "erase",
		Short: "Erase one person's values from all of an owner's sessions",
		Long: `Read values from standard input, one to a line, and erase each with its other
spellings from all of the owner's sessions. Print how many tokens can no longer
be restored. A name does not lead to a mail address, so give each value.`,
		Example: `  printf 'Mei Lin\nmei@example.com\n' | redactkit erase --owner acme`,
		Args:    cobra.NoArgs,
		RunE: clikit.Work(func(cmd *cobra.Command, _ []string) error {
			input, err := readInput(cmd, nil)
			if err != nil {
				return err
			}
			var values []string
			for line := range strings.FieldsFuncSeq(string(input), func(r rune) bool { return r == '\r' || r == '\n' }) {
				if value := strings.TrimSpace(line); value != "" {
					values = append(values, value)
				}
			}
			if values == nil {
				return clikit.Usagef("give the values to erase on standard input, one to a line")
			}
			return c.withSession(cmd, storing, func(ctx context.Context, s openSession) error {
				count, err := s.manager.Erase(ctx, c.OwnerID(), values...)
				if err != nil {
					return err
				}
				_, err = fmt.Fprintln(cmd.OutOrStdout(), count)
				return err
			})
		}),
	}
}

func sessionsCommand(c *common) *cobra.Command {
	return &cobra.Command{
		Use:     "sessions",
		Short:   "List an owner's sessions",
		Long:    "Print the id of each of the owner's sessions that has anything stored, one to a line.",
		Example: "  redactkit sessions --owner acme",
		Args:    cobra.NoArgs,
		RunE: clikit.Work(func(cmd *cobra.Command, _ []string) error {
			return c.withSession(cmd, storing, func(ctx context.Context, s openSession) error {
				ids, err := s.manager.Sessions(ctx, c.OwnerID())
				if err != nil || ids == nil {
					return err
				}
				_, err = fmt.Fprintln(cmd.OutOrStdout(), strings.Join(ids, "\n"))
				return err
			})
		}),
	}
}
