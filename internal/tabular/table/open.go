package table

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/redactkit/redactkit/internal/names"
	"github.com/redactkit/redactkit/internal/tabular/sheet"
	"github.com/redactkit/redactkit/registry"
)

// A File is one that is open, with the way to read it.
type File struct {
	Data *io.SectionReader
	// Names are its base name, and then its target's if it is a link. The rules of all apply.
	Names []string
	// Delimiter and Encoding are for a CSV, and Sheet is for a workbook.
	Delimiter, Encoding, Sheet string
	NoHeader                   bool
}

// Open finds the header of a workbook's sheet, or else of a CSV. Masking may be nil.
func Open(ctx context.Context, f File, masking registry.Masking) (*Table, error) {
	t := &Table{Name: f.Names[0], Delimiter: ',', rules: newRules(ctx, masking, f.Names)}
	open := t.openCSV
	if sheet.IsBook(t.Name) {
		open = t.openBook
	}
	h, err := open(f)
	if err == nil {
		headed := !f.NoHeader && !t.isPositional(h)
		if err = t.check(h, headed); err == nil {
			err = t.start(h, headed)
		}
	}
	if err = cmp.Or(t.err, err); err != nil {
		return nil, err
	}
	return t, nil
}

// IsRuled reports whether column rules cover a text file, so that it must be read as a table.
func IsRuled(ctx context.Context, f File, masking registry.Masking) (bool, error) {
	t := &Table{Name: f.Names[0], rules: newRules(ctx, masking, f.Names)}
	if named := t.exact || t.whole && !t.ask(noName, noName); named || !t.whole && len(t.ruled) == 0 {
		return named, t.err
	}
	// The rule is for many files, which need not all be tables.
	h, err := t.readCSV(f)
	return err == nil && h.regular() > 1 && (h.ruled > 0 || h.regular() == len(h.filled) && (t.whole || t.isPositional(h))), cmp.Or(t.err, err)
}

// notFound is for a file whose header is missing, renamed or misread.
func (r *rules) notFound() error {
	columns := slices.Concat(slices.Collect(maps.Values(r.ruled))...)
	slices.Sort(columns)
	return fmt.Errorf("rules mask columns of this file (%s), but its first %d rows have no header that names one; check the header, the encoding and the rule",
		strings.Join(slices.Compact(columns), ", "), headRows)
}

func (t *Table) openCSV(f File) (*head, error) {
	if f.Data.Size() > sheet.MaxCSVBytes {
		return nil, fmt.Errorf("the file is larger than %d MiB; split it", sheet.MaxCSVBytes>>20)
	}
	h, err := t.readCSV(f)
	switch {
	case err != nil || h.err != nil:
		return nil, cmp.Or(err, h.err)
	case h.header >= 0 && t.exact && !t.whole && h.ruled == 0 && !t.isPositional(h):
		return nil, t.notFound()
	case !sheet.IsCSV(t.Name) && h.ruled == 0 && !t.whole && h.regular() < max(len(h.filled), 2):
		// Cutting a text into cells would hide what spans them from the patterns.
		return nil, errors.New("the file is not a table with the same columns in every row; use file_read")
	}
	return h, nil
}

