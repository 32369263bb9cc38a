package scan

import (
	"errors"
	"fmt"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"sync"

	"github.com/redactkit/redactkit/internal/textnorm"
	"github.com/redactkit/redactkit/redact/internal/dfa"
)

// A Form is one way in which a rule's values are written.
type Form struct {
	Pattern string `toml:"pattern"`
	// Validate names a checksum that a match must pass. With Context, a match
	// near one of the words needs no checksum, and one far from them needs a
	// checksum that is strong enough to stand alone.
	Validate string   `toml:"validate"`
	Context  []string `toml:"context"`
	// ExceptUnder lists words as Context does. The form does not run on a text whose key holds one.
	ExceptUnder []string `toml:"except_under"`
	// Refine names a function that trims a match or rejects it.
	Refine []string `toml:"refine"`
	// Guess makes every match a [Guess].
	Guess bool `toml:"guess"`
}

// A FormError names the key of a [Form] that is wrong.
type FormError struct{ Key, Problem string }

// A role is what one pattern of the texts' automaton is for. A list of context words has the zero role.
type role struct {
	form   *form
	signal uint32
}

// A Builder gathers rules under numbers of the caller's choosing.
type Builder struct {
	scanner  Scanner
	patterns []*dfa.Pattern
	// keyPatterns are for the keys' automaton. The ids of lists of words are shared by the forms that list the same.
	keyPatterns []*dfa.Pattern
	wordLists   map[string]int
}

// Build returns the Scanner. The Builder must not be used again.
func (b *Builder) Build() (*Scanner, error) {
	var err error
	b.scanner.texts, err = newSet(b.patterns)
	if err != nil {
		return nil, err
	}
	b.scanner.keys, err = newSet(b.keyPatterns)
	return &b.scanner, err
}

// emptySet serves every Scanner with no patterns, such as an owner's keywords, since a Set's alphabet is large.
var emptySet = sync.OnceValues(func() (*dfa.Set, error) { return dfa.NewSet(nil) })

func newSet(patterns []*dfa.Pattern) (*dfa.Set, error) {
	if len(patterns) == 0 {
		return emptySet()
	}
	return dfa.NewSet(patterns)
}

func (b *Builder) addForKeys(p *dfa.Pattern, r keyRole) int {
	b.keyPatterns = append(b.keyPatterns, p)
	b.scanner.keyRoles = append(b.scanner.keyRoles, r)
	return len(b.keyPatterns) - 1
}

func (b *Builder) add(p *dfa.Pattern, r role) int {
	b.patterns = append(b.patterns, p)
	b.scanner.roles = append(b.scanner.roles, r)
	return len(b.patterns) - 1
}

// AddSignal adds a pattern that masks nothing, but sets a bit of [View.Signals] where it may match. A
// search for it thus costs no pass of its own.
func (b *Builder) AddSignal(bit int, expr string) error {
	p, err := parse(expr)
	if err != nil {
		return err
	}
	b.add(p, role{signal: 1 << bit})
	return nil
}

// AddForm adds a pattern to a rule, and returns all that is wrong with it.
func (b *Builder) AddForm(rule int, spec Form) (problems []FormError) {
	f := &form{rule: rule, context: noContext, exception: noContext}
	if spec.Guess {
		f.tier = Guess
	}
	if spec.Validate != "" {
		sum, ok := checksums[spec.Validate]
		if !ok {
			problem := "unknown checksum; use one of " + strings.Join(Checksums(), ", ")
			problems = append(problems, FormError{"validate", problem})
		}
		f.checksum = sum
	}
	for _, name := range spec.Refine {
		refine, ok := refiners[name]
		if !ok {
			problems = append(problems, FormError{"refine", "unknown function"})
		}
		f.refiners = append(f.refiners, refine)
	}
	if slices.Contains(spec.Refine, "ja_surname") {
		f.prefilter = mayHoldSurname
	}
	if len(spec.Context) > 0 {
		var err error
		f.context, err = b.addWords(spec.Context, contextWords)
		if err != nil {
			problems = append(problems, FormError{"context", err.Error()})
		}
	}
	var err error
	if len(spec.ExceptUnder) > 0 {
		f.exception, err = b.addWords(spec.ExceptUnder, exceptionWords)
		if err != nil {
			problems = append(problems, FormError{"except_under", err.Error()})
		}
	}
	f.pattern, err = parse(spec.Pattern)
	if err == nil {
		b.add(f.pattern, role{form: f})
		return problems
	}
	f.slow, err = slowPattern(spec.Pattern, err)
	if err != nil {
		return append(problems, FormError{"pattern", Describe(err)})
	}
	b.scanner.slow = append(b.scanner.slow, f)
	return problems
}

