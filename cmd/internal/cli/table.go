package cli

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/redactkit/redactkit/internal/tabular/sheet"
	"github.com/redactkit/redactkit/internal/tabular/table"
	"github.com/redactkit/redactkit/redact"
)

// tableFlags say how to read a CSV or a workbook.
type tableFlags struct {
	sheet, delimiter, encoding string
	noHeader                   bool
}

func (f *tableFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.sheet, "sheet", "", "the `NAME` of a workbook's sheet (default the first visible one)")
	flags.StringVar(&f.delimiter, "delimiter", "", "a CSV's delimiter `CHAR`: , ; | or tab (default detected)")
	flags.StringVar(&f.encoding, "encoding", "", "a CSV's encoding `NAME`, such as shift_jis or big5 (default [files] encoding, or UTF-8)")
	flags.BoolVar(&f.noHeader, "no-header", false, "the table has no header; rules know its columns as c1, c2 and so on")
}

func fileName(args []string) string {
	if len(args) == 0 {
		return ""
	}
	return args[0]
}

// cover reports whether the input is to be read as a table. A CSV that is said
// to be another tool's result is that tool's text.
func (f *tableFlags) cover(call *redact.ToolCall, args []string) bool {
	name := fileName(args)
	return *f != tableFlags{} || sheet.IsBook(name) || sheet.IsCSV(name) && (call == nil || call.Tool == "csv_read")
}

// with opens the table and the session, for a call to the tool that would read it.
func (f *tableFlags) with(c *common, cmd *cobra.Command, isDry bool, call *redact.ToolCall, args []string,
	use func(context.Context, *redact.Session, *redact.ToolCall, table.File) error) error {
	path, tool := fileName(args), "csv_read"
	if sheet.IsBook(path) {
		tool = "xlsx_read"
	}
	switch {
	case path == "" || path == "-":
		return usagef("a table needs a FILE, since rules know it by its name")
	case f.sheet != "" && !sheet.IsBook(path):
		return usagef("--sheet is for a workbook")
	case call != nil && call.Tool != tool:
		return usagef("the file is read as the result of %s, so leave --tool out", tool)
	}
	h, err := c.home()
	if err != nil {
		return err
	}
	config, err := h.LoadFiles()
	if err != nil {
		return err
	}
	if info, err := os.Stat(path); err == nil && !info.Mode().IsRegular() {
		return fmt.Errorf("%s is a folder, a pipe or a device, not a regular file", path)
	}
	source, err := os.Open(path)
	if err != nil {
		return err
	}
	defer func() { _ = source.Close() }() // it was only read
	size, err := source.Seek(0, io.SeekEnd)
	target, linkErr := filepath.EvalSymlinks(path)
	if err = errors.Join(err, linkErr); err != nil {
		return err
	}
	file := table.File{
		Data: io.NewSectionReader(source, 0, size), Names: slices.Compact([]string{filepath.Base(path), filepath.Base(target)}),
		Sheet: f.sheet, Delimiter: f.delimiter, Encoding: cmp.Or(f.encoding, config.Encoding), NoHeader: f.noHeader,
	}
	return c.withSession(cmd, isDry, func(ctx context.Context, _ *redact.Manager, s *redact.Session) error {
		if err := use(ctx, s, cmp.Or(call, &redact.ToolCall{Tool: tool, Agent: c.agentID(), Scopes: c.scopes}), file); err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		return nil
	})
}
