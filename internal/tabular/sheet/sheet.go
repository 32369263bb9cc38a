// Package sheet reads the cells of CSV, xlsx, xls and ods files, a row at a
// time and in bounded memory. No error quotes a cell.
package sheet

import (
	"fmt"
	"path/filepath"
	"slices"
	"strings"
)

// The limits of one file.
const (
	MaxCSVBytes  = 64 << 20
	MaxBookBytes = 32 << 20
	MaxColumns   = 16384
	maxRowBytes  = 4 << 20
	maxExpanded  = 256 << 20 // of a workbook's parts, and of a sheet's text
	maxCells     = 16 << 20  // in a sheet, with the gaps between them
	maxSheets    = 1024
)

var (
	errExpands = fmt.Errorf("the workbook expands past %d MiB or %d million cells; save the part you need as CSV", maxExpanded>>20, maxCells>>20)
	errWide    = fmt.Errorf("a row has more than %d cells", MaxColumns)
)

// A Kind is the JSON type of a cell. Dates and times are strings, in ISO 8601.
type Kind uint8

// A CSV has only strings.
const (
	Empty Kind = iota
	String
	Number
	Bool
)

// A Cell is one value.
type Cell struct {
	// Text is valid UTF-8, and for a Number or a Bool it is JSON.
	Text string
	// Start and End place a CSV's cell, with its quotes, in [Row.Raw].
	Start, End int32
	Kind       Kind
}

// IsBlank reports whether the cell shows nothing.
func (c Cell) IsBlank() bool { return strings.TrimSpace(c.Text) == "" }

// A Row is a CSV's record or a sheet's row. Its Cells must not be changed.
type Row struct {
	// Number is the line or row, from 1.
	Number int
	Cells  []Cell
	// Raw is a CSV's text for the row, with its line end.
	Raw string
}

// Width counts the cells up to the last that is not blank.
func (r Row) Width() int {
	n := len(r.Cells)
	for n > 0 && r.Cells[n-1].IsBlank() {
		n--
	}
	return n
}

// Rows returns the next row on each call, and then io.EOF.
type Rows func() (Row, error)

// Extension returns a name's extension in lower case, as Windows would read it.
func Extension(name string) string {
	return strings.ToLower(filepath.Ext(strings.TrimRight(name, ". ")))
}

// IsCSV reports whether a file is named as a CSV or TSV.
func IsCSV(name string) bool { return Extension(name) == ".csv" || Extension(name) == ".tsv" }

// IsBook reports whether a file is named as a workbook.
func IsBook(name string) bool {
	return slices.Contains([]string{".xlsx", ".xlsm", ".xls", ".ods"}, Extension(name))
}

func text(s string) Cell {
	if s == "" {
		return Cell{}
	}
	return Cell{Text: s, Kind: String}
}

// put sets a cell, leaving empty ones before it.
func put(cells []Cell, column int, c Cell) ([]Cell, error) {
	switch {
	case c.Kind == Empty:
		return cells, nil
	case column >= MaxColumns:
		return nil, errWide
	case column >= len(cells):
		cells = append(cells, make([]Cell, column+1-len(cells))...)
	}
	cells[column] = c
	return cells, nil
}
