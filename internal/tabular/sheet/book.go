package sheet

import (
	"archive/zip"
	"errors"
	"fmt"
	"io"
	"strings"

	"github.com/redactkit/redactkit/internal/unzip"
)

// CompoundMagic starts an xls, and any Office file that has a password.
const CompoundMagic = "\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"

// maxMerges bounds the merged cells of one sheet.
const maxMerges = 1 << 20

// ErrNotBook is the error of [Book] for a file that is in none of its formats.
var ErrNotBook = errors.New("the file is not an xlsx, xlsm, xls or ods workbook; it may be damaged")

// A Sheet is one tab of a workbook, or one table of another file.
type Sheet struct {
	Name string
	// Hidden is also set for a chart, which has no cells to show.
	Hidden bool
	// Keyed is set if the first row is certainly the header, as in a JSON or Parquet file.
	Keyed bool
	// Part is the name of an xlsx's part that holds the sheet.
	Part string
	// Load is the format's reader. Callers use [Sheet.Read].
	Load func() (Content, error)
}

// Content is a sheet's rows that have a value, from the first, and its layout.
type Content struct {
	Rows          Rows
	Merges        []Merge
	HiddenColumns []int
}

// A Merge is a cell that spans several rows, from First to Last by [Row.Number].
type Merge struct{ Column, First, Last int }

// Book returns a workbook's sheets. It goes by the content, since a workbook's
// extension is often another format's.
func Book(file *io.SectionReader) (sheets []Sheet, err error) {
	head := make([]byte, len(CompoundMagic))
	_, _ = file.ReadAt(head, 0) // a short file matches neither
	switch {
	case file.Size() > MaxBookBytes:
		return nil, fmt.Errorf("the workbook is larger than %d MiB; save the part you need as CSV", MaxBookBytes>>20)
	case string(head) == CompoundMagic:
		sheets, err = readXLS(file)
	case strings.HasPrefix(string(head), unzip.Magic):
		sheets, err = readArchive(file)
	default:
		return nil, ErrNotBook
	}
	switch {
	case err != nil:
		return nil, err
	case len(sheets) == 0:
		return nil, unzip.ErrDamaged
	case len(sheets) > MaxSheets:
		return nil, fmt.Errorf("the workbook has more than %d sheets", MaxSheets)
	}
	return sheets, nil
}

// Read starts a reading of the sheet, which ends with an error if the sheet passes the limits.
func (s Sheet) Read() (Content, error) {
	content, err := s.Load()
	if err != nil {
		return Content{}, err
	}
	next := content.Rows
	var spent budget
	content.Rows = func() (Row, error) {
		row, err := next()
		if err != nil {
			return row, err
		}
		return row, spent.add(row.Cells, 1)
	}
	return content, nil
}

// A budget counts what a sheet expands to. A shared string costs each time it is used.
type budget struct{ cells, bytes int64 }

func (b *budget) add(cells []Cell, times int) error {
	size := 0
	for _, c := range cells {
		size += len(c.Text)
	}
	b.cells += int64(len(cells)) * int64(times)
	b.bytes += int64(size) * int64(times)
	if b.cells > MaxCells || b.bytes > MaxExpanded {
		return ErrExpands
	}
	if size > maxRowBytes {
		return fmt.Errorf("a row is longer than %d MiB", maxRowBytes>>20)
	}
	return nil
}

// An archive has a zip's parts by their [unzip.Key].
type archive map[string]*zip.File

func openArchive(file *io.SectionReader) (archive, error) {
	members, err := unzip.Open(file)
	if err != nil {
		return nil, err
	}
	parts := archive{}
	for _, member := range members {
		parts[unzip.Key(member.Name)] = member
	}
	return parts, nil
}

func readArchive(file *io.SectionReader) ([]Sheet, error) {
	parts, err := openArchive(file)
	if err != nil {
		return nil, err
	}
	if parts["content.xml"] != nil || parts["encrypted-package"] != nil {
		return readODS(parts)
	}
	return readXLSX(parts)
}
