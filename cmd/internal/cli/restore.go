package cli

import (
	"context"
	"fmt"
	"io"

	"github.com/spf13/cobra"

	"github.com/redactkit/redactkit/cmd/internal/clikit"
	"github.com/redactkit/redactkit/cmd/internal/filecopy"
	"github.com/redactkit/redactkit/cmd/internal/tablemask"
	"github.com/redactkit/redactkit/internal/token"
	"github.com/redactkit/redactkit/redact"
)

func restoreCommand(c *common) *cobra.Command {
	var files fileFlags
	var copies copyFlags
	cmd := &cobra.Command{
		Use:   "restore [FILE]",
		Short: "Replace the tokens in files by their values",
		Long: `Print FILE, or standard input, with each token of the session replaced by its
value. The reader is the session's owner, and holds the scopes given. A token
that is unknown or needs another scope stays as it is. In a CSV, a value is
quoted as its cell requires.

With --out, copy any number of files and folders under DIR, each in its own
format, and with its name restored too. A value never becomes a formula or
markup. The exit code is 1 if a token stays.`,
		Example: `  redactkit restore reply.txt
  redactkit restore report.docx --out final
  redactkit restore --session chat-1 --scope FinanceRead reply.txt`,
		Args: copies.checkArgs,
	}
	files.registerEncoding(cmd)
	copies.register(cmd)
	cmd.RunE = clikit.Work(func(cmd *cobra.Command, args []string) error {
		reader := redact.Recipient{ID: c.OwnerID(), Scopes: c.Scopes}
		if copies.out != "" {
			return copies.run(c, cmd, &files, args, &reader)
		}
		if files.encoding != "" {
			return clikit.Usagef("--encoding needs --out DIR")
		}
		data, err := readInput(cmd, args)
		if err != nil {
			return err
		}
		return c.withSession(cmd, storing, func(ctx context.Context, s openSession) error {
			if file, ok := filecopy.Packed(fileName(args), data); ok {
				job := &filecopy.Job{Session: s.Session, To: &reader}
				report, err := job.Write(ctx, file, cmd.OutOrStdout())
				if err != nil {
					return err
				}
				return judgeCopies(cmd, report)
			}
			out, err := tablemask.Restore(ctx, s.Session, fileName(args), string(data), reader)
			if err != nil {
				return err
			}
			_, err = io.WriteString(cmd.OutOrStdout(), out)
			noteTokensLeft(cmd, out)
			return err
		})
	})
	return cmd
}

func noteTokensLeft(cmd *cobra.Command, text string) {
	left := 0
	for range token.All(text) {
		left++
	}
	if left > 0 {
		clikit.Warn(cmd, tokensLeft(left))
	}
}

func tokensLeft(count int) string {
	return fmt.Sprintf("%d token(s) not restored: check --owner, --session and --scope; 'redactkit audit' says why", count)
}
