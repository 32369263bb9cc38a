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
	"github.com/redactkit/redactkit/cmd/internal/filecopy"
	"github.com/redactkit/redactkit/cmd/internal/sources"
	"github.com/redactkit/redactkit/internal/document"
	"github.com/redactkit/redactkit/internal/tabular/sheet"
	"github.com/redactkit/redactkit/internal/tabular/table"
	"github.com/redactkit/redactkit/redact"
)

// fileFlags say how to read a table or a document.
type fileFlags struct {
	sheet, delimiter, encoding, pages string
	noHeader                          bool
}

func (f *fileFlags) register(cmd *cobra.Command) {
	flags := cmd.Flags()
	flags.StringVar(&f.sheet, "sheet", "", "the `NAME` of a workbook's sheet (default the first visible one)")
	flags.StringVar(&f.delimiter, "delimiter", "", "a CSV's delimiter `CHAR`: , ; | or tab (default detected)")
	flags.BoolVar(&f.noHeader, "no-header", false,
		"the table has no header; rules know its columns as c1, c2 and so on")
	flags.StringVar(&f.pages, "pages", "", "a `RANGE` of a document's pages, slides or messages: 3, 2-5 or 4-")
	f.registerEncoding(cmd)
}

func (f *fileFlags) registerEncoding(cmd *cobra.Command) {
	cmd.Flags().StringVar(&f.encoding, "encoding", "",
		"a text file's encoding `NAME`, such as shift_jis or big5 (default [files] encoding, or UTF-8)")
}

// how returns a file that has the flags' settings, and no content yet.
func (f *fileFlags) how(s openSession) (table.File, error) {
	settings, err := sources.Files(s.snapshot)
	encoding := cmp.Or(f.encoding, settings.Encoding)
	return table.File{Sheet: f.sheet, Delimiter: f.delimiter, Encoding: encoding, NoHeader: f.noHeader}, err
}

func fileName(args []string) string {
	if len(args) == 0 {
		return ""
	}
	return args[0]
}

// isFile reports whether the input is read by its name and format. Otherwise it is a stream of text: standard input,
// a pipe, or a file that is said to be a tool's result.
func (f *fileFlags) isFile(call *redact.ToolCall, args []string) bool {
	name := fileName(args)
	if *f != (fileFlags{}) || sheet.IsBook(name) || sheet.IsCSV(name) && (call == nil || call.Tool == "csv_read") {
		return true
	}
	info, err := os.Stat(name)
	if name == "-" || err != nil || !info.Mode().IsRegular() && !info.IsDir() {
		return false
	}
	return call == nil || document.Named(name) == document.Mail || document.Named(name) == document.Mailbox
}

// toolOf returns the tool that would read a file.
func toolOf(path string) string {
	switch {
	case sheet.IsBook(path):
		return "xlsx_read"
	case document.Named(path).IsDocument():
		return "file_read"
	}
	return "csv_read"
}

// with opens the file and the session. A nil call stands for one to the tool that reads such a file.
func (f *fileFlags) with(
	c *common, cmd *cobra.Command, mode openMode, call *redact.ToolCall, args []string,
	use func(context.Context, *filecopy.Printing) error,
) error {
	path := fileName(args)
	tool := toolOf(path)
	switch {
	case path == "" || path == "-":
		return clikit.Usagef("a table or a document needs a FILE, since its name says how it is read")
	case f.sheet != "" && (sheet.IsCSV(path) || !table.MayBeTable(path)):
		return clikit.Usagef("--sheet is for a workbook")
	case call != nil && call.Tool != tool:
		return clikit.Usagef("the file is read as the result of %s, so leave --tool out", tool)
	}
	if call == nil {
		call = c.callOf(tool)
	}
	source, names, err := openRegular(path)
	if err != nil {
		return err
	}
	defer func() { _ = source.Close() }() // it was only read
	size, err := source.Seek(0, io.SeekEnd)
	if err != nil {
		return err
	}
	return c.withSession(cmd, mode, func(ctx context.Context, s openSession) error {
		file, err := f.how(s)
		if err != nil {
			return err
		}
		file.Data = io.NewSectionReader(source, 0, size)
		file.Names = names
		printing := &filecopy.Printing{Session: s.Session, Call: call, File: file, Pages: f.pages, Warn: warner(cmd)}
		if err := use(ctx, printing); err != nil {
			return fmt.Errorf("%s: %w", path, err)
		}
		return nil
	})
}

func (c *common) callOf(tool string) *redact.ToolCall {
	return &redact.ToolCall{Tool: tool, Agent: c.AgentID(), Scopes: c.Scopes}
}

func warner(cmd *cobra.Command) func(string) { return func(note string) { clikit.Warn(cmd, note) } }

// openRegular also returns the file's name, and its target's if it is a link.
func openRegular(path string) (*os.File, []string, error) {
	info, err := os.Stat(path)
	switch {
	case err != nil:
		return nil, nil, err
	case info.IsDir():
		return nil, nil, fmt.Errorf("%s is a folder, not a regular file; copy it with --out DIR", path)
	case !info.Mode().IsRegular():
		return nil, nil, fmt.Errorf("%s is a pipe or a device, not a regular file", path)
	}
	target, err := filepath.EvalSymlinks(path)
	if err != nil {
		return nil, nil, err
	}
	source, err := os.Open(path)
	return source, slices.Compact([]string{filepath.Base(path), filepath.Base(target)}), err
}
