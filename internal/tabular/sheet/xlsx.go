package sheet

import (
	"cmp"
	"io"
	"path"
	"strconv"
	"strings"
	"unicode/utf16"

	"github.com/redactkit/redactkit/internal/unzip"
)

type xlsx struct {
	parts archive
	Styles
	shared []string
	// recalculates is set if the writer left formulas for Excel to work out. Some then save 0 as each result.
	recalculates bool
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
		list = append(list, relation{e.attr("Id"), path.Base(e.attr("Type")), target})
		if len(list) > 8*MaxSheets {
			return nil, ErrExpands
		}
	}
	return list, w.err
}

func readXLSX(parts archive) ([]Sheet, error) {
	x := &xlsx{parts: parts}
	sheets, byKind, err := x.readWorkbook()
	if err != nil {
		return nil, err
	}
	return sheets, x.readShared(byKind["sharedStrings"])
}

// ReadStyles returns the styles of an xlsx.
func ReadStyles(file *io.SectionReader) (*Styles, error) {
	parts, err := openArchive(file)
	if err != nil {
		return nil, err
	}
	x := &xlsx{parts: parts}
	_, _, err = x.readWorkbook()
	return &x.Styles, err
}

// readWorkbook reads the list of sheets and the styles. It also returns the workbook's other parts, by their kind.
func (x *xlsx) readWorkbook() (sheets []Sheet, byKind map[string]string, _ error) {
	main := "xl/workbook.xml"
	roots, _ := x.parts.relations("") // some writers leave them out
	for _, r := range roots {
		if r.kind == "officeDocument" {
			main = r.target
		}
	}
	relations, err := x.parts.relations(main)
	if err != nil {
		return nil, nil, err
	}
	byID := map[string]relation{}
	byKind = map[string]string{}
	for _, r := range relations {
		byID[r.id] = r
		byKind[r.kind] = r.target
	}
	w := x.parts.open(main)
	for e := range w.children() {
		switch e.Name.Local {
		case "workbookPr":
			x.from1904 = x.from1904 || isTrue(e.attr("date1904"))
		case "calcPr":
			x.recalculates = isTrue(e.attr("fullCalcOnLoad"))
		case "sheets":
			sheets = x.readSheets(w, byID)
		}
	}
	if w.err != nil {
		return nil, nil, w.err
	}
	return sheets, byKind, x.readStyles(byKind["styles"])
}

func (x *xlsx) readSheets(w *walker, byID map[string]relation) (sheets []Sheet) {
	for e := range w.named("sheet") {
		r := byID[e.attr("id")]
		sheets = append(sheets, Sheet{
			Name:   Unescape(e.attr("name")),
			Hidden: cmp.Or(e.attr("state"), "visible") != "visible" || r.kind != "worksheet",
			Part:   r.target,
			Load:   func() (Content, error) { return x.content(r.target) },
		})
		if len(sheets) > MaxSheets {
			break
		}
	}
	return sheets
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
	if x.parts[unzip.Key(part)] == nil {
		return nil
	}
	x.custom = map[int]format{}
	w := x.parts.open(part)
	for e := range w.children() {
		if e.is("numFmts") {
			for f := range w.named("numFmt") {
				x.custom[integer(f.attr("numFmtId"))] = parseFormat(f.attr("formatCode"))
			}
		} else if e.is("cellXfs") {
			for xf := range w.named("xf") {
				x.ofStyle = append(x.ofStyle, integer(xf.attr("numFmtId")))
				if len(x.ofStyle) > MaxCells {
					return ErrExpands
				}
			}
		}
	}
	return w.err
}

func (x *xlsx) readShared(part string) error {
	if x.parts[unzip.Key(part)] == nil {
		return nil
	}
	w := x.parts.open(part)
	for range w.named("si") {
		x.shared = append(x.shared, richText(w))
		if len(x.shared) > MaxCells {
			return ErrExpands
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
	return Unescape(out.String())
}

// Unescape decodes _x000D_ and the like, by which Excel writes what XML cannot hold.
func Unescape(s string) string {
	if !strings.Contains(s, "_x") {
		return s
	}
	const length = len("_x000D_")
	var units []uint16
	for runes := []rune(s); len(runes) > 0; {
		if len(runes) >= length && runes[0] == '_' && runes[1] == 'x' && runes[length-1] == '_' {
			if unit, err := strconv.ParseUint(string(runes[2:length-1]), 16, 16); err == nil {
				units = append(units, uint16(unit))
				runes = runes[length:]
				continue
			}
		}
		units = utf16.AppendRune(units, runes[0])
		runes = runes[1:]
	}
	return string(utf16.Decode(units))
}
