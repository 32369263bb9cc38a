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

	"github.com/redactkit/redactkit/redact"
)

func scanCommand(c *common) *cobra.Command {
	var jsonl bool
	cmd := &cobra.Command{
		Use:   "scan [FILE]",
		Short: "Show what would be masked, storing nothing",
		Long: `List what 'redact' would mask in FILE, or standard input: line and column,
category, rule, and the value's first character. Nothing is stored.`,
		Example: `  redactkit scan export.csv
  echo '{"text":"Mail mei@example.com"}' | redactkit scan --jsonl`,
		Args: cobra.MaximumNArgs(1),
		RunE: work(func(cmd *cobra.Command, args []string) error {
			return c.withSession(cmd, dry, func(ctx context.Context, m *redact.Manager, _ *redact.Session) error {
				if jsonl {
					source, done, err := openInput(cmd, args)
					if err != nil {
						return err
					}
					defer done()
					return scanLines(ctx, m, source, cmd.OutOrStdout())
				}
				data, err := readInput(cmd, args)
				if err != nil {
					return err
				}
				spans, err := m.Scan(ctx, string(data))
				if err != nil {
					return err
				}
				cmd.PrintErrf("%d finding(s)\n", len(spans))
				return printSpans(cmd.OutOrStdout(), data, spans)
			})
		}),
	}
	cmd.Flags().BoolVar(&jsonl, "jsonl", false, `read {"text":…} lines, and print a {"spans":[…]} line for each, with offsets in UTF-8 bytes`)
	return cmd
}

func printSpans(w io.Writer, text []byte, spans []redact.Span) error {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	line, column, done := 1, 1, 0
	for _, s := range spans {
		passed := text[done:s.Start]
		if last := bytes.LastIndexByte(passed, '\n'); last >= 0 {
			line, column, passed = line+bytes.Count(passed, []byte("\n")), 1, passed[last+1:]
		}
		column, done = column+utf8.RuneCount(passed), s.Start
		first, _ := utf8.DecodeRune(text[s.Start:])
		rest := utf8.RuneCount(text[s.Start:s.End]) - 1
		if rest == 0 {
			first = '*'
		}
		if _, err := fmt.Fprintf(table, "%d:%d\t%s\t%s\t%c%s\n", line, column, s.Category, s.RuleID, first, strings.Repeat("*", min(rest, 31))); err != nil {
			return err
		}
	}
	return table.Flush()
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
