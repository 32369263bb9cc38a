package document

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"regexp"
	"strings"

	"github.com/redactkit/redactkit/internal/tabular/htmltable"
	"github.com/redactkit/redactkit/internal/tabular/sheet"
	"github.com/redactkit/redactkit/internal/tabular/table"
	"github.com/redactkit/redactkit/internal/token"
	"github.com/redactkit/redactkit/registry"
)

// An Editor says what changes in a copy. It has either Masking or Restore.
type Editor struct {
	Masking registry.FileMasking
	// Restore returns an edit for each of a text's tokens that has a value.
	Restore func(text string) ([]registry.Edit, error)
	// Cells returns the cells that change in one of a workbook's sheets.
	Cells func(f table.File, sheets []sheet.Sheet, i int) (Changes, error)
	// Other copies a file that is text, a CSV, JSON or Parquet.
	Other func(f table.File) (Copy, error)
	// Name returns the name of a file's copy.
	Name func(name string) (string, error)
	// LeaveOut is told of each part that the copy lacks. What may hold original values.
	LeaveOut func(what string, why error)
	// KeepImages leaves images in a masked copy, although they cannot be inspected.
	KeepImages bool
}

// Changes has a sheet's changed cells by their places.
type Changes map[Place]Change

// A Place is a cell's row, from 1, and its column, from 0.
type Place struct{ Row, Column int }

// A Change is a cell before and after.
type Change struct{ From, To sheet.Cell }

// A Copy is a file with its values masked or restored.
type Copy struct {
	Data []byte
	// Suffix is to be added to its name if it is in another format, such as ".txt" for a PDF.
	Suffix string
}

// Rewrite returns a copy of a file of any format. A value is masked if the session knows it by then, so to mask it
// before the place that gives it away, rewrite the file twice.
func Rewrite(ctx context.Context, f table.File, editor *Editor) (Copy, error) {
	r := &reader{ctx: ctx, masking: editor.Masking, editor: editor, file: f, expanded: new(int64), pages: &pager{}}
	r.maskedCells = map[string]string{}
	return r.rewrite()
}

func (r *reader) rewrite() (Copy, error) {
	r.text = &text{}
	name := r.file.Names[0]
	format := FormatOf(r.file)
	isWebPage := sheet.IsBook(name) && htmltable.Is(r.file.Data)
	isOpaque := format == Image || format == Binary || format == PDF
	switch {
	case r.depth > maxDepth:
		return Copy{}, errDeep
	case r.isRestoring() && isOpaque:
		return r.copyOpaque(format)
	case format == Image && r.editor.KeepImages:
		return Copy{Data: r.bytes()}, r.err
	case format == PDF:
		return r.rewritePDF()
	case table.IsGzip(name):
		return r.rewriteGzip()
	case isWebPage:
		return r.finish(r.readHTMLFile())
	case sheet.IsBook(name):
		return r.rewriteBook()
	case format == Plain || format == Table:
		return r.editor.Other(r.file)
	}
	return r.finish(r.read())
}

// finish edits the text that has been read, and writes the copy.
func (r *reader) finish(write writer) (Copy, error) {
	if r.err != nil {
		return Copy{}, r.err
	}
	edits, err := r.editsOf(r.text)
	if err != nil {
		return Copy{}, err
	}
	r.carryBack(edits)
	data, err := write()
	r.fail(err)
	return Copy{Data: data}, r.err
}

func (r *reader) editsOf(t *text) ([]registry.Edit, error) {
	if r.isRestoring() {
		return r.editor.Restore(string(t.buf))
	}
	return (&masker{ctx: r.ctx, masking: r.masking, text: t}).mask(false)
}

// edit returns a short text as it is masked or restored, for a place that cannot wait for the rest.
func (r *reader) edit(s string) string {
	if masked, ok := r.maskedCells[s]; ok {
		return masked
	}
	if s == "" || r.err != nil {
		return s
	}
	t := &text{}
	t.writePiece(piece{text: s, role: fileName}, false)
	edits, err := r.editsOf(t)
	r.fail(err)
	return string(apply(t.buf, edits))
}

