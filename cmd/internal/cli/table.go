package cli

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"

	"github.com/spf13/cobra"

	"github.com/redactkit/redactkit/cmd/internal/clikit"
	"github.com/redactkit/redactkit/cmd/internal/home/sources"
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
	flags.StringVar(&f.encoding, "encoding", "",
		"a CSV's encoding `NAME`, such as shift_jis or big5 (default [files] encoding, or UTF-8)")
	flags.BoolVar(&f.noHeader, "no-header", false,
		"the table has no header; rules know its columns as c1, c2 and so on")
}

func fileName(args []string) string {
	if len(args) == 0 {
		return ""
	}
	return args[0]
}

// isTable reports whether the input is to be read as a table. A CSV that is said
// to be another tool's result is that tool's text.
func (f *tableFlags) isTable(call *redact.ToolCall, args []string) bool {
	name := fileName(args)
	return *f != tableFlags{} || sheet.IsBook(name) || sheet.IsCSV(name) && (call == nil || call.Tool == "csv_read")
}

// An openTable is a file, with the call that would read it and the session that masks it.
type openTable struct {
	session *redact.Session
	call    *redact.ToolCall
	file    table.File
}

// with opens the table and the session. A nil call stands for one to the tool that reads such a file.
func (f *tableFlags) with(
	c *common, cmd *cobra.Command, mode openMode, call *redact.ToolCall, args []string,
	use func(context.Context, openTable) error,
) error {
	path := fileName(args)
	tool := "csv_read"
	if sheet.IsBook(path) {
		tool = "xlsx_read"
	}
	switch {
	case path == "" || path == "-":
		return clikit.Usagef("a table needs a FILE, since rules know it by its name")
	case f.sheet != "" && !sheet.IsBook(path):
		return clikit.Usagef("--sheet is for a workbook")
	case call != nil && call.Tool != tool:
		return clikit.Usagef("the file is read as the result of %s, so leave --tool out", tool)
	}
	if call == nil {
		call = &redact.ToolCall{Tool: tool, Agent: c.AgentID(), Scopes: c.Scopes}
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
	if err != nil {
		return err
	}
	target, err := filepath.EvalSymlinks(path)
	if err != nil {
		return err
	}
	return c.withSession(cmd, mode, func(ctx context.Context, s openSession) error {
		settings, err := sources.Files(s.snapshot)
		if err != nil {
			return err
		}
		file := table.File{
			Data:      io.NewSectionReader(source, 0, size),
			Names:     slices.Compact([]string{filepath.Base(path), filepath.Base(target)}),
			Sheet:     f.sheet,
			Delimiter: f.delimiter,
			Encoding:  cmp.Or(f.encoding, settings.Encoding),
			NoHeader:  f.noHeader,
		}
		if err := use(ctx, openTable{session: s.Session, call: call, file: file}); err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		return nil
	})
}
