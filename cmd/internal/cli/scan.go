package cli

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"strings"
	"text/tabwriter"
	"unicode/utf8"

	"github.com/spf13/cobra"

	"github.com/redactkit/redactkit/cmd/internal/clikit"
	"github.com/redactkit/redactkit/cmd/internal/filecopy"
	"github.com/redactkit/redactkit/redact"
)

func scanCommand(c *common) *cobra.Command {
	var jsonl bool
	cmd := &cobra.Command{
		Use:   "scan [FILE]",
		Short: "Show what would be masked, storing nothing",
		Long: `List what the rules find in FILE, or standard input: line and column, category,
rule, the value's first character, whether it is sure or a guess, and why it
matched. A guess is masked only where it stands. Nothing is stored.

The input is read as plain text, so rules that name a file's columns do not
apply. 'redactkit verify' applies those, and reads workbooks, mail and documents.`,
		Example: `  redactkit scan notes.txt
  echo '{"text":"Mail mei@example.com"}' | redactkit scan --jsonl`,
		Args: cobra.MaximumNArgs(1),
		RunE: clikit.Work(func(cmd *cobra.Command, args []string) error {
			return c.withSession(cmd, dry, func(ctx context.Context, s openSession) error {
				if jsonl {
					source, done, err := openInput(cmd, args)
					if err != nil {
						return err
					}
					defer done()
					return scanLines(ctx, s.manager, source, cmd.OutOrStdout())
				}
				data, err := readInput(cmd, args)
				if err != nil {
					return err
				}
				if _, isPacked := filecopy.Recognise(data); isPacked {
					clikit.Warn(cmd, "scan reads only plain text; 'redactkit verify FILE' reads what is inside this file")
				}
				spans, err := s.manager.Scan(ctx, string(data))
				if err != nil {
					return err
				}
				cmd.PrintErrf("%d finding(s)\n", len(spans))
				return printSpans(cmd.OutOrStdout(), data, spans)
			})
		}),
	}
	cmd.Flags().BoolVar(&jsonl, "jsonl", false,
		`read {"text":…} lines, and print a {"spans":[…]} line for each, with offsets in UTF-8 bytes`)
	return cmd
}

// printSpans prints each span's line and column, its category and rule, a preview of its value, and why it matched.
func printSpans(w io.Writer, text []byte, spans []redact.Span) error {
	columns := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	line := 1
	column := 1
	offset := 0
	for _, span := range spans {
		passed := text[offset:span.Start]
		if last := bytes.LastIndexByte(passed, '\n'); last >= 0 {
			line += bytes.Count(passed, []byte("\n"))
			column = 1
			passed = passed[last+1:]
		}
		column += utf8.RuneCount(passed)
		offset = span.Start
		value := preview(text[span.Start:span.End])
		_, err := fmt.Fprintf(columns, "%d:%d\t%s\t%s\t%s\t%s\t%s\n",
			line, column, span.Category, span.RuleID, value, span.Tier, span.Reason)
		if err != nil {
			return err
		}
	}
	return columns.Flush()
}

// preview shows a value's first character, unless that is all of it, and a star for each of up to 31 more.
func preview(value []byte) string {
	rest := utf8.RuneCount(value) - 1
	if rest <= 0 {
		return "*"
	}
	first, _ := utf8.DecodeRune(value)
	return string(first) + strings.Repeat("*", min(rest, 31))
}

func scanLines(ctx context.Context, m *redact.Manager, r io.Reader, w io.Writer) error {
	lines := bufio.NewScanner(r)
	lines.Buffer(nil, maxFileBytes)
	for n := 1; lines.Scan(); n++ {
		if len(bytes.TrimSpace(lines.Bytes())) == 0 {
			continue
		}
		var row struct{ Text *string }
		if !utf8.Valid(lines.Bytes()) || json.Unmarshal(lines.Bytes(), &row) != nil || row.Text == nil {
			return fmt.Errorf(`line %d is not a UTF-8 JSON object with a "text" string`, n)
		}
		spans, err := m.Scan(ctx, *row.Text)
		if err != nil {
			return fmt.Errorf("line %d: %w", n, err)
		}
		if err := printJSON(w, map[string]any{"spans": append([]redact.Span{}, spans...)}); err != nil {
			return err
		}
	}
	if errors.Is(lines.Err(), bufio.ErrTooLong) {
		return fmt.Errorf("a line is longer than %d MiB", maxFileBytes>>20)
	}
	return lines.Err()
}
