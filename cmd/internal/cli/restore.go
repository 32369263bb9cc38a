package cli

import (
	"context"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/redactkit/redactkit/cmd/internal/clikit"
	"github.com/redactkit/redactkit/cmd/internal/tablemask"
	"github.com/redactkit/redactkit/internal/token"
	"github.com/redactkit/redactkit/redact"
)

func restoreCommand(c *common) *cobra.Command {
	return &cobra.Command{
		Use:   "restore [FILE]",
		Short: "Print a file with its tokens replaced by their values",
		Long: `Print FILE, or standard input, with each token of the session replaced by its
value. The reader is the session's owner, and holds the scopes given. A token
that is unknown or needs another scope stays as it is. In a CSV, a value is
quoted as its cell requires.`,
		Example: `  redactkit restore reply.txt
  redactkit restore --session chat-1 --scope FinanceRead reply.txt`,
		Args: cobra.MaximumNArgs(1),
		RunE: clikit.Work(func(cmd *cobra.Command, args []string) error {
			data, err := readInput(cmd, args)
			if err != nil {
				return err
			}
			return c.withSession(cmd, storing, func(ctx context.Context, s openSession) error {
				reader := redact.Recipient{ID: c.OwnerID(), Scopes: c.Scopes}
				out, err := tablemask.Restore(ctx, s.Session, fileName(args), string(data), reader)
				if err != nil {
					return err
				}
				_, err = io.WriteString(cmd.OutOrStdout(), out)
				noteTokensLeft(cmd, out)
				return err
			})
		}),
	}
}

func noteTokensLeft(cmd *cobra.Command, text string) {
	left := 0
	for range token.All(text) {
		left++
	}
	if left > 0 {
		clikit.Warn(cmd, fmt.Sprintf(
			"%d token(s) not restored: check --owner, --session and --scope; 'redactkit audit' says why", left))
	}
}
