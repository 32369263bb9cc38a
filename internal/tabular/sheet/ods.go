package sheet

import (
	"io"
	"regexp"
	"strconv"
	"strings"
	"time"

	"github.com/redactkit/redactkit/internal/unzip"
)

// MaxStored bounds the cells that a file which cannot be streamed keeps in memory.
const MaxStored = MaxCells / 2

// A repeatedRow is a row with the number of times that it stands.
type repeatedRow struct {
	Row
	times int
}

func expand(rows []repeatedRow) Rows {
	done := 0
	return func() (Row, error) {
		if len(rows) == 0 {
			return Row{}, io.EOF
		}
		row := rows[0].Row
		row.Number += done
		done++
		if done == rows[0].times {
			rows = rows[1:]
			done = 0
		}
		return row, nil
	}
}

// ods reads all the sheets at once, since one part holds them and their names.
type ods struct {
	*walker
	hidden map[string]bool // by style
	sheets []Sheet
	spent  budget
	stored int
}

// An odsSheet is one sheet as far as it has been read.
type odsSheet struct {
	Content
	rows    []repeatedRow
	number  int // of the next row
	columns int // that have been described
}

func readODS(parts archive) ([]Sheet, error) {
	manifest := parts.open("META-INF/manifest.xml")
	for range manifest.named("file-entry") {
		for range manifest.named("encryption-data") {
			return nil, unzip.ErrPassword
		}
	}
	o := &ods{walker: parts.open("content.xml"), hidden: map[string]bool{}}
	for e := range o.children() {
		if e.is("automatic-styles") {
			o.readStyles()
		} else if e.is("body") {
			for range o.named("spreadsheet") {
				o.readSheets()
			}
		}
	}
	return o.sheets, o.err
}

func (o *ods) readStyles() {
	for style := range o.named("style") {
		for properties := range o.named("table-properties") {
			o.hidden[style.attr("name")] = properties.attr("display") == "false"
		}
	}
}

func (o *ods) readSheets() {
	for e := range o.named("table") {
		s := &odsSheet{number: 1}
		o.readRows(s)
		load := func() (Content, error) {
			content := s.Content
			content.Rows = expand(s.rows)
			return content, nil
		}
		o.sheets = append(o.sheets, Sheet{Name: e.attr("name"), Hidden: o.hidden[e.attr("style-name")], Load: load})
		if len(o.sheets) > MaxSheets {
			return
		}
	}
}

func isCollapsed(e element) bool {
	return e.attr("visibility") == "collapse" || e.attr("visibility") == "filter"
}

func (o *ods) readRows(s *odsSheet) {
	for e := range o.children() {
		switch e.Name.Local {
		case "table-header-rows", "table-row-group", "table-rows",
			"table-header-columns", "table-column-group", "table-columns":
			o.readRows(s)
		case "table-column":
			end := min(s.columns+max(integer(e.attr("number-columns-repeated")), 1), MaxColumns)
			for ; s.columns < end; s.columns++ {
				if isCollapsed(e) {
					s.HiddenColumns = append(s.HiddenColumns, s.columns)
				}
			}
		case "table-row":
			o.readRow(s, e)
		}
	}
}

func (o *ods) readRow(s *odsSheet, e element) {
	times := max(integer(e.attr("number-rows-repeated")), 1)
	if cells := o.cells(s); len(cells) > 0 {
		o.fail(o.spent.add(cells, times))
		o.stored += len(cells)
		if o.stored > MaxStored {
			o.fail(ErrExpands)
		}
		s.rows = append(s.rows, repeatedRow{Row{Number: s.number, Cells: cells, Hidden: isCollapsed(e)}, times})
	}
	s.number += times
}

func (o *ods) cells(s *odsSheet) (cells []Cell) {
	column := 0
	size := 0
	for e := range o.children() {
		if !e.is("table-cell") && !e.is("covered-table-cell") {
			continue
		}
		c := o.value(e)
		size += len(c.Text)
		if size > maxRowBytes {
			o.fail(ErrExpands)
		}
		if rows := integer(e.attr("number-rows-spanned")); rows > 1 && c.Kind != Empty {
			s.Merges = append(s.Merges, Merge{Column: column, First: s.number, Last: s.number + rows - 1})
		}
		end := column + max(integer(e.attr("number-columns-repeated")), 1)
		for ; c != (Cell{}) && column < end && o.err == nil; column++ {
			cells, o.err = Put(cells, column, c)
		}
		column = min(end, MaxColumns)
	}
	return cells
}

// codeText matches a number that is shown with zeros before it, or with hyphens or brackets among its digits.
var codeText = regexp.MustCompile(`^(?:0\d[\d -]*|\D{0,2}\d+(?:[ )]*[-)][ (]*\d+)+|[A-Z]\d+)$`)

func (o *ods) value(c element) Cell {
	var shown strings.Builder
	paragraphs := 0
	for range o.named("p") { // a comment's paragraphs are further down
		if paragraphs > 0 {
			o.write(&shown, "\n")
		}
		paragraphs++
		o.paragraph(&shown)
	}
	switch kind := c.attr("value-type"); kind {
	case "float", "percentage", "currency":
		return odsNumber(kind, c.attr("value"), shown.String())
	case "boolean":
		return Boolean(isTrue(c.attr("boolean-value")))
	case "date":
		return isoDate(c.attr("date-value"))
	case "time":
		spelled := strings.ToLower(strings.Replace(c.attr("time-value"), "PT", "", 1))
		if d, err := time.ParseDuration(spelled); err == nil {
			return Text(clock(int64(d/time.Second), (d % time.Second).Seconds()))
		}
	case "":
		if c.attr("formula") != "" && paragraphs == 0 {
			return Cell{Display: NoResult}
		}
	}
	if value := c.attr("string-value"); value != "" {
		return Text(value)
	}
	return Text(shown.String())
}

func odsNumber(kind, raw, shown string) Cell {
	c := new(Styles).parse(raw, 0)
	switch {
	case c.Kind != Number:
	case kind == "percentage":
		c.Display = Percent
	case kind == "currency":
		c.Display = Currency
	case codeText.MatchString(shown):
		value, _ := strconv.ParseFloat(c.Text, 64) // it is a number
		return Cell{Text: shown, Value: value, Kind: String, Display: Code}
	}
	return c
}

func (o *ods) paragraph(out *strings.Builder) {
	for e := range o.children() {
		switch e.Name.Local {
		case "":
			o.write(out, e.text)
		case "s":
			o.write(out, strings.Repeat(" ", min(max(integer(e.attr("c")), 1), maxRowBytes+1)))
		case "tab":
			o.write(out, "\t")
		case "line-break":
			o.write(out, "\n")
		case "ruby-text", "annotation", "note":
		default:
			o.paragraph(out)
		}
	}
}