// Describe says what is wrong with a pattern without quoting it, since a
// pattern may spell out a secret.
func Describe(err error) string {
	if bad, ok := errors.AsType[*syntax.Error](err); ok {
		return "invalid pattern: " + bad.Code.String()
	}
	return err.Error()
}

func parse(expr string) (*dfa.Pattern, error) {
	tree, err := syntax.Parse(expr, syntax.Perl)
	if err != nil {
		return nil, err
	}
	normalise(tree)
	return dfa.NewPattern(tree)
}

// addWords adds a list of words as one pattern, and returns the number that forms and keys know it by.
func (b *Builder) addWords(words []string, as keyUse) (int, error) {
	var choices []string
	for _, word := range words {
		word = strings.TrimSpace(textnorm.String(word))
		if word == "" {
			return 0, errors.New("a context word is blank")
		}
		expr := strings.ReplaceAll(regexp.QuoteMeta(word), " ", "[ _-]?")
		if isAlnum(word[0]) {
			expr = `(?:\b|_)` + expr
		}
		if isAlnum(word[len(word)-1]) {
			expr += `s?(?:\b|_)`
		}
		choices = append(choices, expr)
	}
	expr := "(?i)" + strings.Join(choices, "|")
	name := fmt.Sprint(as, expr)
	if id, ok := b.wordLists[name]; ok {
		return id, nil
	}
	p, err := parse(expr)
	if err != nil {
		return 0, fmt.Errorf("too many words: %s", Describe(err))
	}
	id := len(b.keyPatterns)
	if as == contextWords {
		id = b.add(p, role{})
	}
	b.addForKeys(p, keyRole{as: as, list: id})
	if b.wordLists == nil {
		b.wordLists = map[string]int{}
	}
	b.wordLists[name] = id
	return id, nil
}

// normalise respells a pattern as its texts will be, so that one typed with
// full-width brackets still matches.
func normalise(node *syntax.Regexp) {
	for _, sub := range node.Sub {
		normalise(sub)
	}
	if len(node.Rune) == 0 || slices.Max(node.Rune) < 0x80 {
		return
	}
	if node.Op == syntax.OpLiteral {
		if folded := textnorm.String(string(node.Rune)); folded != "" {
			node.Rune = []rune(folded)
		}
		return
	}
	normaliseClass(node)
}

// normaliseClass gives a character class the ASCII forms of the full-width characters that it names.
func normaliseClass(node *syntax.Regexp) {
	inst := syntax.Inst{Rune: node.Rune}
	negated := node.Rune[len(node.Rune)-1] == '\U0010ffff'
	var ascii [0x80]bool
	for c := range ascii {
		ascii[c] = inst.MatchRune(rune(c))
	}
	for _, span := range [][2]rune{{'！', '～'}, {'‐', '―'}, {'−', '−'}, {'　', '　'}} {
		for r := span[0]; r <= span[1]; r++ {
			if inst.MatchRune(r) != negated {
				ascii[textnorm.Fold(r)[0]] = !negated
			}
		}
	}
	var ranges []rune
	for c, in := range ascii {
		if last := len(ranges) - 1; in && last > 0 && ranges[last] == rune(c-1) {
			ranges[last]++
		} else if in {
			ranges = append(ranges, rune(c), rune(c))
		}
	}
	for i := 0; i < len(node.Rune); i += 2 {
		low := max(node.Rune[i], 0x80)
		high := node.Rune[i+1]
		if last := len(ranges) - 1; high >= 0x80 && last > 0 && ranges[last] == low-1 {
			ranges[last] = high
		} else if high >= 0x80 {
			ranges = append(ranges, low, high)
		}
	}
	node.Rune = ranges
}

func isDigit(c byte) bool  { return c-'0' < 10 }
func isLetter(c byte) bool { return (c|0x20)-'a' < 26 }
func isUpper(c byte) bool  { return c-'A' < 26 }
func isLower(c byte) bool  { return c-'a' < 26 }
func isAlnum(c byte) bool  { return isDigit(c) || isLetter(c) }
