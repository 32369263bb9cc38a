package filesrc

import (
	"errors"
	"math/big"
	"regexp"
	"strings"
	"sync"
	"time"

	"golang.org/x/text/unicode/norm"

	"github.com/redactkit/redactkit/internal/tabular/sheet"
)

var (
	errNotNumber = errors.New("is not a number; leave its row out with a filter, or mend the file")
	errAmbiguous = errors.New("has a comma or point that may mark either thousands or decimals; save the file with plain numbers")
	errDayFirst  = errors.New("is a date that does not start with its year, so it cannot be ordered; save dates as YYYY-MM-DD")
	errMixed     = errors.New("is not of the kind it is compared with, among numbers, dates and text; leave its row out with a filter")
)

const longestValue = 100

type spellings struct{ plain, thousands, european, either, yearFirst, yearLast *regexp.Regexp }

var spelled = sync.OnceValue(func() spellings {
	return spellings{
		plain:     regexp.MustCompile(`^[+-]?(?:\d+\.?\d*|\.\d+)(?:[eE][+-]?\d{1,3})?$`),
		thousands: regexp.MustCompile(`^[+-]?[1-9]\d{0,2}(?:(?:,\d{3})+|(?: \d{3})+)(?:\.\d+)?$`),
		european:  regexp.MustCompile(`^[+-]?(?:\d+|[1-9]\d{0,2}(?:(?:\.\d{3})+|(?: \d{3})+))(?:,\d+)?$`),
		either:    regexp.MustCompile(`^[+-]?[1-9]\d{0,2}[.,]\d{3}$`),
		yearFirst: regexp.MustCompile(`^(\d{4})[-/.年](\d\d?)[-/.月](\d\d?)日?(?:[T ](\d\d?):(\d\d)(?::(\d\d(?:\.\d+)?))?)?$`),
		yearLast:  regexp.MustCompile(`^(?:\d\d?[-/. ](?:\d\d?|[A-Za-z]{3,9})[-/. ]|[A-Za-z]{3,9} \d\d?,? )(?:\d\d|\d{4})(?:[ T].*)?$`),
	}
})

// plain spells alike the texts that look alike.
func plain(text string) string {
	return strings.TrimSpace(strings.ReplaceAll(norm.NFC.String(text), "\u00a0", " "))
}

// parseNumber reads a number exactly. A decimal comma is possible only in a
// file with semicolons, which is why such files have them.
func parseNumber(text string, decimalComma bool) (*big.Rat, error) {
	if len(text) > longestValue {
		return nil, errNotNumber
	}
	text = strings.ReplaceAll(strings.TrimSpace(norm.NFKC.String(text)), "−", "-")
	switch is := spelled(); {
	case decimalComma && is.either.MatchString(text):
		return nil, errAmbiguous
	case len(text) > 7 && (text[0] == '0' || text[0] == '+') && strings.Trim(text[1:], "0123456789") == "":
		// It is a code, such as a phone number, which a pattern would not know once it was respelled.
		return nil, errNotNumber
	case is.plain.MatchString(text):
	case is.thousands.MatchString(text):
		text = strings.NewReplacer(",", "", " ", "").Replace(text)
	case !is.european.MatchString(text):
		return nil, errNotNumber
	case !decimalComma:
		return nil, errAmbiguous
	default:
		text = strings.NewReplacer(".", "", " ", "", ",", ".").Replace(text)
	}
	if n, ok := new(big.Rat).SetString(text); ok {
		return n, nil
	}
	return nil, errNotNumber
}

func (s *selection) number(c sheet.Cell) (*big.Rat, error) {
	return parseNumber(c.Text, s.source.Delimiter == ';')
}

// decimal spells a number exactly, or to 12 places if it has no end.
func decimal(n *big.Rat) sheet.Cell {
	places, exact := n.FloatPrec()
	if !exact {
		places += 12
	}
	return sheet.Cell{Text: n.FloatString(places), Kind: sheet.Number}
}

// A value is a cell as it is ordered: a number, a date or a text.
type value struct {
	number *big.Rat
	date   time.Time
	text   string
}

func parseValue(text string, decimalComma bool) (v value, err error) {
	if v.number, err = parseNumber(text, decimalComma); !errors.Is(err, errNotNumber) {
		return v, err
	}
	if v.text = plain(text); len(text) > longestValue {
		return v, nil
	}
	text = norm.NFKC.String(v.text)
	if spelled().yearLast.MatchString(text) {
		return v, errDayFirst
	}
	if date, err := time.Parse(time.RFC3339, text); err == nil {
		v.date = date
	} else if m := spelled().yearFirst.FindStringSubmatch(text); m != nil {
		for i := range m {
			if m[i] == "" {
				m[i] = "0"
			}
		}
		v.date, _ = time.Parse("2006 1 2 15 4 5", strings.Join(m[1:], " ")) // one that does not exist stays text
	}
	return v, nil
}

func (v value) compare(other value) (int, error) {
	switch {
	case (v.number == nil) != (other.number == nil) || v.date.IsZero() != other.date.IsZero():
		return 0, errMixed
	case v.number != nil:
		return v.number.Cmp(other.number), nil
	case !v.date.IsZero():
		return v.date.Compare(other.date), nil
	}
	return strings.Compare(v.text, other.text), nil
}
