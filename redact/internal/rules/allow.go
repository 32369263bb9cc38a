package rules

import (
	"regexp"
	"slices"
	"strings"

	"github.com/redactkit/redactkit/internal/textnorm"
)

// An AllowList holds the values that only field rules mask. The zero value is empty.
type AllowList struct {
	values   map[string]bool
	patterns []*regexp.Regexp
}

// Add allows a value, in any letter case.
func (a *AllowList) Add(value string) {
	if a.values == nil {
		a.values = map[string]bool{}
	}
	a.values[allowForm(value)] = true
}

// AddPattern allows the values that a pattern matches. A pattern with neither ^
// nor $ must match the whole value.
func (a *AllowList) AddPattern(expr string) error {
	pattern, err := regexp.Compile(expr)
	if err != nil {
		return err
	}
	isAnchored := strings.HasPrefix(strings.TrimPrefix(expr, "(?i)"), "^") || strings.HasSuffix(expr, "$")
	if !isAnchored {
		pattern, err = regexp.Compile("^(?:" + expr + ")$")
		if err != nil {
			return err
		}
	}
	a.patterns = append(a.patterns, pattern)
	return nil
}

// Has reports whether a value is allowed.
func (a *AllowList) Has(value string) bool {
	if len(a.values) > 0 && a.values[allowForm(value)] {
		return true
	}
	return slices.ContainsFunc(a.patterns, func(pattern *regexp.Regexp) bool {
		return pattern.MatchString(textnorm.String(value))
	})
}

func allowForm(value string) string {
	return strings.ToLower(strings.TrimSpace(textnorm.String(value)))
}
