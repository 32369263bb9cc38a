package sheet

import (
	"archive/zip"
	"errors"
	"fmt"
	"io"
	"strings"
)

const (
	zipMagic      = "PK\x03\x04"
	compoundMagic = "\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1"
)

// A library's own errors may quote the file, so these stand for them.
var (
	errDamaged  = errors.New("the workbook is damaged; open it and save it again")
	errPassword = errors.New("the workbook is password-protected; save a copy without the password")
)

// A Sheet is one tab of a workbook.
type Sheet struct {
	Name string
	// Hidden is also set for a chart, which has no cells to show.
	Hidden bool
	open   func() (Rows, error)
}

// Book returns a workbook's sheets. It goes by the content, since a workbook's
// extension is often another format's.
func Book(file *io.SectionReader) (sheets []Sheet, err error) {
	head := make([]byte, len(compoundMagic))
	_, _ = file.ReadAt(head, 0) // a short file matches neither
	switch {
	case file.Size() > MaxBookBytes:
		return nil, fmt.Errorf("the workbook is larger than %d MiB; save the part you need as CSV", MaxBookBytes>>20)
	case string(head) == compoundMagic:
		sheets, err = readXLS(file)
	case strings.HasPrefix(string(head), zipMagic):
		sheets, err = readArchive(file)
	default:
		return nil, errors.New("the file is not an xlsx, xlsm, xls or ods workbook: it is damaged, or is CSV or HTML under a workbook's name")
	}
	switch {
	case err != nil:
		return nil, err
	case len(sheets) == 0:
		return nil, errDamaged
	case len(sheets) > maxSheets:
		return nil, fmt.Errorf("the workbook has more than %d sheets", maxSheets)
	}
	return sheets, nil
}

// Rows returns the rows that have a value, from the first.
func (s Sheet) Rows() (Rows, error) {
	next, err := s.open()
	var spent budget
	return func() (Row, error) {
		row, err := next()
		if err == nil {
			err = spent.add(row.Cells, 1)
		}
		return row, err
	}, err
}

// A budget counts what a sheet expands to. A shared string costs each time it is used.
type budget struct{ cells, bytes int64 }

func (b *budget) add(cells []Cell, times int) error {
	size := 0
	for _, c := range cells {
		size += len(c.Text)
	}
	b.cells, b.bytes = b.cells+int64(len(cells))*int64(times), b.bytes+int64(size)*int64(times)
	if b.cells > maxCells || b.bytes > maxExpanded {
		return errExpands
	}
	if size > maxRowBytes {
		return fmt.Errorf("a row is longer than %d MiB", maxRowBytes>>20)
	}
	return nil
}

// An archive has a zip's parts by their names in lower case.
type archive map[string]*zip.File

func readArchive(file *io.SectionReader) ([]Sheet, error) {
	z, err := zip.NewReader(file, file.Size())
	if err != nil && !errors.Is(err, zip.ErrInsecurePath) {
		return nil, errDamaged
	}
	parts, size := archive{}, uint64(0)
	for _, f := range z.File {
		// Package zip refuses a part that is longer than it says.
		if size += min(f.UncompressedSize64, maxExpanded+1); size > maxExpanded {
			return nil, errExpands
		}
		if f.Flags&1 != 0 {
			return nil, errPassword
		}
		parts[strings.ToLower(strings.TrimPrefix(strings.ReplaceAll(f.Name, `\`, "/"), "/"))] = f
	}
	if parts["content.xml"] != nil || parts["encrypted-package"] != nil {
		return readODS(parts)
	}
	return readXLSX(parts)
}
