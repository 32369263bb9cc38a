// Package sheet reads the cells of CSV, xlsx, xls and ods files, a row at a
// time and in bounded memory. No error quotes a cell.
package sheet

import (
	"fmt"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/redactkit/redactkit/internal/unzip"
)

// The limits of one file.
const (
	MaxCSVBytes  = 64 << 20
	MaxBookBytes = 32 << 20
	MaxColumns   = 16384
	MaxExpanded  = unzip.MaxExpanded // bytes of text in a sheet
	MaxCells     = 16 << 20          // in a sheet, with the gaps between them
	MaxSheets    = 1024
	maxRowBytes  = 4 << 20
)

// The refusals of a file that is past a limit.
var (
	ErrExpands = fmt.Errorf("the table expands past %d MiB or %d million cells; split it", MaxExpanded>>20, MaxCells>>20)
	ErrWide    = fmt.Errorf("a row has more than %d cells", MaxColumns)
)

// A Kind is the JSON type of a cell. Dates and times are strings, in ISO 8601.
type Kind uint8

// A CSV has only strings.
const (
	Empty Kind = iota
	String
	Number
	Bool
	List // a JSON array, in a JSON or Parquet file
)

// A Display says how a cell's value differs from what a spreadsheet program shows.
type Display uint8

// The displays.
const (
	AsStored Display = iota
	// Code is a number that its format spells as a code, such as 02035 or 090-1234-5678. The cell is that string.
	Code
	Percent  // the number 0.15, shown as 15%
	Currency // the number 1200, shown as $1,200
	NoResult // a formula that was saved without its result. The cell is empty
)

// A Cell is one value.
type Cell struct {
	// Text is valid UTF-8, and for a Number, a Bool or a List it is JSON.
	Text string
	// Value is the number behind a Code.
	Value float64
	// Start and End place a CSV's cell, with its quotes, in [Row.Raw].
	Start, End int32
	Kind       Kind
	Display    Display
	// Repeated is set for a copy of a merged cell in one of its lower rows.
	Repeated bool
}

// IsBlank reports whether the cell shows nothing.
func (c Cell) IsBlank() bool { return strings.TrimSpace(c.Text) == "" }

// Text returns the cell that holds a string.
func Text(s string) Cell {
	if s == "" {
		return Cell{}
	}
	return Cell{Text: s, Kind: String}
}

// A Row is a CSV's record or a sheet's row. Its Cells must not be changed.
type Row struct {
	// Number is the line or row, from 1.
	Number int
	Cells  []Cell
	// Raw is a CSV's text for the row, with its line end.
	Raw    string
	Hidden bool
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

// RowsOf returns the rows of a list.
func RowsOf(list []Row) Rows {
	return func() (Row, error) {
		if len(list) == 0 {
			return Row{}, io.EOF
		}
		row := list[0]
		list = list[1:]
		return row, nil
	}
}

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

// Put sets a row's cell, leaving empty ones before it.
func Put(cells []Cell, column int, c Cell) ([]Cell, error) {
	switch {
	case c == Cell{}:
		return cells, nil
	case column >= MaxColumns:
		return nil, ErrWide
	case column >= len(cells):
		cells = append(cells, make([]Cell, column+1-len(cells))...)
	}
	cells[column] = c
	return cells, nil
}
