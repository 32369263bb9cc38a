package cli

import (
	"context"
	"errors"
	"fmt"
	"io"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/spf13/cobra"

	"github.com/redactkit/redactkit/cmd/internal/clikit"
	"github.com/redactkit/redactkit/cmd/internal/edit"
	"github.com/redactkit/redactkit/redact"
)

func valuesCommand(c *common) *cobra.Command {
	var asJSON bool
	cmd := &cobra.Command{
		Use:   "values",
		Short: "List the values that a session masks everywhere",
		Long: `List the values that the session masks wherever they turn up, each with its
token and the rule that found it. Look here when an ordinary word has become a
token, and release it with 'redactkit allow'.

It prints real values, as 'restore' does, and the audit log records that. One
that needs another scope is left blank.`,
		Example: `  redactkit values --session chat-1`,
		Args:    cobra.NoArgs,
		RunE: clikit.Work(func(cmd *cobra.Command, _ []string) error {
			return c.withSession(cmd, storing, func(ctx context.Context, s openSession) error {
				values, err := edit.Values(ctx, s.Session, redact.Recipient{ID: c.OwnerID(), Scopes: c.Scopes})
				if err != nil {
					return err
				}
				if asJSON {
					return printJSON(cmd.OutOrStdout(), map[string]any{"values": values})
				}
				cmd.PrintErrf("%d value(s) in session %q\n", len(values), c.SessionID())
				return printValues(cmd.OutOrStdout(), values)
			})
		}),
	}
	cmd.Flags().BoolVar(&asJSON, "json", false, "print the list as JSON")
	return cmd
}

func printValues(w io.Writer, values []edit.Value) error {
	columns := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	for _, v := range values {
		text := v.Value
		// A value comes from outside, and must not move the terminal's cursor or start a row of its own.
		if strings.ContainsFunc(text, func(r rune) bool { return !strconv.IsGraphic(r) }) {
			text = strconv.QuoteToGraphic(text)
		}
		if _, err := fmt.Fprintf(columns, "%s\t%s\t%s\n", v.Token, v.RuleID, text); err != nil {
			return err
		}
	}
	return columns.Flush()
}

func allowCommand(c *common) *cobra.Command {
	return &cobra.Command{
		Use:   "allow TOKEN...",
		Short: "Release a value that was masked wrongly",
		Long: `Add the value of each token to redaction.allow in config.toml, where it stands in
clear. From then on no session masks it, except where a field rule names its
place. Tokens that were given out for it still restore. To undo this, delete
the value from that list.`,
		Example: `  redactkit allow --session chat-1 '<REDACT:PERSON:3f2a9c1d5e7b8a04>'`,
		Args:    cobra.MinimumNArgs(1),
		RunE: clikit.Work(func(cmd *cobra.Command, tokens []string) error {
			h, err := c.editedHome()
			if err != nil {
				return err
			}
			return c.withSession(cmd, storing, func(ctx context.Context, s openSession) error {
				editor := edit.New(h, io.Discard) // the command's own error or warning says it all
				outcome, err := editor.Allow(ctx, s.Session, redact.Recipient{ID: c.OwnerID(), Scopes: c.Scopes}, tokens...)
				if outcome.Warning != nil {
					clikit.Warn(cmd, *outcome.Warning)
				}
				if err == nil {
					cmd.PrintErrf("allowed %d value(s) in %s\n", len(tokens), h.ConfigPath())
				}
				return errors.Join(err, editor.Runtime.Close())
			})
		}),
	}
}
