package field

import (
	"slices"
	"strings"

	"github.com/redactkit/redactkit/redact/internal/scan"
)

// A schema, or a manual's table of parameters, has a row for each column: last_name | text | YES. Such a row reads
// as a header. What gives it away is that the rows below have the same sort of word in the same place.

// A schemaWord is a sort of cell that describes a column.
type schemaWord uint8

const (
	noSchemaWord schemaWord = iota
	typeWord
	yesOrNo
)

var (
	typeWords = wordSet(`string str text tinytext mediumtext longtext citext char nchar varchar nvarchar varchar2 character
		int int2 int4 int8 int32 int64 integer tinyint smallint mediumint bigint serial bigserial long number numeric decimal
		float float32 float64 double real money bool boolean bit date time datetime datetime2 timestamp timestamptz interval
		uuid json jsonb blob bytea bytes binary varbinary enum array object list map inet
		文字列 整数 数値 日付 日時 真偽値 字串 整數 數值 布林`)
	answerWords = wordSet("yes no true false")
)

// schemaWordOf judges a cell by its first word, as in varchar(20) or timestamp with time zone.
func schemaWordOf(text string) schemaWord {
	if len(text) > longestLabel {
		return noSchemaWord
	}
	text = strings.ToLower(text)
	if answerWords[text] {
		return yesOrNo
	}
	word := text
	if end := strings.IndexAny(text, " (<["); end >= 0 {
		word = text[:end]
	}
	rest := text[len(word):]
	isWhole := !strings.HasPrefix(rest, " ") || hasAnyPrefix(rest, " varying", " with", " precision", " unsigned", " | ")
	if typeWords[word] && isWhole {
		return typeWord
	}
	return noSchemaWord
}

// A SchemaTest tells the rows of a schema from those of data. The zero value takes all for data.
type SchemaTest struct {
	// cue is the header's first column that masks, and description a later one whose name is a schema's word.
	cue, description int
	word             schemaWord
}

// NewSchemaTest makes the test for a header, given each column's name and what the rules make of it.
func NewSchemaTest(columns int, column func(i int) (string, *scan.Key)) SchemaTest {
	test := SchemaTest{cue: -1}
	for i := range columns {
		name, key := column(i)
		switch {
		case key.IsCue() && test.cue >= 0:
			return SchemaTest{}
		case key.IsCue():
			test.cue = i
		case test.cue >= 0 && schemaWordOf(name) != noSchemaWord:
			test.description = i
			test.word = schemaWordOf(name)
			return test
		}
	}
	return SchemaTest{}
}

// Holds reports whether a row describes a column, given the text of each of its cells.
func (t SchemaTest) Holds(cell func(i int) string) bool {
	if t.word == noSchemaWord || schemaWordOf(cell(t.description)) != t.word {
		return false
	}
	name := cell(t.cue)
	return !strings.Contains(name, " ") && (!isCapitalised(name) || scan.IsOrdinary(name))
}

// A plainHeader is a row that no rule takes notice of. It may be a title above the real header, so the rows
// below it are tried as headers too, unless they are plainly its data.
type plainHeader struct {
	columns int
	// isWhole is set if each cell has a label, which a title's do not.
	isWhole bool
	// listsColumns is set for a catalogue's answer, whose rows name columns.
	listsColumns bool
}

func newPlainHeader(text string, row []cell) plainHeader {
	h := plainHeader{columns: len(row), isWhole: true}
	for i, c := range row {
		label := c.in(text)
		isOutsideBox := label == "" && (i == 0 || i == len(row)-1) && byteAt(text, row[0].end) == bar
		h.isWhole = h.isWhole && (isOutsideBox || !isOddLabel(label) && countDigits(label) == 0)
		h.listsColumns = h.listsColumns || strings.EqualFold(label, "column_name")
	}
	return h
}

// hasBelow reports whether a row is the header's data: it names a column, or has a number that is no year.
func (h plainHeader) hasBelow(text string, row []cell) bool {
	return h.listsColumns || h.isWhole && slices.ContainsFunc(row, func(c cell) bool {
		value := c.in(text)
		return value != "" && len(value) != len("2006") && countDigits(value) == len(value)
	})
}
