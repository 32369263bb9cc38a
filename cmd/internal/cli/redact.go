package cli

import (
	"context"
	"encoding/json"
	"io"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"github.com/redactkit/redactkit/cmd/internal/clikit"
	"github.com/redactkit/redactkit/cmd/internal/filecopy"
	"github.com/redactkit/redactkit/redact"
)

func redactCommand(c *common) *cobra.Command {
	var flags callFlags
	var files fileFlags
	var copies copyFlags
	cmd := &cobra.Command{
		Use:   "redact [FILE]",
		Short: "Replace the sensitive values in files by tokens",
		Long: `Print FILE, or standard input, with its sensitive values replaced by tokens, and
store the values for 'restore'. The output is UTF-8, and JSON stays valid.

A table (CSV, workbook or Parquet) is masked by the column rules of the source
"files", and printed as CSV. A document (mail, PDF, Word, PowerPoint, HTML or
ZIP) is printed as Markdown.

With --out, copy any number of files and folders under DIR, each in its own
format; a PDF becomes text. What cannot be masked is left out and listed, and
the exit code is then 1.`,
		Example: `  redactkit redact notes.txt
  redactkit redact customers.xlsx --sheet Orders
  redactkit redact contract.pdf --pages 2-5
  redactkit redact reports/ customers.xlsx --out safe
  redactkit redact rows.json --tool db_select --arg table=customers`,
		Args: copies.checkArgs,
	}
	flags.register(cmd)
	files.register(cmd)
	copies.register(cmd)
	cmd.Flags().BoolVar(&copies.keepImages, "allow-images", false,
		"keep images in the copies, although they cannot be inspected")
	cmd.RunE = clikit.Work(func(cmd *cobra.Command, args []string) error {
		if copies.out != "" {
			return copies.run(c, cmd, &files, args, nil)
		}
		call, err := flags.call(c)
		if err != nil {
			return err
		}
		if files.isFile(call, args) {
			return files.with(c, cmd, storing, call, args, func(ctx context.Context, p *filecopy.Printing) error {
				return p.Print(ctx, cmd.OutOrStdout())
			})
		}
		data, err := readInput(cmd, args)
		if err != nil {
			return err
		}
		return c.withSession(cmd, storing, func(ctx context.Context, s openSession) error {
			if file, ok := filecopy.Recognise(data); ok && call == nil {
				p := &filecopy.Printing{Session: s.Session, Call: c.callOf("file_read"), File: file, Warn: warner(cmd)}
				return p.Print(ctx, cmd.OutOrStdout())
			}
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
