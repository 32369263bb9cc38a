package filecopy

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"github.com/redactkit/redactkit/cmd/internal/tablemask"
	"github.com/redactkit/redactkit/internal/document"
	"github.com/redactkit/redactkit/internal/tabular/records"
	"github.com/redactkit/redactkit/internal/tabular/sheet"
	"github.com/redactkit/redactkit/internal/tabular/table"
	"github.com/redactkit/redactkit/internal/token"
	"github.com/redactkit/redactkit/redact"
	"github.com/redactkit/redactkit/registry"
)

// maxTextBytes bounds a plain text, as it does redact's standard input.
const maxTextBytes = 256 << 20

var errLongText = fmt.Errorf("the file is larger than %d MiB; split it", maxTextBytes>>20)

// A copier is a job under way. It serves package document as its editor.
type copier struct {
	*Job
	ctx     context.Context
	masking registry.FileMasking // nil when restoring
	editor  *document.Editor
	// isLearning is set while values are only stored, so that no copy need be made.
	isLearning bool
	// learnt has the tokens of each CSV, by the path of the current file and the name of the CSV, which may be inside it.
	learnt   map[[2]string]*tablemask.Tokens
	current  string
	leftOut  []leftOut // of the current file
	report   Report
	progress progress
}

// leftOut is a part of a file, or with no name all of it, that its copy lacks.
type leftOut struct {
	what string
	why  error
}

func (j *Job) newCopier(ctx context.Context) (*copier, error) {
	c := &copier{Job: j, ctx: ctx, learnt: map[[2]string]*tablemask.Tokens{}}
	c.editor = &document.Editor{
		Name:       c.copyName,
		LeaveOut:   func(what string, why error) { c.leftOut = append(c.leftOut, leftOut{what, why}) },
		KeepImages: j.KeepImages,
	}
	if j.To != nil {
		c.editor.Restore = c.restoreEdits
		c.editor.Cells = c.restoreCells
		c.editor.Other = func(f table.File) (document.Copy, error) { return c.copyOther(f, c.restoreText) }
		return c, nil
	}
	masking, err := j.Session.Masking(c.callOf("file_read"))
	if err != nil {
		return nil, err
	}
	c.masking, err = table.ForFiles(masking)
	c.editor.Masking = c.masking
	c.editor.Cells = c.maskCells
	c.editor.Other = func(f table.File) (document.Copy, error) { return c.copyOther(f, c.maskText) }
	return c, err
}

func (c *copier) callOf(tool string) *redact.ToolCall {
	return &redact.ToolCall{Tool: tool, Agent: c.Call.Agent, Scopes: c.Call.Scopes}
}

// copyOther copies Parquet, or a text in the encoding that it has.
func (c *copier) copyOther(f table.File, edit func(table.File) (string, error)) (document.Copy, error) {
	if table.IsParquet(f.Names[0]) {
		return c.copyParquet(f)
	}
	if f.Data.Size() > maxTextBytes {
		return document.Copy{}, errLongText
	}
	encoding, err := sheet.EncodingOf(f.Data, f.Encoding)
	if err != nil {
		return document.Copy{}, err
	}
	text, err := edit(f)
	if err != nil || c.isLearning {
		return document.Copy{}, err
	}
	return document.Copy{Data: encoding.EncodeLike(f.Data, text)}, nil
}

func (c *copier) copyParquet(f table.File) (document.Copy, error) {
	sheets, err := table.Sheets(f)
	if err != nil {
		return document.Copy{}, err
	}
	changes, err := c.editor.Cells(f, sheets, 0)
	if err != nil || c.isLearning {
		return document.Copy{}, err
	}
	columns := map[int]bool{}
	for place := range changes {
		columns[place.Column] = true
	}
	data, hadBinary, err := records.RewriteParquet(f.Data, columns, func(row, column int) (sheet.Cell, bool) {
		change, ok := changes[document.Place{Row: row, Column: column}]
		return change.To, ok
	})
	if hadBinary {
		c.editor.LeaveOut("binary values", errors.New("they cannot be inspected"))
	}
	return document.Copy{Data: data}, err
}

func (c *copier) copyNames(names []string) ([]string, error) {
	copied := make([]string, len(names))
	for i, name := range names {
		var err error
		if copied[i], err = c.copyName(name); err != nil {
			return nil, err
		}
	}
	return copied, nil
}

// unsafeInName has what some system does not allow in a file's name.
var unsafeInName = strings.NewReplacer(
	"/", "_", `\`, "_", ":", "_", "*", "_", "?", "_", `"`, "_", "<", "_", ">", "_", "|", "_",
	"\x00", "_", "\n", " ", "\r", " ", "\t", " ",
)

// copyName masks or restores the name of a file. Its tokens are compact, since Windows allows no < : or > there.
func (c *copier) copyName(name string) (string, error) {
	if c.To != nil {
		edits, err := c.restoreEdits(name)
		for i := range edits {
			edits[i].Text = unsafeInName.Replace(edits[i].Text)
		}
		restored := document.Apply(name, edits)
		if strings.Trim(restored, ".") == "" {
			return name, err
		}
		return restored, err
	}
	masked, err := document.MaskNames(c.ctx, []string{name}, c.masking)
	if err != nil || masked[0] == name {
		return name, err
	}
	var edits []registry.Edit
	for start, m := range token.Exact(masked[0]) {
		edits = append(edits, registry.Edit{Start: start, End: start + m.Len, Text: m.Spell(token.Compact)})
	}
	return unsafeInName.Replace(document.Apply(masked[0], edits)), nil
}
