package dbconn

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"math"
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/redactkit/redactkit/dbconn/internal/lineage"
	"github.com/redactkit/redactkit/internal/tabular/rowquery"
)

// maxResultBytes caps the JSON of a result's rows.
const maxResultBytes = 2 << 20

// A Result is some rows. As JSON it is what the tools return.
type Result struct {
	// Rows are JSON objects keyed by column.
	Rows      []json.RawMessage `json:"rows"`
	RowCount  int               `json:"row_count"`
	Truncated bool              `json:"truncated"`
	// Note says that a truncated result must not be totalled, or why an empty one may be empty.
	Note string `json:"note,omitempty"`

	list []byte // Rows as one array, whose bytes they share
}

// A kind is how a column's values become JSON.
type kind uint8

const (
	kindPlain kind = iota // by the value's Go type
	kindBool
	kindInteger
	kindFloat
	kindDecimal
	kindJSON
	kindBinary
	kindLocalTime // with no zone
	kindInstant   // in UTC
)

// class returns the type that the policy sees.
func (k kind) class(isText bool) lineage.Type {
	switch {
	case k == kindJSON:
		return lineage.JSON
	case k == kindBool || k == kindInteger || k == kindFloat || k == kindDecimal:
		return lineage.Number
	case isText:
		return lineage.Text
	}
	return lineage.Other
}

// rawRows are as a driver gave them. A cell is nil, a string, a number, bytes
// if it is binary, or a json.RawMessage if it is ready.
type rawRows struct {
	limit int
	// isMasked says which columns become tokens. Their length must not decide where a result is cut.
	isMasked []bool
	// stream, if set, takes every row, and none is kept.
	stream func(row []any) error

	names []string
	kinds []kind
	rows  [][]any
	// size and maskedSize count the bytes of the open cells and of the masked ones.
	size, maskedSize int
	// more says that a row did not fit, and err why none should have been read after it.
	more bool
	err  error
}

func newRawRows(limit int, columns []lineage.Value) *rawRows {
	r := &rawRows{limit: limit}
	for _, v := range columns {
		r.isMasked = append(r.isMasked, v.IsMasked())
	}
	return r
}

const (
	// tokenBytes is what a masked cell counts for in a result's size.
	tokenBytes     = 40
	maxMaskedBytes = 32 << 20
)

// add takes a row, or sets more if there is no room for it.
func (r *rawRows) add(row []any) {
	if r.stream != nil {
		r.err = r.stream(row)
		r.more = r.err != nil
		return
	}
	for i, cell := range row {
		size := &r.size
		if i < len(r.isMasked) && r.isMasked[i] {
			size = &r.maskedSize
		}
		switch cell := cell.(type) {
		case string:
			*size += len(cell)
		case []byte:
			*size += len(cell)
		}
	}
	// A driver's text can be half as long again as its JSON.
	r.more = len(r.rows) == r.limit || r.size > 2*maxResultBytes || r.maskedSize > maxMaskedBytes
	if !r.more {
		r.rows = append(r.rows, row)
	}
}

var errRowTooLarge = errors.New("one row is larger than the 2 MiB that a result may hold; leave out its largest columns")

func (r *rawRows) result() (*Result, error) {
	keys := make([][]byte, len(r.names))
	for i, name := range r.names {
		keys[i] = append(appendText(nil, name), ':')
	}
	out := make([]byte, 0, min(r.size+r.maskedSize+len(r.rows)*len(keys)*20+2, maxResultBytes))
	out = append(out, '[')
	result := &Result{Rows: make([]json.RawMessage, 0, len(r.rows)), Truncated: r.more}
	ends := []int{0}
	excess := 0 // by which the masked cells are longer than tokens
	for _, row := range r.rows {
		start := len(out)
		if start > 1 {
			out = append(out, ',')
		}
		out = append(out, '{')
		for i, cell := range row {
			if i > 0 {
				out = append(out, ',')
			}
			out = append(out, keys[i]...)
			before := len(out)
			out = appendValue(out, r.kinds[i], cell)
			if r.isMasked[i] {
				excess += len(out) - before - tokenBytes
			}
		}
		out = append(out, '}')
		if len(out)-excess > maxResultBytes {
			out = out[:start]
			result.Truncated = true
			break
		}
		ends = append(ends, len(out))
	}
	result.list = append(out, ']')
	for i, end := range ends[1:] {
		result.Rows = append(result.Rows, result.list[ends[i]+1:end:end])
	}
	result.RowCount = len(result.Rows)
	if result.Truncated && result.RowCount == 0 {
		return nil, errRowTooLarge
	}
	if result.Truncated {
		result.Note = rowquery.TruncatedNote
	}
	return result, nil
}

// appendText does not mend invalid UTF-8, since no rule could read what would be left.
func appendText(out []byte, text string) []byte {
	if !utf8.ValidString(text) {
		text = "<unsupported type: text that is not UTF-8>"
	}
	out, _ = jsontext.AppendQuote(out, text)
	return out
}

var sqlTime = regexp.MustCompile(`^\d{4}-\d\d-\d\d \d\d:\d\d(?::\d\d(?:\.\d+)?)?(?:Z|[-+]\d\d(?::\d\d)?)?$`)

func appendValue(out []byte, k kind, cell any) []byte {
	switch v := cell.(type) {
	case nil:
		return append(out, "null"...)
	case json.RawMessage:
		return append(out, v...)
	case []byte:
		return append(base64.StdEncoding.AppendEncode(append(out, '"'), v), '"')
	case int64:
		return appendNumber(out, k, strconv.FormatInt(v, 10))
	case uint64:
		return appendNumber(out, k, strconv.FormatUint(v, 10))
	case float32:
		return appendNumber(out, k, strconv.FormatFloat(float64(v), 'g', -1, 32))
	case float64:
		if k == kindDecimal { // SQLite keeps one as a float, of which 15 digits are sure
			v, _ = strconv.ParseFloat(strconv.FormatFloat(v, 'g', 15, 64), 64)
		}
		if size := math.Abs(v); size != 0 && size < 1e-6 || size >= 1e21 {
			return appendNumber(out, k, strconv.FormatFloat(v, 'g', -1, 64))
		}
		return appendNumber(out, k, strconv.FormatFloat(v, 'f', -1, 64))
	}
	text, _ := cell.(string)
	switch k {
	case kindBool, kindInteger, kindFloat:
		return appendNumber(out, k, text)
	case kindJSON:
		if value := jsontext.Value(text); utf8.ValidString(text) && value.Compact() == nil {
			return append(out, value...)
		}
	case kindLocalTime, kindInstant:
		if sqlTime.MatchString(text) {
			text = strings.Replace(text, " ", "T", 1)
			if k == kindInstant {
				text = strings.TrimSuffix(text, "+00") + "Z"
			}
		}
	}
	return appendText(out, text)
}

func appendNumber(out []byte, k kind, text string) []byte {
	switch {
	case k == kindBool && (text == "1" || text == "t"):
		return append(out, "true"...)
	case k == kindBool && (text == "0" || text == "f"):
		return append(out, "false"...)
	case k != kindDecimal && text != "" && (text[0] == '-' || text[0]-'0' < 10) && json.Valid([]byte(text)):
		return append(out, text...)
	}
	return appendText(out, text)
}
