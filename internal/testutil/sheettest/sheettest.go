// Package sheettest makes small workbooks for tests.
package sheettest

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"fmt"
	"html"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode/utf16"
)

// Zip returns an archive of parts.
func Zip(parts map[string]string) string {
	var out bytes.Buffer
	w := zip.NewWriter(&out)
	for _, name := range slices.Sorted(maps.Keys(parts)) {
		part, _ := w.Create(name) // a buffer takes every write
		_, _ = part.Write([]byte(parts[name]))
	}
	_ = w.Close()
	return out.String()
}

// Parts returns an xlsx's parts, given the content of each sheetData. The
// sheets are named S1, S2 and so on.
func Parts(sheets ...string) map[string]string {
	parts := map[string]string{}
	list := ""
	relations := `<Relationship Id="s" Type="x/styles" Target="styles.xml"/><Relationship Id="t" Type="x/sharedStrings" Target="/xl/sharedStrings.xml"/>`
	for i, data := range sheets {
		n := strconv.Itoa(i + 1)
		parts["xl/worksheets/sheet"+n+".xml"] = "<worksheet><sheetData>" + data + "</sheetData></worksheet>"
		list += `<sheet name="S` + n + `" r:id="r` + n + `"/>`
		relations += `<Relationship Id="r` + n + `" Type="x/worksheet" Target="worksheets/sheet` + n + `.xml"/>`
	}
	parts["xl/workbook.xml"] = "<workbook><workbookPr/><sheets>" + list + "</sheets></workbook>"
	parts["xl/_rels/workbook.xml.rels"] = "<Relationships>" + relations + "</Relationships>"
	return parts
}

// XLSX returns a workbook. Each sheet is lines of cells between bars, and a
// cell that starts with # is a number.
func XLSX(sheets ...string) string {
	var data []string
	for _, text := range sheets {
		var rows strings.Builder
		for line := range strings.Lines(text) {
			rows.WriteString("<row>")
			for cell := range strings.SplitSeq(strings.TrimSuffix(line, "\n"), "|") {
				if number, ok := strings.CutPrefix(cell, "#"); ok {
					rows.WriteString("<c><v>" + number + "</v></c>")
				} else {
					rows.WriteString(`<c t="inlineStr"><is><t>` + html.EscapeString(cell) + "</t></is></c>")
				}
			}
			rows.WriteString("</row>")
		}
		data = append(data, rows.String())
	}
	return Zip(Parts(data...))
}

// Bytes joins strings and fixed-size numbers, in little-endian order. An int
// takes two bytes.
func Bytes(fields ...any) string {
	var out []byte
	for _, field := range fields {
		switch field := field.(type) {
		case string:
			out = append(out, field...)
		case int:
			out = binary.LittleEndian.AppendUint16(out, uint16(field))
		default:
			var err error
			if out, err = binary.Append(out, binary.LittleEndian, field); err != nil {
				panic(fmt.Sprintf("a %T has no fixed size", field))
			}
		}
	}
	return string(out)
}

// Record returns one record of an xls.
func Record(id int, fields ...any) string {
	data := Bytes(fields...)
	return Bytes(id, len(data), data)
}

// Wide spells a text in UTF-16.
func Wide(text string) string { return Bytes(utf16.Encode([]rune(text))) }

// Compound returns a compound file, as an xls is, with one stream of up to 4 KiB.
func Compound(name, stream string) string {
	const sector, sectors, free, end = 512, 8, int32(-1), int32(-2)
	pad := func(s string, size int, with string) string { return s + strings.Repeat(with, size-len(s)) }
	header := Bytes("\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", [16]byte{}, 0x3e, 3, 0xfffe, 9, 6, [10]byte{},
		int32(1), int32(1), int32(0), int32(sector*sectors), end, int32(0), end, int32(0), int32(0))
	chains := Bytes(int32(-3), end, []int32{3, 4, 5, 6, 7, 8, 9}, end)
	entry := func(name string, kind byte, child, start, size int32) string {
		return pad(Wide(name), 64, "\x00") + Bytes(2*len(name)+2, kind, byte(1), free, free, child, [36]byte{}, start, size, int32(0))
	}
	directory := entry("Root Entry", 5, 1, end, 0) + entry(name, 2, free, 2, sector*sectors)
	return pad(header, sector, "\xff") + pad(chains, sector, "\xff") + pad(directory, sector, "\x00") + pad(stream, sector*sectors, "\x00")
}
