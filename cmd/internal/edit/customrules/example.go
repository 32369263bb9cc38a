package customrules

import (
	"regexp"
	"regexp/syntax"
	"slices"
	"unicode"
)

const (
	maxExample      = 128
	unboundedRepeat = 4
)

var barsOutsideClasses = regexp.MustCompile(`\\Q.*?(?:\\E|$)|\\.|\[\^?\]?(?:\[:\w+:\]|\\.|[^\]\\])*\]|\|`)

// Example makes up a value that a pattern would match. It returns the pattern
// itself if that does not parse, or if the value would be empty or too long.
func Example(pattern string) string {
	// The parser would merge b|a into a class, and so lose which came first.
	tree, err := syntax.Parse(barsOutsideClasses.ReplaceAllStringFunc(pattern, func(s string) string {
		if s == "|" {
			return "()|"
		}
		return s
	}), syntax.Perl)
	if err != nil {
		return pattern
	}
	if value := generate(tree); len(value) > 0 && len(value) <= maxExample {
		return string(value)
	}
	return pattern
}

// generate returns a string that re matches. It cuts the string short just past maxExample,
// so that nested repeats cost little.
func generate(re *syntax.Regexp) (value []rune) {
	switch re.Op {
	case syntax.OpLiteral:
		value = re.Rune
	case syntax.OpCharClass:
		value = representative(re.Rune)
	case syntax.OpAnyChar, syntax.OpAnyCharNotNL:
		value = []rune{'x'}
	case syntax.OpCapture, syntax.OpAlternate:
		value = generate(re.Sub[0])
	case syntax.OpConcat:
		for _, sub := range re.Sub {
			value = append(value, generate(sub)...)
		}
	case syntax.OpStar, syntax.OpPlus, syntax.OpRepeat:
		count := re.Min
		if re.Op != syntax.OpRepeat || re.Max < 0 {
			count = max(count, unboundedRepeat)
		}
		value = slices.Repeat(generate(re.Sub[0]), count)
	}
	return value[:min(len(value), maxExample+1)]
}

// representative returns one readable character of a class, given as pairs of first and last characters.
func representative(ranges []rune) []rune {
	for _, preferred := range "0Aa 一あア" {
		for pair := range slices.Chunk(ranges, 2) {
			if pair[0] <= preferred && preferred <= pair[1] {
				return []rune{preferred}
			}
		}
	}
	for pair := range slices.Chunk(ranges, 2) {
		if first := max(pair[0], '!'); first <= pair[1] && unicode.IsPrint(first) {
			return []rune{first}
		}
	}
	return ranges[:min(len(ranges), 1)]
}
