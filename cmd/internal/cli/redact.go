package cli

import (
	"context"
	"encoding/json"
	"io"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"github.com/redactkit/redactkit/cmd/internal/clikit"
	"github.com/redactkit/redactkit/cmd/internal/tablemask"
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
		Example: `  redactkit redact notes.txt
  redactkit redact customers.xlsx --sheet Orders
  redactkit redact rows.json --tool db_select --arg table=customers`,
		Args: cobra.MaximumNArgs(1),
	}
	flags.register(cmd)
	tables.register(cmd)
	cmd.RunE = clikit.Work(func(cmd *cobra.Command, args []string) error {
		call, err := flags.call(c)
		if err != nil {
			return err
		}
		if tables.isTable(call, args) {
			return tables.with(c, cmd, storing, call, args, func(ctx context.Context, t openTable) error {
				warn := func(note string) { clikit.Warn(cmd, note) }
				return tablemask.Redact(ctx, t.session, t.call, t.file, cmd.OutOrStdout(), warn)
			})
		}
		data, err := readInput(cmd, args)
		if err != nil {
			return err
		}
		return c.withSession(cmd, storing, func(ctx context.Context, s openSession) error {
			out, err := redactInput(ctx, s.Session, call, data)
			if err != nil {
				return err
			}
			_, err = io.WriteString(cmd.OutOrStdout(), out)
			return err
		})
	})
	return cmd
}

// redactInput redacts data as plain text, or as the result of call if there is one.
func redactInput(ctx context.Context, s *redact.Session, call *redact.ToolCall, data []byte) (string, error) {
	// Redact refuses invalid UTF-8, which Marshal would silently replace.
	if call == nil || !utf8.Valid(data) {
		return s.Redact(ctx, string(data))
	}
	if isDocument(data) {
		out, err := s.AfterCall(ctx, call, data)
		return string(out), err
	}
	quoted, err := json.Marshal(string(data))
	if err != nil {
		return "", err
	}
	out, err := s.AfterCall(ctx, call, quoted)
	if err != nil {
		return "", err
	}
	var text string
	err = json.Unmarshal(out, &text)
	return text, err
}