// readCSV tries each delimiter, and refuses a delimiter or an encoding that
// would hide a masked column. An error in the rows is left in the head.
func (t *Table) readCSV(f File) (*head, error) {
	encoding, err := sheet.ParseEncoding(f.Encoding)
	if err != nil {
		return &head{}, fmt.Errorf("the encoding %w", err)
	}
	if encoding, err = encoding.For(f.Data); err != nil {
		return &head{}, err
	}
	asked := f.Delimiter
	if asked == `\t` || strings.EqualFold(asked, "tab") {
		asked = "\t"
	}
	if len(asked) > 1 || !strings.Contains(sheet.Delimiters, asked) {
		return &head{}, errors.New("the delimiter is one of , ; | and tab")
	}
	read := func(e sheet.Encoding, delimiter byte) *head {
		return t.readHead(sheet.CSV(e.Reader(f.Data), e, delimiter))
	}
	best := t.bestDelimiter(func(delimiter byte) *head { return read(encoding, delimiter) })
	if asked != "" && asked[0] != t.Delimiter {
		if t.whole || t.matters(best) || t.isPositional(best) {
			return best, fmt.Errorf("the file has masked columns when it is split at %q, so no other delimiter is taken", t.Delimiter)
		}
		best, t.Delimiter = read(encoding, asked[0]), asked[0]
	}
	for _, other := range sheet.Legacy() {
		if encoding.Name == "" || other == encoding {
			continue
		}
		if rival := read(other, t.Delimiter); rival.ruled > best.ruled || rival.known > best.known {
			return best, fmt.Errorf("the header has masked columns when it is read as %s, so the encoding is not %s", other.Name, encoding.Name)
		}
	}
	return best, nil
}

func (t *Table) bestDelimiter(read func(delimiter byte) *head) (best *head) {
	order := sheet.Delimiters
	if sheet.Extension(t.Name) == ".tsv" {
		order = "\t,;|"
	}
	var bestScore []int
	for _, delimiter := range []byte(order) {
		h := read(delimiter)
		// A cue is found inside a longer name too, so a header that is not split proves nothing.
		score := []int{h.ruled, min(h.regular(), 1) * h.known, h.regular(), 0}
		if h.header >= 0 {
			score[3] = len(h.row(h.header).Cells)
		}
		if len(h.rows) > 0 && sheet.Declared(h.rows[0].Raw) == delimiter {
			score[1] = MaxColumns
		}
		if slices.Compare(score, bestScore) > 0 {
			best, bestScore, t.Delimiter = h, score, delimiter
		}
	}
	return best
}

func (t *Table) openBook(f File) (*head, error) {
	sheets, err := sheet.Book(f.Data)
	if err != nil {
		return nil, err
	}
	for _, s := range sheets {
		t.Sheets = append(t.Sheets, s.Name)
	}
	chosen := max(slices.IndexFunc(sheets, func(s sheet.Sheet) bool { return !s.Hidden }), 0)
	if f.Sheet != "" {
		if chosen = slices.Index(t.Sheets, f.Sheet); chosen < 0 {
			chosen = slices.IndexFunc(t.Sheets, func(name string) bool { return names.Fold(name) == names.Fold(f.Sheet) })
		}
		if chosen < 0 {
			return nil, fmt.Errorf("there is no such sheet; the sheets are %s", strings.Join(t.Sheets, ", "))
		}
	}
	t.Sheet = t.Sheets[chosen]
	t.OneOfSeveral = f.Sheet == "" && slices.ContainsFunc(sheets[chosen+1:], func(s sheet.Sheet) bool { return !s.Hidden })
	read := func(s sheet.Sheet) *head {
		rows, err := s.Rows()
		if err != nil {
			return &head{header: -1, err: err}
		}
		return t.readHead(rows)
	}
	h := read(sheets[chosen])
	if h.err != nil || h.header < 0 || h.ruled > 0 || len(t.ruled) == 0 || t.whole || t.isPositional(h) {
		return h, h.err
	}
	// A rule covers every sheet, and need not have a column in each.
	for _, s := range sheets {
		if other := read(s); other.ruled == 0 && !t.isPositional(other) {
			if err := cmp.Or(other.err, t.ctx.Err()); err != nil {
				return nil, err
			}
		} else if other.width() == h.width() && !isLabels(h.row(h.header)) {
			return nil, fmt.Errorf("the sheet has no header and may continue %s, which has masked columns; give it that header", s.Name)
		} else {
			return h, nil
		}
	}
	if t.exact {
		return nil, t.notFound()
	}
	return h, nil
}
