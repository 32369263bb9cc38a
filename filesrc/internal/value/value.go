// Package value reads a cell's text as a number or a date, as people type them. No error quotes the text, and each
// continues a sentence that starts with the cell.
package value

import (
	"errors"
	"math/big"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"golang.org/x/text/unicode/norm"

	"github.com/redactkit/redactkit/internal/names"
	"github.com/redactkit/redactkit/internal/tabular/sheet"
)

// The reasons why a text is no number or date.
var (
	ErrNotNumber = errors.New("is not a number; leave its row out with a filter, or mend the file")
	ErrAmbiguous = errors.New("has a comma or point that may mark either thousands or decimals; " +
		"save the file with plain numbers")
	ErrDayFirst = errors.New("is a date that does not start with its year, so it cannot be ordered; " +
		"save dates as YYYY-MM-DD")
	errMixed = errors.New("is not of the kind it is compared with, among numbers, dates and text; " +
		"leave its row out with a filter")
)

// longest is the length past which a text is neither.
const longest = 100

type spellings struct{ plain, thousands, european, either, yearFirst, yearLast *regexp.Regexp }

var spelled = sync.OnceValue(func() spellings {
	return spellings{
		plain:     regexp.MustCompile(`^[+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d{1,3})?$`),
		thousands: regexp.MustCompile(`^[+-]?[1-9]\d{0,2}(?:(?:,\d{3})+|(?: \d{3})+)(?:\.\d+)?$`),
		european:  regexp.MustCompile(`^[+-]?(?:\d+|[1-9]\d{0,2}(?:(?:\.\d{3})+|(?: \d{3})+))(?:,\d+)?$`),
		either:    regexp.MustCompile(`^[+-]?[1-9]\d{0,2}[.,]\d{3}$`),
		yearFirst: regexp.MustCompile(`^(\d{4})[-/.年](\d\d?)[-/.月](\d\d?)日?` +
			`(?:[T ](\d\d?):(\d\d)(?::(\d\d(?:\.\d+)?))?)?$`),
		yearLast: regexp.MustCompile(`^(?:\d\d?[-/. ](?:\d\d?|[A-Za-z]{3,9})[-/. ]|[A-Za-z]{3,9} \d\d?,? )` +
			`(?:\d\d|\d{4})(?:[ T].*)?$`),
	}
})

// Plain spells alike the texts that look alike.
func Plain(text string) string {
	return strings.TrimSpace(strings.ReplaceAll(norm.NFC.String(text), "\u00a0", " "))
}

// Digits returns a number's text with no separators, in ASCII, and with a point for its decimals. A decimal comma is
// possible only in a file with semicolons, which is why such files have them.
func Digits(text string, decimalComma bool) (string, error) {
	if len(text) > longest {
		return "", ErrNotNumber
	}
	text = strings.ReplaceAll(strings.TrimSpace(norm.NFKC.String(text)), "−", "-")
	switch is := spelled(); {
	case text == "" || !strings.Contains("0123456789+-.", text[:1]):
		return "", ErrNotNumber
	case decimalComma && is.either.MatchString(text):
		return "", ErrAmbiguous
	case len(text) > 7 && (text[0] == '0' || text[0] == '+') && strings.Trim(text[1:], "0123456789") == "":
		// It is a code, such as a phone number, which a pattern would not know once it was respelled.
		return "", ErrNotNumber
	case is.plain.MatchString(text):
		return text, nil
	case is.thousands.MatchString(text):
		return strings.NewReplacer(",", "", " ", "").Replace(text), nil
	case !is.european.MatchString(text):
		return "", ErrNotNumber
	case !decimalComma:
		return "", ErrAmbiguous
	}
	return strings.NewReplacer(".", "", " ", "", ",", ".").Replace(text), nil
}

// Number reads a number exactly. See [Digits].
func Number(text string, decimalComma bool) (*big.Rat, error) {
	digits, err := Digits(text, decimalComma)
	if err != nil {
		return nil, err
	}
	n, ok := new(big.Rat).SetString(digits)
	if !ok {
		return nil, ErrNotNumber
	}
	return n, nil
}

// OfCell is [Number] for a cell. A code such as 00042 gives the number behind it, unless it is long enough to be a
// phone or ID number, which a total of one row would then show without its pattern.
func OfCell(c sheet.Cell, decimalComma bool) (*big.Rat, error) {
	const longestQuantity = 7
	if c.Display == sheet.Code && len(c.Text) <= longestQuantity {
		return Number(sheet.Float(c.Value).Text, false)
	}
	return Number(c.Text, decimalComma)
}

// Decimal spells a number exactly, or to 12 places if it has no end.
func Decimal(n *big.Rat) sheet.Cell {
	places, exact := n.FloatPrec()
	if !exact {
		places += 12
	}
	return sheet.Cell{Text: n.FloatString(places), Kind: sheet.Number}
}

// Date reads a date that starts with its year. For a text that is no date it returns the zero time.
func Date(text string) (time.Time, error) {
	if len(text) > longest {
		return time.Time{}, nil
	}
	text = norm.NFKC.String(Plain(text))
	if spelled().yearLast.MatchString(text) {
		return time.Time{}, ErrDayFirst
	}
	if date, err := time.Parse(time.RFC3339, text); err == nil {
		return date, nil
	}
	m := spelled().yearFirst.FindStringSubmatch(text)
	if m == nil {
		return time.Time{}, nil
	}
	for i := range m {
		if m[i] == "" {
			m[i] = "0"
		}
	}
	date, _ := time.Parse("2006 1 2 15 4 5", strings.Join(m[1:], " ")) // one that does not exist stays text
	return date, nil
}

// A Value is a cell as it is ordered: a number, a date or a text.
type Value struct {
	Number *big.Rat
	date   time.Time
	text   string
}

// Parse reads a text as the first of those that it can be.
func Parse(text string, decimalComma bool) (Value, error) {
	number, err := Number(text, decimalComma)
	if !errors.Is(err, ErrNotNumber) {
		return Value{Number: number}, err
	}
	date, err := Date(text)
	return Value{date: date, text: Plain(text)}, err
}

// Compare orders two values of one kind.
func (v Value) Compare(other Value) (int, error) {
	switch {
	case (v.Number == nil) != (other.Number == nil) || v.date.IsZero() != other.date.IsZero():
		return 0, errMixed
	case v.Number != nil:
		return v.Number.Cmp(other.Number), nil
	case !v.date.IsZero():
		return v.date.Compare(other.date), nil
	}
	return strings.Compare(v.text, other.text), nil
}

var totalLabels = []string{"total", "totals", "subtotal", "grandtotal", "合計", "総計", "總計", "小計"}

// IsTotals recognises a row of a label such as "Total" and nothing else but numbers.
func IsTotals(row sheet.Row, decimalComma bool) bool {
	first := slices.IndexFunc(row.Cells, func(c sheet.Cell) bool { return !c.IsBlank() && !c.Repeated })
	if first < 0 {
		return false
	}
	label := row.Cells[first].Text
	if len(label) > 16 || label[0]-'0' < 10 {
		return false
	}
	if !slices.Contains(totalLabels, strings.TrimRight(strings.ReplaceAll(names.Fold(label), " ", ""), ":")) {
		return false
	}
	return row.Width() > first+1 && !slices.ContainsFunc(row.Cells[first+1:], func(c sheet.Cell) bool {
		_, err := OfCell(c, decimalComma)
		return err != nil && !c.IsBlank()
	})
}
