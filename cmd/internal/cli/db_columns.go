package cli

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/spf13/cobra"

	"github.com/redactkit/redactkit/cmd/internal/clikit"
	"github.com/redactkit/redactkit/cmd/internal/doctor/dbcheck"
	"github.com/redactkit/redactkit/redact"
)

func dbCheckCommand(c *common) *cobra.Command {
	return &cobra.Command{
		Use:   "check SOURCE",
		Short: "Say which columns are masked and why, and propose rules",
		Long: `List each column of [db_sources.SOURCE]: whether it is masked, why, and what the
first 200 of its values look like, by category. No value is printed or stored.

The exit is 1 if a rule matches no column, or if an unmasked column looks
personal. For those it prints rules to paste into config.toml.`,
		Example: "  redactkit db check crm",
		Args:    cobra.ExactArgs(1),
		RunE: clikit.Work(func(cmd *cobra.Command, args []string) error {
			return c.withSession(cmd, dry, func(ctx context.Context, s openSession) error {
				report, err := dbcheck.Check(ctx, s.snapshot, s.manager, s.Session, args[0])
				if err != nil {
					return err
				}
				return errors.Join(report.Print(cmd.OutOrStdout()), report.Err())
			})
		}),
	}
}

func dbQueryCommand(c *common) *cobra.Command {
	return &cobra.Command{
		Use:   "query SOURCE [FILE]",
		Short: "Print what an agent would get for a query",
		Long: `Run the SELECT in FILE, or on standard input, as the tool db_query would, and
print the masked result or the refusal. It needs no grant. Its tokens are stored
in the session, so 'redactkit restore' gives the values back.`,
		Example: `  echo 'SELECT * FROM customers LIMIT 3' | redactkit db query crm`,
		Args:    cobra.RangeArgs(1, 2),
		RunE: clikit.Work(func(cmd *cobra.Command, args []string) error {
			sql, err := readInput(cmd, args[1:])
			if err != nil {
				return err
			}
			return c.withSession(cmd, storing, func(ctx context.Context, s openSession) error {
				call := &redact.ToolCall{Agent: c.AgentID(), Scopes: c.Scopes}
				result, err := dbcheck.Query(ctx, s.snapshot, s.Session, call, args[0], string(sql))
				if err != nil {
					return err
				}
				_, err = fmt.Fprintf(cmd.OutOrStdout(), "%s\n", result)
				return err
			})
		}),
	}
}

func dbLearnCommand(c *common) *cobra.Command {
	return &cobra.Command{
		Use:   "learn SOURCE",
		Short: "Hide the masked columns' values in every text of the owner's",
		Long: `Read the masked columns of [db_sources.SOURCE], so that their values are masked
in all of the owner's sessions: in a ticket, a file or a question, though no query
has read them. A first name alone is not learnt.

The vault keeps a sealed hash of each value. Run the command again to bring them
up to date; 'redactkit erase' and 'redactkit forget --all' remove them.`,
		Example: "  redactkit db learn crm",
		Args:    cobra.ExactArgs(1),
		RunE: clikit.Work(func(cmd *cobra.Command, args []string) error {
			return c.withSession(cmd, storing, func(ctx context.Context, s openSession) error {
				source, masking, err := dbcheck.Open(s.snapshot, s.Session, args[0])
				if err != nil {
					return err
				}
				learnt, err := source.Learn(ctx, args[0], masking)
				if err != nil {
					return err
				}
				if learnt.Skipped != nil {
					clikit.Warn(cmd, "these could not be read, so nothing was learnt from them: "+strings.Join(learnt.Skipped, ", "))
				}
				_, err = fmt.Fprintf(cmd.OutOrStdout(), "learnt %d spellings from %d rows and %d masked columns, for the owner %s\n",
					learnt.Spellings, learnt.Rows, learnt.Columns, s.Owner())
				return err
			})
		}),
	}
}
