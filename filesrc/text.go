package filesrc

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/redactkit/redactkit/filesrc/internal/fence"
	"github.com/redactkit/redactkit/internal/document"
	"github.com/redactkit/redactkit/internal/tabular/sheet"
	"github.com/redactkit/redactkit/internal/tabular/table"
	"github.com/redactkit/redactkit/registry"
)

const (
	maxTextBytes = 512 << 10
	// lookAhead is read past a cut, to see whether it would split a value.
	lookAhead = 32 << 10
)

// A TextQuery is the arguments of file_read.
type TextQuery struct {
	Path string `json:"path"`
	// MaxBytes is 512 KiB by default, and at most.
	MaxBytes int `json:"max_bytes"`
	// Encoding replaces [Fence.Encoding].
	Encoding string `json:"encoding"`
	// Pages is one page of a document or a range, such as "3", "2-5" or "4-". By default reading starts at the first.
	Pages string `json:"pages"`
}

// A Text is the result of file_read.
type Text struct {
	Path string `json:"path"`
	// Table is the file's base name.
	Table string `json:"table"`
	// Text is Markdown for a document.
	Text string `json:"text"`
	// Truncated is set if the file, or the range of pages, goes on. The text never ends inside a value
	// that would be masked, so it may be shorter than was asked.
	Truncated bool `json:"truncated"`
	// Pages is the range of a document that Text has, and PageCount counts all its pages.
	Pages     string `json:"pages,omitempty"`
	PageCount int    `json:"page_count,omitzero"`
	// Note tells the agent what could not be inspected, and how to read on.
	Note string `json:"note,omitempty"`
}

// ReadText reads the start of a text file, or some pages of a document: mail, PDF, Word, PowerPoint, OpenDocument,
// HTML or a ZIP of those. It refuses a CSV and a workbook, which are for [Fence.ReadTable]. A document's text may
// already have tokens, for values that only its layout gives away.
//
// Masking is nil if the result will not be redacted, and otherwise must be a [registry.FileMasking].
func (f Fence) ReadText(ctx context.Context, q TextQuery, masking registry.Masking) (*Text, error) {
	if q.MaxBytes < 0 {
		return nil, errors.New("max_bytes cannot be negative")
	}
	files, err := table.ForFiles(masking)
	if err != nil {
		return nil, err
	}
	file, closer, err := fence.Fence(f).Open(ctx, q.Path, masking)
	if err != nil {
		return nil, err
	}
	defer func() { _ = closer.Close() }() // it was only read
	file.Encoding = cmp.Or(q.Encoding, file.Encoding)
	q.MaxBytes = min(cmp.Or(q.MaxBytes, maxTextBytes), maxTextBytes)
	isDocument, err := classify(ctx, file, files)
	switch {
	case err != nil:
		return nil, err
	case isDocument:
		return readDocument(ctx, file, q, files)
	case q.Pages != "" && q.Pages != "1":
		return nil, errors.New("a plain text has no pages")
	}
	return readPlain(ctx, file, q, files)
}

var errTable = errors.New("file_read does not read tables, since column rules would not fire; use csv_read")

// classify reports whether a file is for package document, and refuses one that is for another tool or for none.
func classify(ctx context.Context, file table.File, masking registry.FileMasking) (isDocument bool, _ error) {
	switch format := document.FormatOf(file); {
	case slices.ContainsFunc(file.Names, sheet.IsBook):
		return false, errors.New("file_read does not read workbooks, since column rules would not fire; use xlsx_read")
	case slices.ContainsFunc(file.Names, sheet.IsCSV):
		return false, errTable
	case format == document.Binary || format == document.Image:
		return false, fmt.Errorf("the file is withheld: %w", document.Refusal(file.Names[0]))
	case format != document.Plain:
		return true, nil
	}
	isRuled, err := table.IsRuled(ctx, file, masking)
	if isRuled && !table.IsJSON(file.Names[0]) {
		return false, errTable
	}
	return isRuled, err
}

func readDocument(ctx context.Context, file table.File, q TextQuery, masking registry.FileMasking) (*Text, error) {
	read, err := document.Read(ctx, file, document.Query{Pages: q.Pages, MaxBytes: q.MaxBytes}, masking)
	if err != nil {
		return nil, err
	}
	result := &Text{
		Path:      q.Path,
		Table:     file.Names[0],
		Text:      read.Text,
		Truncated: read.Truncated,
		Pages:     strconv.Itoa(read.First),
		PageCount: read.Count,
	}
	if read.Last > read.First {
		result.Pages += "-" + strconv.Itoa(read.Last)
	}
	var notes []string
	if withheld := document.WithheldIn(read.Text); len(withheld) > 0 {
		const listed = 10
		notes = append(notes, fmt.Sprintf("%d part(s) are withheld, as the text says: %s.",
			len(withheld), strings.Join(withheld[:min(len(withheld), listed)], "; ")))
	}
	if read.Cut {
		notes = append(notes, fmt.Sprintf("Page %d is longer than max_bytes, and its end is left out.", read.Last))
	}
	if read.Truncated && read.Last < read.Count {
		notes = append(notes, fmt.Sprintf(`Read on with pages "%d-".`, read.Last+1))
	}
	result.Note = strings.Join(notes, " ")
	return result, nil
}

func readPlain(ctx context.Context, file table.File, q TextQuery, masking registry.FileMasking) (*Text, error) {
	encoding, err := sheet.EncodingOf(file.Data, file.Encoding)
	if err != nil {
		return nil, err
	}
	data, err := io.ReadAll(io.LimitReader(encoding.Reader(file.Data), int64(q.MaxBytes+lookAhead)+1))
	if err != nil {
		return nil, err
	}
	text := string(data)
	text = text[:wholeRunes(text, q.MaxBytes+lookAhead)]
	if err := encoding.Check(text); err != nil {
		return nil, err
	}
	end := wholeRunes(text, q.MaxBytes)
	if end < len(text) && masking != nil { // no rule would match half a value
		end, err = masking.Cut(ctx, text, end)
		if err != nil {
			return nil, err
		}
	}
	return &Text{Path: q.Path, Table: file.Names[0], Text: text[:end], Truncated: end < len(text)}, nil
}

// wholeRunes returns the nearest end of a character at or before an offset.
func wholeRunes(text string, at int) int {
	if at >= len(text) {
		return len(text)
	}
	for least := max(at-utf8.UTFMax, 0); at > least && !utf8.RuneStart(text[at]); {
		at--
	}
	return at
}
