package rules

import (
	"math/big"
	"regexp"
	"strconv"
	"strings"

	"github.com/redactkit/redactkit/internal/textnorm"
	"github.com/redactkit/redactkit/internal/token"
)

// A Hint is an action that leaves a little of a value beside its token.
type Hint struct {
	Name string
	// Of returns what to show of a normalised value, or "" for nothing.
	Of func(value string) string
}

// Hints are the built-in ones, by the config's word for each.
var Hints = map[string]func(string) string{"year": yearOf, "range": rangeOf, "domain": domainOf}

// For returns what follows a value's token. It is never the whole value.
func (h *Hint) For(value string) string {
	value = strings.TrimSpace(textnorm.String(value))
	text := h.Of(value)
	if strings.EqualFold(text, value) {
		return ""
	}
	return token.Hint(h.Name, text)
}

var (
	commonYear = regexp.MustCompile(`(?:^|\D)((?:18|19|20)\d\d)(?:[01]\d[0-3]\d)?(?:\D|$)`)
	eraYear    = regexp.MustCompile(`(明治|大正|昭和|平成|令和|民國|民国) ?(\d{1,3}|元)`)
	// yearsBeforeEra has the year before the first of each Japanese era, and of the Minguo calendar.
	yearsBeforeEra = map[string]int{"明治": 1867, "大正": 1911, "昭和": 1925, "平成": 1988, "令和": 2018, "民國": 1911, "民国": 1911}
)

func yearOf(date string) string {
	if match := eraYear.FindStringSubmatch(date); match != nil {
		year, _ := strconv.Atoi(strings.ReplaceAll(match[2], "元", "1"))
		return strconv.Itoa(yearsBeforeEra[match[1]] + year)
	}
	if match := commonYear.FindStringSubmatch(date); match != nil {
		return match[1]
	}
	return ""
}

// amount is one number, with at most a currency or a unit around it. A unit
// that multiplies, such as k or 万, would make the range wrong, so it is not one.
var amount = regexp.MustCompile(
	`^(-?)(?:[A-Z]{0,3} ?\p{Sc}?)(-?)(\d+|\d{1,3}(?:,\d{3})+)(?:\.\d+)? ?(?:[A-Z]{3}|[\p{Sc}%円元歳歲]|kg|cm)?$`)

// rangeOf gives the numbers that share a value's first digit and its length: 30..39, 50000..59999.
func rangeOf(number string) string {
	match := amount.FindStringSubmatch(number)
	if match == nil {
		return ""
	}
	whole, _ := new(big.Int).SetString(strings.ReplaceAll(match[3], ",", ""), 10)
	digits := whole.String()
	low := digits[:1] + strings.Repeat("0", len(digits)-1)
	high := digits[:1] + strings.Repeat("9", len(digits)-1)
	if len(digits) == 1 {
		low = "0"
		high = "9"
	}
	if match[1]+match[2] != "" {
		return "-" + high + "..-" + low
	}
	return low + ".." + high
}

var mailDomain = regexp.MustCompile(`^[^@\s]+@([\pL\pN.-]+)$`)

func domainOf(address string) string {
	if match := mailDomain.FindStringSubmatch(address); match != nil {
		return strings.ToLower(match[1])
	}
	return ""
}
