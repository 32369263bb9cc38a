package table

import (
	"bytes"
	"compress/gzip"
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"slices"
	"strings"

	"github.com/redactkit/redactkit/internal/tabular/htmltable"
	"github.com/redactkit/redactkit/internal/tabular/records"
	"github.com/redactkit/redactkit/internal/tabular/sheet"
	"github.com/redactkit/redactkit/registry"
)

// A File is one that is open, with the way to read it.
type File struct {
	Data *io.SectionReader
	// Names are its base name, and then its target's if it is a link. The rules of all apply.
	Names []string
	// Delimiter is for a CSV, Encoding for any text, and Sheet for a file that has several tables.
	Delimiter, Encoding, Sheet string
	NoHeader                   bool
	// FillMerged repeats a merged cell in each of its rows.
	FillMerged bool
	// Forms also takes a cell for the label of the one to its right, as in "Name: | Mira".
	Forms bool
}

// Section returns bytes as the Data of a [File].
func Section(data []byte) *io.SectionReader {
	return io.NewSectionReader(bytes.NewReader(data), 0, int64(len(data)))
}

// IsJSON reports whether a file is named as JSON or JSON Lines.
func IsJSON(name string) bool {
	return slices.Contains([]string{".json", ".jsonl", ".ndjson"}, sheet.Extension(name))
}

// IsParquet reports whether a file is named as Parquet.
func IsParquet(name string) bool { return sheet.Extension(name) == ".parquet" }

// IsHTML reports whether a file is named as a web page.
func IsHTML(name string) bool {
	return slices.Contains([]string{".html", ".htm", ".xhtml"}, sheet.Extension(name))
}

// IsGzip reports whether a file is named as compressed.
func IsGzip(name string) bool { return sheet.Extension(name) == ".gz" }

// InsideGzip returns the name of the file that a .gz holds, and any other name as it is.
func InsideGzip(name string) string {
	if !IsGzip(name) {
		return name
	}
	return name[:strings.LastIndexByte(strings.TrimRight(name, ". "), '.')]
}

// MayBeTable reports whether [Open] takes files of that name.
func MayBeTable(name string) bool {
	name = InsideGzip(name)
	return sheet.IsCSV(name) || sheet.IsBook(name) || IsJSON(name) || IsParquet(name) || IsHTML(name) ||
		slices.Contains([]string{".txt", ".tab", ".dat"}, sheet.Extension(name))
}

// Gunzip returns the file that a .gz holds, and any other file as it is. The rules on both names apply.
func Gunzip(f File) (File, error) {
	if !IsGzip(f.Names[0]) {
		return f, nil
	}
	errDamaged := errors.New("the file is damaged, or is not gzip")
	source, err := gzip.NewReader(io.NewSectionReader(f.Data, 0, f.Data.Size()))
	if err != nil {
		return f, errDamaged
	}
	data, err := io.ReadAll(io.LimitReader(source, sheet.MaxCSVBytes+1))
	if err != nil {
		return f, errDamaged
	}
	if len(data) > sheet.MaxCSVBytes {
		return f, fmt.Errorf("the file expands past %d MiB; split it", sheet.MaxCSVBytes>>20)
	}
	var inner []string
	for _, name := range f.Names {
		inner = append(inner, InsideGzip(name))
	}
	f.Names = union(inner, f.Names)
	f.Data = Section(data)
	return f, nil
}

// Open finds the header of a file's table. Masking is nil if nothing is masked.
func Open(ctx context.Context, f File, masking registry.FileMasking) (*Table, error) {
	name := f.Names[0]
	f, err := Gunzip(f)
	if err != nil {
		return nil, err
	}
	sheets, err := Sheets(f)
	if err != nil {
		return nil, err
	}
	t := newTable(ctx, f, masking)
	t.Name = name
	var h *head
	if sheets == nil && f.Sheet != "" {
		return nil, errors.New("only a workbook has sheets")
	}
	if sheets == nil {
		h, err = t.openCSV(f)
	} else {
		h, err = t.openSheet(sheets, f.Sheet)
	}
	if err != nil {
		return nil, err
	}
	return t, t.start(h)
}

// OpenSheet is [Open] for one of the file's [Sheets].
func OpenSheet(ctx context.Context, f File, sheets []sheet.Sheet, i int, masking registry.FileMasking) (*Table, error) {
	t := newTable(ctx, f, masking)
	h, err := t.readChosen(sheets, i)
	if err != nil {
		return nil, err
	}
	return t, t.start(h)
}

// OfRows is [Open] for a table inside a document, which need not have the columns that rules name for the file.
func OfRows(ctx context.Context, names []string, rows []sheet.Row, masking registry.FileMasking) (*Table, error) {
	t := newTable(ctx, File{Names: names, Forms: true}, masking)
	h := t.readHead(sheet.Content{Rows: sheet.RowsOf(rows)}, false)
	if h.err != nil {
		return nil, h.err
	}
	t.file.NoHeader = t.checkHeader(h, true) != nil
	return t, t.start(h)
}

// Sheets returns the tables of a file that is not compressed, and nil for delimited text.
func Sheets(f File) ([]sheet.Sheet, error) {
	name := f.Names[0]
	if sheet.IsBook(name) {
		sheets, err := sheet.Book(f.Data)
		switch {
		case !errors.Is(err, sheet.ErrNotBook):
			return sheets, err
		case htmltable.Is(f.Data): // many systems export HTML, or text with tabs, as an xls
			return htmltable.Sheets(f.Data, f.Encoding)
		case sheet.Extension(name) == ".xls" && isDelimited(f):
			return nil, nil
		}
		return nil, err
	}
	switch {
	case f.Data.Size() > sheet.MaxCSVBytes:
		return nil, fmt.Errorf("the file is larger than %d MiB; split it", sheet.MaxCSVBytes>>20)
	case IsParquet(name):
		return records.Parquet(f.Data)
	case IsHTML(name):
		return htmltable.Sheets(f.Data, f.Encoding)
	case IsJSON(name):
		text, err := sheet.ReadText(f.Data, f.Encoding)
		if err != nil {
			return nil, err
		}
		return records.JSON(text, sheet.Extension(name) != ".json"), nil
	}
	return nil, nil
}

// IsRuled reports whether column rules cover a text file, so that it must be read as a table.
func IsRuled(ctx context.Context, f File, masking registry.FileMasking) (bool, error) {
	t := newTable(ctx, f, masking)
	if t.Exact || t.AllColumns && !t.AllFiles {
		return true, nil
	}
	if !t.AllColumns && len(t.ruled) == 0 {
		return false, nil
	}
	// The rule is for many files, which need not all be tables.
	if IsJSON(t.Name) {
		sheets, err := Sheets(f)
		return slices.ContainsFunc(sheets, func(s sheet.Sheet) bool {
			h := t.readSheet(s)
			return h.ruled > 0 || h.header == 0 && t.AllColumns
		}), err
	}
	h, err := t.readCSV(f)
	if err != nil {
		return false, err
	}
	isUniform := h.regular() == len(h.filled)
	isRuled := h.regular() > 1 && (h.ruled > 0 || isUniform && (t.AllColumns || t.isPositional(h)))
	return isRuled, t.err
}

// headerNotFound is the refusal of a file whose header is missing, renamed or misread.
func (r *rules) headerNotFound() error {
	columns := slices.Concat(slices.Collect(maps.Values(r.ruled))...)
	slices.Sort(columns)
	return fmt.Errorf("rules mask columns of this file (%s), but its first %d rows have no header that names one; "+
		"check the header, the encoding and the rule", strings.Join(slices.Compact(columns), ", "), headRows)
}
