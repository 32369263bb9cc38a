package sheet

import (
	"encoding/csv"
	"errors"
	"io"
	"slices"
	"strings"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"
)

func all(next Rows) (rows []Row, _ error) {
	for {
		row, err := next()
		if errors.Is(err, io.EOF) {
			return rows, nil
		} else if err != nil {
			return rows, err
		}
		rows = append(rows, row)
	}
}

func texts(row Row) (list []string) {
	for _, c := range row.Cells {
		list = append(list, c.Text)
	}
	return list
}

func show(rows []Row) string {
	var lines []string
	for _, row := range rows {
		lines = append(lines, strings.Join(texts(row), "|"))
	}
	return strings.Join(lines, "/")
}

func TestCSV(t *testing.T) {
	for text, want := range map[string]string{
		"a,b\r\n1,2\r3,4\n5,6":        "a|b/1|2/3|4/5|6",
		`x, "y, z" ,"say ""hi"""`:     `x|y, z|say "hi"`,
		"\"two\r\nlines\",\" kept \"": "two\r\nlines| kept ",
		`5" disk,"Big" Joe`:           `5" disk|"Big" Joe`,
		"sep=,\na,":                   "/a|",
		"pad\x00\x00,b":               "pad\x00\x00|b",

		"a\n\"open,b\nc,d":         "line 2: a quote is never closed",
		"a\n\"open,b\nc,\"d\",e":   "line 2: text follows a closing quote",
		"\"a\nb\"\nc\n\xb3\\":      "line 4: the text is not valid UTF-8",
		"a\x00,\x00b\x00":          "line 1: the file has NUL bytes",
		strings.Repeat(",", 20000): "line 1: a row has more than 16384 cells",
		strings.Repeat("a", 5<<20): "line 1: the row is longer than 4 MiB",
	} {
		rows, err := all(CSV(strings.NewReader(text), Encoding{}, ','))
		if got := show(rows); err == nil && got != want || err != nil && !strings.HasPrefix(err.Error(), want) {
			t.Errorf("%.40q gives %.40q, %v", text, got, err)
		}
	}
}

func TestCSVReadsWhatTheStandardLibraryWrites(t *testing.T) {
	cell := rapid.StringOf(rapid.RuneFrom([]rune("a,;\"\n青"))) // it does not quote a trailing space
	rapid.Check(t, func(t *rapid.T) {
		want := rapid.SliceOf(rapid.SliceOfN(cell, 2, 4)).Draw(t, "rows")
		// The rows lie across the end of the first chunk.
		want = slices.Insert(want, 0, []string{strings.Repeat("x", chunkBytes-rapid.IntRange(0, 40).Draw(t, "gap")), ""})
		var text strings.Builder
		if err := csv.NewWriter(&text).WriteAll(want); err != nil {
			t.Fatal(err)
		}
		rows, err := all(CSV(strings.NewReader(text.String()), Encoding{}, ','))
		if err != nil || !slices.EqualFunc(rows, want, func(r Row, w []string) bool { return slices.Equal(texts(r), w) }) {
			t.Fatalf("got %q, %v", show(rows[min(len(rows), 1):]), err)
		}
	})
}

// FuzzCSV holds that rows add up to their text, and that any text can be spliced into a cell.
func FuzzCSV(f *testing.F) {
	f.Add("a, \"b\"\"\" ,c\r\n\"x\ny\",5\"\r", `new, "one"`)
	f.Fuzz(func(t *testing.T, text, cell string) {
		rows, err := all(CSV(strings.NewReader(text), Encoding{}, ','))
		if err != nil || !utf8.ValidString(cell) || strings.Contains(cell, "\x00") {
			return
		}
		for _, row := range rows {
			var ok bool
			if text, ok = strings.CutPrefix(text, row.Raw); !ok {
				t.Fatalf("%q is not the text's next row", row.Raw)
			}
			if want := texts(row); len(want) > 1 {
				want[1] = cell
				cells := slices.Clone(row.Cells)
				cells[1].Text = cell
				spliced := row.Splice([]byte("\n"), cells, func(s string) bool { return NeedsQuotes(s, ',') })
				if again, err := all(CSV(strings.NewReader(string(spliced)), Encoding{}, ',')); err != nil || !slices.Equal(texts(again[1]), want) {
					t.Fatalf("%q reads as %q, %v", spliced, show(again), err)
				}
			}
		}
		if text != "" {
			t.Fatalf("%q is left over", text)
		}
	})
}
