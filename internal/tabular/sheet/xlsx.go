package sheet

import (
	"cmp"
	"io"
	"path"
	"strconv"
	"strings"
	"unicode/utf16"
)

type xlsx struct {
	parts archive
	styles
	shared []string
}

type relation struct{ id, kind, target string }

// relations returns the parts that a part refers to.
func (a archive) relations(part string) (list []relation, _ error) {
	dir, base := path.Split(part)
	w := a.open(dir + "_rels/" + base + ".rels")
	for e := range w.named("Relationship") {
		target, absolute := strings.CutPrefix(e.attr("Target"), "/")
		if !absolute {
			target = path.Join(dir, target)
		}
		if list = append(list, relation{e.attr("Id"), path.Base(e.attr("Type")), target}); len(list) > 8*maxSheets {
			return nil, errExpands
		}
	}
	return list, w.err
}

func readXLSX(parts archive) (sheets []Sheet, _ error) {
	main := "xl/workbook.xml"
	roots, _ := parts.relations("") // some writers leave them out
	for _, r := range roots {
		if r.kind == "officeDocument" {
			main = r.target
		}
	}
	relations, err := parts.relations(main)
	x := &xlsx{parts: parts, styles: styles{custom: map[int]format{}}}
	byID, byKind := map[string]relation{}, map[string]string{}
	for _, r := range relations {
		byID[r.id], byKind[r.kind] = r, r.target
	}
	w := parts.open(main)
	for e := range w.children() {
		if e.is("workbookPr") {
			x.from1904 = x.from1904 || isTrue(e.attr("date1904"))
		} else if e.is("sheets") {
			for s := range w.named("sheet") {
				r := byID[s.attr("id")]
				hidden := cmp.Or(s.attr("state"), "visible") != "visible" || r.kind != "worksheet"
				if sheets = append(sheets, Sheet{unescape(s.attr("name")), hidden, func() (Rows, error) { return x.rows(r.target) }}); len(sheets) > maxSheets {
					return sheets, nil
				}
			}
		}
	}
	return sheets, cmp.Or(err, w.err, x.readStyles(byKind["styles"]), x.readShared(byKind["sharedStrings"]))
}

func isTrue(s string) bool { return s == "1" || strings.EqualFold(s, "true") }

// integer returns -1 for anything but a whole number.
func integer(s string) int {
	n, err := strconv.ParseUint(strings.TrimSpace(s), 10, 31)
	if err != nil {
		return -1
	}
	return int(n)
}

func (x *xlsx) readStyles(part string) error {
	if x.parts[strings.ToLower(part)] == nil {
		return nil
	}
	w := x.parts.open(part)
	for e := range w.children() {
		if e.is("numFmts") {
			for f := range w.named("numFmt") {
				x.custom[integer(f.attr("numFmtId"))] = parseFormat(f.attr("formatCode"))
			}
		} else if e.is("cellXfs") {
			for xf := range w.named("xf") {
				if x.ofStyle = append(x.ofStyle, integer(xf.attr("numFmtId"))); len(x.ofStyle) > maxCells {
					return errExpands
				}
			}
		}
	}
	return w.err
}

func (x *xlsx) readShared(part string) error {
	if x.parts[strings.ToLower(part)] == nil {
		return nil
	}
	w := x.parts.open(part)
	for range w.named("si") {
		if x.shared = append(x.shared, richText(w)); len(x.shared) > maxCells {
			return errExpands
		}
	}
	return w.err
}

// richText joins a string's runs, and leaves out its furigana.
func richText(w *walker) string {
	var out strings.Builder
	for e := range w.children() {
		if e.is("t") {
			w.write(&out, w.text())
		} else if e.is("r") {
			for range w.named("t") {
				w.write(&out, w.text())
			}
		}
	}
	return unescape(out.String())
}

// unescape decodes _x000D_ and the like, by which Excel writes what XML cannot hold.
func unescape(s string) string {
	if !strings.Contains(s, "_x") {
		return s
	}
	var units []uint16
	for runes := []rune(s); len(runes) > 0; runes = runes[1:] {
		if len(runes) >= 7 && runes[0] == '_' && runes[1] == 'x' && runes[6] == '_' {
			if unit, err := strconv.ParseUint(string(runes[2:6]), 16, 16); err == nil {
				units, runes = append(units, uint16(unit)), runes[6:]
				continue
			}
		}
		units = utf16.AppendRune(units, runes[0])
	}
	return string(utf16.Decode(units))
}

func (x *xlsx) rows(part string) (Rows, error) {
	w := x.parts.open(part)
	for range w.named("sheetData") {
		break
	}
	number := 0
	return func() (Row, error) {
		for e, ok := w.next(2); ok; e, ok = w.next(2) {
			if !e.is("row") {
				continue
			}
			number = max(number+1, integer(e.attr("r")))
			if cells := x.cells(w); len(cells) > 0 && w.err == nil {
				return Row{Number: number, Cells: cells}, nil
			}
		}
		if w.err == nil {
			w.finish()
		}
		return Row{}, cmp.Or(w.err, io.EOF)
	}, w.err
}

func (x *xlsx) cells(w *walker) (cells []Cell) {
	column, size := -1, 0
	for e := range w.named("c") {
		column++
		if letters := strings.TrimRight(e.attr("r"), "$0123456789"); letters != "" {
			column = columnOf(letters)
		}
		c := x.value(w, e)
		if size += len(c.Text); size > maxRowBytes {
			w.fail(errExpands)
		}
		var err error
		cells, err = put(cells, column, c)
		w.fail(err)
	}
	return cells
}

// columnOf reads "AB", and gives MaxColumns for anything out of range.
func columnOf(letters string) int {
	n := 0
	for _, c := range []byte(strings.TrimPrefix(letters, "$")) {
		digit := int(c|0x20) - 'a'
		if n = n*26 + digit + 1; digit < 0 || digit >= 26 || n > MaxColumns {
			return MaxColumns
		}
	}
	return n - 1
}

// value returns a cell's value, which for a formula is its cached result.
func (x *xlsx) value(w *walker, c element) Cell {
	var raw string
	var inline Cell
	for e := range w.children() {
		if e.is("v") {
			raw = w.text()
		} else if e.is("is") {
			inline = text(richText(w))
		}
	}
	if inline.Kind != Empty || raw == "" {
		return inline
	}
	switch c.attr("t") {
	case "s":
		if i := integer(raw); i >= 0 && i < len(x.shared) {
			return text(x.shared[i])
		}
		w.fail(errDamaged)
		return Cell{}
	case "b":
		return boolean(isTrue(raw))
	case "d":
		return isoDate(raw)
	case "", "n":
		return x.parse(raw, integer(cmp.Or(c.attr("s"), "0")))
	}
	return text(unescape(raw))
}
