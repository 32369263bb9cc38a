package cli

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"github.com/redactkit/redactkit/cmd/internal/tablemask"
	"github.com/redactkit/redactkit/internal/tabular/table"
	"github.com/redactkit/redactkit/internal/token"
	"github.com/redactkit/redactkit/redact"
)

func redactCommand(c *common) *cobra.Command {
	var flags callFlags
	var tables tableFlags
	cmd := &cobra.Command{
		Use:   "redact [FILE]",
		Short: "Print a file with its sensitive values replaced by tokens",
		Long: `Print FILE, or standard input, with its sensitive values replaced by tokens, and
store the values for 'restore'. JSON and JSON Lines stay valid. The input is
UTF-8, or UTF-16 with a byte-order mark; the output is UTF-8.

A FILE named as a CSV, a TSV or a workbook is masked by the column rules of the
source "files", and printed as CSV.`,
		Example: "  redactkit redact notes.txt\n  redactkit redact customers.xlsx --sheet Orders\n  redactkit redact rows.json --tool db_select --arg table=customers",
		Args:    cobra.MaximumNArgs(1),
	}
	flags.register(cmd)
	tables.register(cmd)
	cmd.RunE = work(func(cmd *cobra.Command, args []string) error {
		call, err := flags.call(c)
		if err != nil {
			return err
		}
		if tables.cover(call, args) {
			return tables.with(c, cmd, storing, call, args, func(ctx context.Context, s *redact.Session, call *redact.ToolCall, file table.File) error {
				return tablemask.Redact(ctx, s, call, file, cmd.OutOrStdout(), func(note string) { cmd.PrintErrln("redactkit:", note) })
			})
		}
		data, err := readInput(cmd, args)
		if err != nil {
			return err
		}
		return c.withSession(cmd, storing, func(ctx context.Context, _ *redact.Manager, s *redact.Session) error {
			out, err := redactInput(ctx, s, call, data)
			if err == nil {
				_, err = io.WriteString(cmd.OutOrStdout(), out)
			}
			return err
		})
	})
	return cmd
}

func redactInput(ctx context.Context, s *redact.Session, call *redact.ToolCall, data []byte) (text string, err error) {
	switch {
	case call == nil || !utf8.Valid(data): // which Redact refuses, and Marshal would mend
		return s.Redact(ctx, string(data))
	case isDocument(data):
		out, err := s.AfterCall(ctx, call, data)
		return string(out), err
	}
	out, err := json.Marshal(string(data))
	if err == nil {
		out, err = s.AfterCall(ctx, call, out)
	}
	if err == nil {
		err = json.Unmarshal(out, &text)
	}
	return text, err
}

func restoreCommand(c *common) *cobra.Command {
	return &cobra.Command{
		Use:   "restore [FILE]",
		Short: "Print a file with its tokens replaced by their values",
		Long: `Print FILE, or standard input, with each token of the session replaced by its
value. The reader is the session's owner, and holds the scopes given. A token
that is unknown or needs another scope stays as it is. In a CSV, a value is
quoted as its cell requires.`,
		Example: "  redactkit restore reply.txt\n  redactkit restore --session chat-1 --scope FinanceRead reply.txt",
		Args:    cobra.MaximumNArgs(1),
		RunE: work(func(cmd *cobra.Command, args []string) error {
			data, err := readInput(cmd, args)
			if err != nil {
				return err
			}
			return c.withSession(cmd, storing, func(ctx context.Context, _ *redact.Manager, s *redact.Session) error {
				out, err := tablemask.Restore(ctx, s, fileName(args), string(data), redact.Recipient{ID: c.ownerID(), Scopes: c.scopes})
				if err != nil {
					return err
				}
				_, err = io.WriteString(cmd.OutOrStdout(), out)
				return errors.Join(err, noteTokensLeft(cmd.ErrOrStderr(), out))
			})
		}),
	}
}

func noteTokensLeft(w io.Writer, text string) (err error) {
	left := 0
	for range token.All(text) {
		left++
	}
	if left > 0 {
		_, err = fmt.Fprintf(w, "redactkit: %d token(s) not restored: check --owner, --session and --scope; 'redactkit audit' says why\n", left)
	}
	return err
}

func forgetCommand(c *common) *cobra.Command {
	var all bool
	cmd := &cobra.Command{
		Use:   "forget",
		Short: "Erase a session's values",
		Long: `Erase the values of one session, so that its tokens can never be restored.
Values of cross_session_stable rules belong to the owner, and go with --all.`,
		Example: "  redactkit forget --session chat-1\n  redactkit forget --owner alice --all",
		Args:    cobra.NoArgs,
		RunE: work(func(cmd *cobra.Command, _ []string) error {
			return c.withSession(cmd, storing, func(ctx context.Context, m *redact.Manager, s *redact.Session) (err error) {
				what := fmt.Sprintf("session %q", c.sessionID())
				if all {
					what, err = "every session", m.Forget(ctx, c.ownerID())
				} else {
					err = s.Forget(ctx)
				}
				if err == nil {
					cmd.PrintErrf("forgot %s of owner %q\n", what, c.ownerID())
				}
				return err
			})
		}),
	}
	cmd.Flags().BoolVar(&all, "all", false, "erase every session of the owner")
	return cmd
}
