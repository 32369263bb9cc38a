// Package customrules keeps an operator's own rules: keywords and patterns in
// the profile "custom", and imported packs. It also writes patterns from examples.
package customrules

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/redactkit/redactkit/internal/token"
	"github.com/redactkit/redactkit/redact"
)

// The kinds of rule, as a profile spells them.
const (
	Keyword = "keyword"
	Regex   = "regex"
)

const (
	// priority is above the general rules, and below those with a checksum.
	priority        = 60
	maxLabel        = 32
	maxPattern      = 512
	maxKeywords     = 10_000
	maxKeywordRunes = 256
)

// A Rule is a saved rule, as it is listed.
type Rule struct {
	ID       string   `json:"id"`
	Category string   `json:"category"`
	Label    string   `json:"label"`
	Kind     string   `json:"kind"`
	Keywords []string `json:"keywords"`
	Pattern  *string  `json:"pattern"`
	// Example is the first keyword, or a value made up from the pattern.
	Example string `json:"example"`
	Enabled bool   `json:"enabled"`
}

// An Input is a rule to save or to try.
type Input struct {
	ID       string   `json:"id"`
	Label    string   `json:"label"`
	Category string   `json:"category"`
	Kind     string   `json:"kind"`
	Keywords []string `json:"keywords"`
	Pattern  string   `json:"pattern"`
	Enabled  *bool    `json:"enabled"`
	// KeepOff leaves the profile "custom" switched off if it is. Otherwise saving an enabled rule switches it on.
	KeepOff bool `json:"keep_off"`
	// Expect is the [Rule] that an edit started from.
	Expect json.RawMessage `json:"expect"`
}

var (
	ruleID      = regexp.MustCompile(`^[a-z][a-z0-9_-]{0,63}$`)
	errRuleID   = errors.New("a rule's id is a lower-case letter, then up to 63 of a-z, 0-9, _ and -")
	errEncoding = errors.New("the text is not UTF-8; save it as UTF-8")
	errNoLabel  = fmt.Errorf("the label must be one line of 1 to %d characters", maxLabel)
)

// clean trims an input and checks all that it gives. Saves and dry runs share it.
func (in *Input) clean() (err error) {
	in.Label = strings.TrimSpace(in.Label)
	in.Pattern = strings.TrimSpace(in.Pattern)
	if in.Kind == "pattern" {
		in.Kind = Regex
	}
	in.Keywords, err = cleanKeywords(in.Keywords)
	if err != nil {
		return err
	}
	switch {
	case !utf8.ValidString(in.Label + in.Pattern):
		return errEncoding
	case in.ID != "" && !ruleID.MatchString(in.ID):
		return errRuleID
	case utf8.RuneCountInString(in.Label) > maxLabel || strings.ContainsFunc(in.Label, unicode.IsControl):
		return errNoLabel
	case in.Category != "" && !token.ValidCategory(in.Category):
		return errors.New("a category is 1 to 32 of A-Z, 0-9 and _")
	case in.Kind != Keyword && in.Kind != Regex:
		return errors.New(`the kind must be "keyword" or "regex"`)
	case in.Keywords != nil && in.Pattern != "":
		return errors.New("give keywords or a pattern, not both")
	case in.Kind == Keyword && in.Keywords == nil:
		return errors.New("a keyword rule needs at least one keyword")
	case in.Kind == Regex && (in.Pattern == "" || utf8.RuneCountInString(in.Pattern) > maxPattern):
		return fmt.Errorf("a pattern is 1 to %d characters", maxPattern)
	}
	m, err := compileRule(in.rule())
	if err != nil {
		return err
	}
	return m.Close()
}

// cleanKeywords trims terms, and drops blank and repeated ones.
func cleanKeywords(terms []string) (kept []string, _ error) {
	if len(terms) > maxKeywords {
		return nil, fmt.Errorf("a rule takes at most %d keywords", maxKeywords)
	}
	seen := map[string]bool{"": true}
	for i, term := range terms {
		if !utf8.ValidString(term) {
			return nil, errEncoding
		}
		term = strings.TrimFunc(term, func(r rune) bool { return unicode.IsSpace(r) || unicode.Is(unicode.Cf, r) })
		if n := utf8.RuneCountInString(term); n == 1 || n > maxKeywordRunes {
			return nil, fmt.Errorf("keyword %d must be 2 to %d characters", i+1, maxKeywordRunes)
		}
		if !seen[term] {
			seen[term] = true
			kept = append(kept, term)
		}
	}
	return kept, nil
}

func (in Input) rule() redact.Rule {
	return redact.Rule{
		Type:     in.Kind,
		Category: cmp.Or(in.Category, "CUSTOM"),
		Priority: new(priority),
		Values:   slices.Clone(in.Keywords),
		Pattern:  in.Pattern,
	}
}

// singleRuleConfig returns a config of one rule, which is switched on and has the id "it".
func singleRuleConfig(rule redact.Rule) redact.Config {
	rule.Enabled = nil
	return redact.Config{Profiles: []string{}, Rules: map[string]redact.Rule{"it": rule}}
}

// compileRule returns a manager for one rule that needs nothing of the home.
func compileRule(rule redact.Rule) (*redact.Manager, error) {
	m, err := redact.New(singleRuleConfig(rule), nil)
	return m, ruleError(err)
}

// ruleError shortens the error of a [singleRuleConfig] to one line: the rule's keys and what is wrong with them.
func ruleError(err error) error {
	if err == nil {
		return nil
	}
	if mistakes := errors.Unwrap(err); mistakes != nil {
		err = mistakes
	}
	return errors.New(strings.NewReplacer("redaction.rules.it.", "", "\n", "; ").Replace(err.Error()))
}
