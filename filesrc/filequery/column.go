package filequery

import (
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/redactkit/redactkit/filesrc/internal/value"
	"github.com/redactkit/redactkit/internal/tabular/sheet"
	"github.com/redactkit/redactkit/internal/tabular/table"
)

// An sqlType is what a column is declared as.
type sqlType string

const (
	typeText    sqlType = "TEXT"
	typeInteger sqlType = "INTEGER"
	typeReal    sqlType = "REAL"
	typeBoolean sqlType = "BOOLEAN"
	typeJSON    sqlType = "JSON"
)

// A column is what its cells have turned out to be.
type column struct {
	name    string
	sqlType sqlType
	// maskedAs has the names under which rules or cues mask it.
	maskedAs []string
	isUnsure bool

	// These count the cells that are not blank.
	cells, numbers, storedNumbers, dates, booleans, lists int
	// amounts look like numbers and are none, such as $5. dayFirst are dates that do not start with their year.
	amounts, dayFirst int
	firstOtherRow     int // of those whose cell is no number
	// hasCodes is set by a cell such as 02035, which would be damaged as a number.
	hasCodes, hasFractions, hasMergedNumbers bool
}

func (t *loadedTable) survey(source *table.Table, row table.Row, isTotals bool) {
	t.columns = append(t.columns, make([]column, len(source.Columns)-len(t.columns))...)
	if isTotals {
		t.totalRows++
		if t.totalRows == 1 {
			t.firstTotalRow = row.Number
		}
		return
	}
	for i, cell := range row.Cells {
		if cell.IsBlank() {
			continue
		}
		c := &t.columns[row.Columns[i]]
		c.survey(cell, row.Number, hasDecimalComma(source))
		for _, name := range source.RuledInside(cell) {
			if !slices.Contains(c.maskedAs, name) {
				c.maskedAs = append(c.maskedAs, name)
			}
		}
	}
}

var (
	amount = regexp.MustCompile(`^[-+(]?[A-Z]{0,3}\p{Sc}? ?-?\d[\d,.' ]*(?:[%円元)]| ?\p{Sc})?$`)
	// code matches digits that a number would not keep: leading zeros, spaces, or more than fit.
	code = regexp.MustCompile(`^0\d|^\+?\d{16,}$|^\d+(?: \d+)+$`)
)

func (c *column) survey(cell sheet.Cell, row int, decimalComma bool) {
	c.cells++
	digits, err := value.Digits(cell.Text, decimalComma && cell.Kind == sheet.String)
	if cell.Kind == sheet.Number {
		c.storedNumbers++
	} else if cell.Text[0]-'0' < 10 && code.MatchString(cell.Text) && (!decimalComma || err != nil || cell.Text[0] == '0') {
		c.hasCodes = true
	}
	if err == nil {
		c.numbers++
		c.hasFractions = c.hasFractions || strings.ContainsAny(digits, ".eE")
		c.hasMergedNumbers = c.hasMergedNumbers || cell.Repeated
		return
	}
	if c.firstOtherRow == 0 {
		c.firstOtherRow = row
	}
	switch {
	case cell.Kind == sheet.Bool:
		c.booleans++
	case cell.Kind == sheet.List:
		c.lists++
	case !strings.ContainsAny(cell.Text, "0123456789０１２３４５６７８９") || len(cell.Text) > 40:
	default:
		date, err := value.Date(cell.Text)
		switch {
		case errors.Is(err, value.ErrDayFirst):
			c.dayFirst++
		case !date.IsZero():
			c.dates++
		case amount.MatchString(cell.Text):
			c.amounts++
		}
	}
}

// nameColumns gives each column its type, and a name that SQLite can tell from the others.
func (t *loadedTable) nameColumns() {
	t.columns = append(t.columns, make([]column, len(t.source.Columns)-len(t.columns))...)
	taken := map[string]bool{}
	for i, from := range t.source.Columns {
		c := &t.columns[i]
		c.name = from.Key
		for n := 2; taken[strings.ToLower(c.name)]; n++ {
			c.name = from.Key + "_" + strconv.Itoa(n)
		}
		taken[strings.ToLower(c.name)] = true
		c.maskedAs = append(c.maskedAs, from.MaskedAs...)
		c.isUnsure = from.Unsure
		c.sqlType = c.chooseType()
	}
}

func (t *loadedTable) columnNames() (list []string) {
	for _, c := range t.columns {
		list = append(list, c.name)
	}
	return list
}

func (c *column) isMasked() bool { return len(c.maskedAs) > 0 }

// chooseType leaves a masked column's cells as they are stored, so that each has the token that csv_read gives it.
func (c *column) chooseType() sqlType {
	isNumeric := !c.hasCodes && 2*c.numbers >= c.cells
	if c.isMasked() {
		isNumeric = c.storedNumbers == c.cells
	}
	switch {
	case c.cells == 0:
		return typeText
	case c.lists == c.cells:
		return typeJSON
	case c.booleans == c.cells:
		return typeBoolean
	case isNumeric && c.hasFractions:
		return typeReal
	case isNumeric:
		return typeInteger
	}
	return typeText
}

func (c *column) valueOf(cell sheet.Cell, decimalComma bool) any {
	switch {
	case c.sqlType == typeBoolean:
		return cell.Text == "true"
	case c.sqlType == typeInteger || c.sqlType == typeReal:
		// SQLite converts the digits, as the column's type says.
		if digits, err := value.Digits(cell.Text, decimalComma && cell.Kind == sheet.String); err == nil {
			return digits
		}
	case c.isMasked():
		return cell.Text
	case c.dates > 0 && !isoDate.MatchString(cell.Text):
		if date, _ := value.Date(cell.Text); !date.IsZero() {
			return strings.TrimSuffix(date.Format(time.DateTime), " 00:00:00")
		}
	}
	return value.Plain(cell.Text)
}

var isoDate = regexp.MustCompile(`^\d{4}-\d\d-\d\d(?:$|[T ]\d\d:)`)

// notes tell nothing about a masked column's cells.
func (c *column) notes() (notes []string) {
	if c.isUnsure {
		return []string{c.name + " has the cells that may belong to a masked column, since their rows are ragged."}
	}
	if c.isMasked() {
		return nil
	}
	if others := c.cells - c.numbers; others > 0 && 2*(c.numbers+c.amounts) >= c.cells {
		notes = append(notes, fmt.Sprintf("%s has %d cell(s) that are not plain numbers, the first in row %d; "+
			"sums and comparisons misread them.", c.name, others, c.firstOtherRow))
	}
	if c.dayFirst > 0 {
		notes = append(notes, c.name+" has dates that do not start with their year; they are text, and do not sort as dates.")
	}
	if c.hasMergedNumbers {
		notes = append(notes, c.name+" has merged numbers, which SUM counts once for each of their rows.")
	}
	return notes
}