// rewriteAttached returns the copy of a file inside this one. If there can be none, it says so to the editor.
func (r *reader) rewriteAttached(name string, data []byte, encoding string) (_ Copy, ok bool) {
	if !r.spend(len(data)) {
		return Copy{}, false
	}
	inner := r.inner(name, data, encoding)
	copied, err := inner.rewrite()
	switch {
	case err == nil:
		return copied, true
	case r.isFatal(err):
		r.fail(err)
	case r.isRestoring(): // it has lost nothing by staying as it is
		r.editor.LeaveOut("the values in "+name, err)
		return Copy{Data: data}, true
	default:
		r.editor.LeaveOut(name, err)
	}
	return Copy{}, false
}

func hasToken(text string) bool {
	for range token.All(text) {
		return true
	}
	return false
}

// copyOpaque returns a file that cannot be changed as it is, and says so if it has tokens.
func (r *reader) copyOpaque(format Format) (Copy, error) {
	if r.file.Data.Size() > maxExpanded {
		return Copy{}, errExpands
	}
	data := r.bytes()
	text := ""
	switch format {
	case Binary:
		text = strings.ReplaceAll(string(data), "\x00", "") // old Office files have UTF-16
	case PDF:
		if read, err := Read(r.ctx, r.file, Query{}, nil); err == nil {
			text = read.Text
		}
	}
	if hasToken(text) {
		r.editor.LeaveOut("the values of its tokens", errors.New("this format cannot be changed; ask for docx or text"))
	}
	return Copy{Data: data}, r.err
}

func (r *reader) rewritePDF() (Copy, error) {
	inner := *r
	inner.editor = nil
	inner.depth = 0
	inner.pages, _ = newPager(Query{}) // the empty query is valid
	inner.pages.onWithheld = r.editor.LeaveOut
	inner.read()
	if inner.err != nil {
		return Copy{}, inner.err
	}
	edits, err := (&masker{ctx: r.ctx, masking: r.masking, text: inner.text}).mask(true)
	return Copy{Data: apply(inner.buf, edits), Suffix: ".txt"}, err
}

func (r *reader) rewriteGzip() (Copy, error) {
	file, err := table.Gunzip(r.file)
	if err != nil {
		return Copy{}, err
	}
	if !r.spend(int(file.Data.Size())) {
		return Copy{}, r.err
	}
	r.file = file
	r.depth++
	inner, err := r.rewrite()
	if err != nil || inner.Suffix != "" {
		return inner, err
	}
	var out bytes.Buffer
	w := gzip.NewWriter(&out)
	_, err = w.Write(inner.Data)
	err = errors.Join(err, w.Close())
	return Copy{Data: out.Bytes()}, err
}

var (
	errLink = errors.New("opening it would send the value to another host, or run it")
	// localLink matches a link that goes to no web server, alone or as a Word field.
	localLink = regexp.MustCompile(`(?i)^\s*(?:HYPERLINK\s+"?)?(?:mailto:|tel:|#)`)
)

// link adds a link's target, or other text that a program will act on. Its tokens are restored only if that is safe,
// since an LLM may have written it.
func (r *reader) link(label string, target line) {
	s := target.String()
	if r.isRestoring() && !localLink.MatchString(s) {
		if hasToken(s) {
			r.editor.LeaveOut("the value in a link, a field or a script", errLink)
		}
		return
	}
	r.paragraph(label, target)
}

// urlPiece returns a URL as a piece. What replaces a part of it is escaped as a URL needs.
func urlPiece(url string, set func(string)) piece {
	escaper := strings.NewReplacer("<", "%3C", ">", "%3E", " ", "%20", `"`, "%22")
	return piece{text: url, set: func(s string) { set(escaper.Replace(s)) }}
}

// property adds an entry of a document's properties.
func (r *reader) property(name string, value piece) {
	switch strings.ToLower(name) {
	case "author", "creator", "initial-creator", "lastmodifiedby", "manager", "printed-by":
		value.role = person
		r.paragraph(name+": ", line{value})
	default:
		r.field(name, line{value})
	}
}

// comment starts a comment.
func (r *reader) comment(author piece) {
	author.role = person
	if author.text == "" {
		author = piece{text: "someone"}
	}
	r.paragraph("Comment by ", line{author})
}
