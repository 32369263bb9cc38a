package sheet

import (
	"errors"
	"fmt"
	"io"
	"strings"
)

// Delimiters are those that a CSV may have. Any other could split a value so
// that no pattern matches it.
const Delimiters = ",;\t|"

const chunkBytes = 64 << 10

var errShort = errors.New("the row goes on")

// csvReader differs from encoding/csv where a misread would move a value to
// another column: a bare CR ends a line, a quote may follow spaces, and a stray
// quote is kept inside a cell but never swallows the cells after it.
type csvReader struct {
	source      io.Reader
	encoding    Encoding
	delimiter   byte
	buffer      []byte
	rest        string
	ended       bool
	line, width int
}

// CSV returns the rows of a decoded text, blank ones too, so that their Raw
// texts add up to it. Spaces around a cell are not part of it unless quoted.
func CSV(text io.Reader, e Encoding, delimiter byte) Rows {
	return (&csvReader{source: text, encoding: e, delimiter: delimiter, line: 1}).next
}

// Declared returns the delimiter that a line such as sep=; names, or 0.
func Declared(line string) byte {
	line = strings.Trim(line, "\"\r\n")
	if len(line) < 5 || !strings.EqualFold(line[:4], "sep=") {
		return 0
	}
	if !strings.Contains(Delimiters, line[4:5]) || strings.Trim(line[5:], Delimiters+" ") != "" {
		return 0
	}
	return line[4]
}

// isFence recognises the lines around a table that was copied from Markdown.
func isFence(line string) bool {
	language, ok := strings.CutPrefix(strings.TrimSpace(line), "```")
	return ok && (language == "" || language == "csv" || language == "tsv")
}

func (r *csvReader) next() (Row, error) {
	for r.rest != "" || !r.ended {
		row, err := r.parse()
		if len(row.Raw) > maxRowBytes || errors.Is(err, errShort) && len(r.rest) > maxRowBytes {
			err = fmt.Errorf("the row is longer than %d MiB; a quote may be left open", maxRowBytes>>20)
		}
		if errors.Is(err, errShort) {
			if err := r.fill(); err != nil {
				return Row{}, err
			}
			continue
		}
		if err == nil {
			err = r.checkEncoding(row)
		}
		if err != nil {
			return Row{}, fmt.Errorf("line %d: %w", r.line, err)
		}
		if r.line == 1 && Declared(row.Raw) != 0 || isFence(row.Raw) {
			row.Cells = nil
		}
		r.rest = r.rest[len(row.Raw):]
		r.width = len(row.Cells)
		r.line += max(strings.Count(row.Raw, "\n"), strings.Count(row.Raw, "\r"))
		return row, nil
	}
	return Row{}, io.EOF
}

func (r *csvReader) checkEncoding(row Row) error {
	if r.encoding.Check(row.Raw) == nil {
		return nil
	}
	for _, c := range row.Cells { // NULs may pad the end of each
		if err := r.encoding.Check(c.Text); err != nil {
			return err
		}
	}
	return nil
}

func (r *csvReader) fill() error {
	if size := max(chunkBytes, len(r.rest)); len(r.buffer) < size {
		r.buffer = make([]byte, size)
	}
	n, err := io.ReadFull(r.source, r.buffer)
	r.rest += string(r.buffer[:n])
	r.ended = errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF)
	if r.ended {
		return nil
	}
	return err
}

func (r *csvReader) parse() (Row, error) {
	s := r.rest
	row := Row{Number: r.line, Cells: make([]Cell, 0, min(r.width, 64))}
	for at := 0; len(row.Cells) < MaxColumns; at++ {
		for at < len(s) && s[at] == ' ' {
			at++
		}
		start := at
		closed := at // the end of the quoted part, if there is one
		if at < len(s) && s[at] == '"' {
			closed = closingQuote(s, at)
		}
		if closed < 0 && r.ended {
			return Row{}, errors.New("a quote is never closed")
		}
		if closed < 0 {
			return Row{}, errShort
		}
		for at = closed; at < len(s) && s[at] != r.delimiter && s[at] != '\n' && s[at] != '\r'; {
			at++
		}
		if at+1 >= len(s) && !r.ended {
			return Row{}, errShort
		}
		raw := strings.TrimRight(s[start:at], " ")
		c := Cell{Text: raw, Start: int32(start), End: int32(start + len(raw)), Kind: String}
		switch {
		case closed == start:
		case int(c.End) == closed:
			c.Text = strings.ReplaceAll(raw[1:len(raw)-1], `""`, `"`)
		case strings.ContainsAny(raw, Delimiters+"\r\n"):
			return Row{}, errors.New("text follows a closing quote; double each quote inside a quoted cell")
		}
		row.Cells = append(row.Cells, c)
		if at == len(s) || s[at] != r.delimiter {
			if strings.HasPrefix(s[at:], "\r\n") {
				at++
			}
			row.Raw = s[:min(at+1, len(s))]
			return row, nil
		}
	}
	return Row{}, ErrWide
}

// closingQuote returns the offset after the quote that closes the one at open, or -1.
func closingQuote(s string, open int) int {
	for at := open + 1; ; at++ {
		skip := strings.IndexByte(s[at:], '"')
		if skip < 0 {
			return -1
		}
		at += skip + 1
		if at == len(s) || s[at] != '"' {
			return at
		}
	}
}

// IsQuoted reports whether a CSV's cell stands in quotes.
func (c Cell) IsQuoted() bool { return int(c.End-c.Start) != len(c.Text) }

// NeedsQuotes reports whether a text would be read as another without them.
func NeedsQuotes(text string, delimiter byte) bool {
	return strings.IndexByte(text, delimiter) >= 0 || strings.ContainsAny(text, "\r\n") ||
		strings.HasPrefix(text, `"`) || strings.Trim(text, " ") != text
}

// Quote spells a quoted cell.
func Quote(text string) string { return `"` + strings.ReplaceAll(text, `"`, `""`) + `"` }

// Splice appends a CSV's row with the texts of other cells, and all else as it
// was. A cell keeps its quotes, and gains them if needsQuotes says so.
func (r Row) Splice(out []byte, cells []Cell, needsQuotes func(string) bool) []byte {
	done := int32(0)
	for i, c := range r.Cells {
		text := cells[i].Text
		if text == c.Text {
			continue
		}
		if c.IsQuoted() || needsQuotes(text) {
			text = Quote(text)
		}
		out = append(out, r.Raw[done:c.Start]...)
		out = append(out, text...)
		done = c.End
	}
	return append(out, r.Raw[done:]...)
}
