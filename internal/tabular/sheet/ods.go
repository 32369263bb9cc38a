package sheet

import (
	"io"
	"strings"
	"time"
)

// maxStored bounds the cells that a workbook which cannot be streamed keeps in memory.
const maxStored = maxCells / 2

// A run is a row with the number of times that it repeats.
type run struct {
	Row
	times int
}

func replay(runs []run) (Rows, error) {
	done := 0
	return func() (Row, error) {
		if len(runs) == 0 {
			return Row{}, io.EOF
		}
		row := runs[0].Row
		row.Number += done
		if done++; done == runs[0].times {
			runs, done = runs[1:], 0
		}
		return row, nil
	}, nil
}

// ods reads all the sheets at once, since one part holds them and their names.
type ods struct {
	*walker
	hidden map[string]bool // by style
	sheets []Sheet
	runs   []run
	number int
	spent  budget
	stored int
}

func readODS(parts archive) ([]Sheet, error) {
	manifest := parts.open("META-INF/manifest.xml")
	for range manifest.named("file-entry") {
		for range manifest.named("encryption-data") {
			return nil, errPassword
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
		o.runs, o.number = nil, 1
		o.readRows()
		runs := o.runs
		if o.sheets = append(o.sheets, Sheet{e.attr("name"), o.hidden[e.attr("style-name")], func() (Rows, error) { return replay(runs) }}); len(o.sheets) > maxSheets {
			return
		}
	}
}

func (o *ods) readRows() {
	for e := range o.children() {
		switch e.Name.Local {
		case "table-header-rows", "table-row-group", "table-rows":
			o.readRows()
		case "table-row":
			times := max(integer(e.attr("number-rows-repeated")), 1)
			if cells := o.cells(); len(cells) > 0 {
				o.fail(o.spent.add(cells, times))
				if o.stored += len(cells); o.stored > maxStored {
					o.fail(errExpands)
				}
				o.runs = append(o.runs, run{Row{Number: o.number, Cells: cells}, times})
			}
			o.number += times
		}
	}
}

func (o *ods) cells() (cells []Cell) {
	column, size := 0, 0
	for e := range o.children() {
		if !e.is("table-cell") && !e.is("covered-table-cell") {
			continue
		}
		c, end := o.value(e), column+max(integer(e.attr("number-columns-repeated")), 1)
		if size += len(c.Text); size > maxRowBytes {
			o.fail(errExpands)
		}
		for ; c.Kind != Empty && column < end && o.err == nil; column++ {
			cells, o.err = put(cells, column, c)
		}
		column = min(end, MaxColumns)
	}
	return cells
}

func (o *ods) value(c element) Cell {
	var shown strings.Builder
	paragraphs := 0
	for range o.named("p") { // a comment's paragraphs are further down
		if paragraphs++; paragraphs > 1 {
			o.write(&shown, "\n")
		}
		o.paragraph(&shown)
	}
	switch c.attr("value-type") {
	case "float", "percentage", "currency":
		return new(styles).parse(c.attr("value"), 0)
	case "boolean":
		return boolean(isTrue(c.attr("boolean-value")))
	case "date":
		return isoDate(c.attr("date-value"))
	case "time":
		spelled := strings.ToLower(strings.Replace(c.attr("time-value"), "PT", "", 1))
		if d, err := time.ParseDuration(spelled); err == nil {
			return text(clock(int64(d/time.Second), (d % time.Second).Seconds()))
		}
	}
	if value := c.attr("string-value"); value != "" {
		return text(value)
	}
	return text(shown.String())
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
