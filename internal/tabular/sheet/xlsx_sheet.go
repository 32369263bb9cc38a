package sheet

import (
	"bufio"
	"bytes"
	"cmp"
	"errors"
	"io"
	"regexp"
	"strings"

	"github.com/redactkit/redactkit/internal/unzip"
)

// content reads a worksheet part.
func (x *xlsx) content(part string) (content Content, err error) {
	content.Merges, err = x.merges(part)
	if err != nil {
		return content, err
	}
	w := x.parts.open(part)
	for e := range w.children() {
		if e.is("cols") {
			content.HiddenColumns = hiddenColumns(w)
		} else if e.is("sheetData") {
			break
		}
	}
	const sheetDataDepth = 2
	number := 0
	content.Rows = func() (Row, error) {
		for {
			e, ok := w.next(sheetDataDepth)
			if !ok {
				break
			}
			if !e.is("row") {
				continue
			}
			number = NextRow(number, e.attr("r"))
			if cells := x.cells(w); len(cells) > 0 && w.err == nil {
				return Row{Number: number, Cells: cells, Hidden: isTrue(e.attr("hidden"))}, nil
			}
		}
		if w.err == nil {
			w.finish()
		}
		if w.err != nil {
			return Row{}, w.err
		}
		return Row{}, io.EOF
	}
	return content, w.err
}

func hiddenColumns(w *walker) (columns []int) {
	for e := range w.named("col") {
		last := min(integer(e.attr("max")), MaxColumns)
		for n := max(integer(e.attr("min")), 1); n <= last && isTrue(e.attr("hidden")) && len(columns) < MaxColumns; n++ {
			columns = append(columns, n-1)
		}
	}
	return columns
}

var mergeTag = regexp.MustCompile(`^(?:\w+:)?mergeCell\s[^>]*?ref=["']([A-Z]+)(\d+):[A-Z]+(\d+)`)

// merges finds a sheet's merged cells, which are listed after its rows. It looks for their tags without parsing the
// rest, so that a sheet's first page stays quick.
func (x *xlsx) merges(part string) (merges []Merge, _ error) {
	member := x.parts[unzip.Key(part)]
	if member == nil {
		return nil, unzip.ErrDamaged
	}
	source, err := member.Open()
	if err != nil {
		return nil, unzip.ErrDamaged
	}
	tags := bufio.NewReaderSize(source, chunkBytes)
	for len(merges) <= maxMerges {
		tag, err := tags.ReadSlice('<')
		if errors.Is(err, io.EOF) {
			return merges, nil
		}
		if err != nil && !errors.Is(err, bufio.ErrBufferFull) {
			return nil, unzip.ErrDamaged
		}
		if !bytes.Contains(tag, []byte("mergeCell")) {
			continue
		}
		if m := mergeTag.FindStringSubmatch(string(tag)); m != nil && m[2] != m[3] {
			merges = append(merges, Merge{Column: columnOf(m[1]), First: integer(m[2]), Last: integer(m[3])})
		}
	}
	return nil, ErrExpands
}

// NextRow returns the number of an xlsx's row, given that of the one before and its own attribute r, which is optional.
func NextRow(previous int, r string) int { return max(previous+1, integer(r)) }

// NextColumn is [NextRow] for a cell, whose r is like "B7". Columns count from 0.
func NextColumn(previous int, r string) int {
	if letters := strings.TrimRight(r, "$0123456789"); letters != "" {
		return columnOf(letters)
	}
	return previous + 1
}

// columnOf reads "AB", and gives MaxColumns for anything out of range.
func columnOf(letters string) int {
	n := 0
	for _, c := range []byte(strings.TrimPrefix(letters, "$")) {
		digit := int(c|0x20) - 'a'
		n = n*26 + digit + 1
		if digit < 0 || digit >= 26 || n > MaxColumns {
			return MaxColumns
		}
	}
	return n - 1
}

func (x *xlsx) cells(w *walker) (cells []Cell) {
	column := -1
	size := 0
	for e := range w.named("c") {
		column = NextColumn(column, e.attr("r"))
		c := x.value(w, e)
		size += len(c.Text)
		if size > maxRowBytes {
			w.fail(ErrExpands)
		}
		var err error
		cells, err = Put(cells, column, c)
		w.fail(err)
	}
	return cells
}

// value returns a cell's value, which for a formula is its saved result.
func (x *xlsx) value(w *walker, c element) Cell {
	var raw string
	var inline Cell
	var isFormula bool
	for e := range w.children() {
		switch e.Name.Local {
		case "v":
			raw = w.text()
		case "is":
			inline = Text(richText(w))
		case "f":
			isFormula = true
		}
	}
	kind := c.attr("t")
	switch {
	case inline.Kind != Empty:
		return inline
	case isFormula && (raw == "" && kind != "str" || raw == "0" && x.recalculates):
		return Cell{Display: NoResult}
	case raw == "":
		return Cell{}
	}
	switch kind {
	case "s":
		if i := integer(raw); i >= 0 && i < len(x.shared) {
			return Text(x.shared[i])
		}
		w.fail(unzip.ErrDamaged)
		return Cell{}
	case "b":
		return Boolean(isTrue(raw))
	case "d":
		return isoDate(raw)
	case "", "n":
		return x.parse(raw, integer(cmp.Or(c.attr("s"), "0")))
	}
	return Text(Unescape(raw))
}
