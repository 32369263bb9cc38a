package filesrc

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/redactkit/redactkit/internal/tabular/sheet"
	"github.com/redactkit/redactkit/internal/tabular/table"
	"github.com/redactkit/redactkit/registry"
)

const (
	maxTextBytes = 512 << 10
	// lookAhead is read past a cut, to see whether it would split a value.
	lookAhead = 32 << 10
)

// A TextQuery is the arguments of file_read.
type TextQuery struct {
	Path string `json:"path"`
	// MaxBytes is 512 KiB by default, and at most.
	MaxBytes int `json:"max_bytes"`
	// Encoding replaces [Fence.Encoding].
	Encoding string `json:"encoding"`
}

// A Text is the result of file_read.
type Text struct {
	Path string `json:"path"`
	// Table is the file's base name.
	Table string `json:"table"`
	Text  string `json:"text"`
	// Truncated is set if the file goes on. The text never ends inside a value
	// that would be masked, so it may be shorter than was asked.
	Truncated bool `json:"truncated"`
}

// ReadText reads the start of a text file. It refuses a table, on which column
// rules would not fire. Masking is nil if the result will not be redacted.
func (f Fence) ReadText(ctx context.Context, q TextQuery, masking registry.Masking) (*Text, error) {
	if q.MaxBytes < 0 {
		return nil, errors.New("max_bytes cannot be negative")
	}
	file, closer, err := f.open(ctx, q.Path, masking)
	if err != nil {
		return nil, err
	}
	defer func() { _ = closer.Close() }() // it was only read
	file.Encoding = cmp.Or(q.Encoding, file.Encoding)
	if slices.ContainsFunc(file.Names, sheet.IsBook) {
		return nil, errors.New("file_read does not read workbooks, since column rules would not fire; use xlsx_read")
	}
	isTable := slices.ContainsFunc(file.Names, sheet.IsCSV)
	if !isTable {
		if isTable, err = table.IsRuled(ctx, file, masking); err != nil {
			return nil, err
		}
	}
	if isTable {
		return nil, errors.New("file_read does not read tables, since column rules would not fire; use csv_read")
	}
	limit := min(cmp.Or(q.MaxBytes, maxTextBytes), maxTextBytes)
	text, err := decode(file, limit+lookAhead)
	if err != nil {
		return nil, err
	}
	end, err := cut(ctx, text, limit, masking)
	if err != nil {
		return nil, err
	}
	return &Text{Path: q.Path, Table: file.Names[0], Text: text[:end], Truncated: end < len(text)}, nil
}

func decode(file table.File, limit int) (string, error) {
	encoding, err := sheet.ParseEncoding(file.Encoding)
	if err != nil {
		return "", fmt.Errorf("the encoding %w", err)
	}
	if encoding, err = encoding.For(file.Data); err != nil {
		return "", err
	}
	data, err := io.ReadAll(io.LimitReader(encoding.Reader(file.Data), int64(limit)+1))
	text := string(data)
	text = text[:wholeRunes(text, limit)]
	return text, cmp.Or(err, encoding.Check(text))
}

// wholeRunes returns the nearest end of a character at or before an offset.
func wholeRunes(text string, at int) int {
	if at >= len(text) {
		return len(text)
	}
	for least := max(at-utf8.UTFMax, 0); at > least && !utf8.RuneStart(text[at]); {
		at--
	}
	return at
}

// cut returns where a text is to end. No rule would match half a value.
func cut(ctx context.Context, text string, limit int, masking registry.Masking) (int, error) {
	at := wholeRunes(text, limit)
	if at == len(text) || masking == nil {
		return at, nil
	}
	if m, ok := masking.(table.FileMasking); ok {
		return m.Cut(ctx, text, at)
	}
	return strings.LastIndexByte(text[:at], '\n') + 1, nil
}
