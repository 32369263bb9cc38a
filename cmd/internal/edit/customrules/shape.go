package customrules

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// A splitter cuts a value into runs of its character classes, and single other characters.
// With the classes \d and [A-Z], "AB-12" is "AB", "-" and "12".
type splitter struct {
	classes []string
	runs    *regexp.Regexp
}

// otherLetters is the class of letters in scripts without case.
const otherLetters = `[\p{Lo}\p{Lm}]`

func newSplitter(classes ...string) splitter {
	return splitter{classes, regexp.MustCompile(`(?s)(` + strings.Join(classes, `+)|(`) + `+)|.`)}
}

var (
	strictSplitter = newSplitter(`\d`, `[A-Z]`, `[a-z]`, otherLetters)
	looseSplitter  = newSplitter(`[A-Za-z0-9]`, otherLetters)
)

// A run is consecutive characters of one class, or one separator, whose class is "".
type run struct{ class, text string }

var hyphens = regexp.MustCompile(`[\x{2010}-\x{2015}\x{2212}]`)

func (s splitter) split(value string) (runs []run) {
	value = hyphens.ReplaceAllString(norm.NFKC.String(value), "-")
	for _, m := range s.runs.FindAllStringSubmatch(value, -1) {
		r := run{text: m[0]}
		if i := slices.Index(m[1:], m[0]); i >= 0 {
			r.class = s.classes[i]
		}
		runs = append(runs, r)
	}
	return runs
}

// sameShape reports whether two runs are of one class, or are the same separator.
func sameShape(a, b run) bool { return a.class == b.class && (a.class != "" || a.text == b.text) }

// pattern returns a regular expression for the examples, or "" if they differ in shape. A run that all
// of them share is written literally if it is in a script without case, or with keepWords, has no digit.
func (s splitter) pattern(examples []string, keepWords bool) string {
	var all [][]run
	for _, example := range examples {
		runs := s.split(example)
		if len(all) > 0 && !slices.EqualFunc(all[0], runs, sameShape) {
			return ""
		}
		all = append(all, runs)
	}
	var out strings.Builder
	for i, first := range all[0] {
		shared := true
		var lengths []int
		for _, runs := range all {
			shared = shared && runs[i].text == first.text
			lengths = append(lengths, utf8.RuneCountInString(runs[i].text))
		}
		least := slices.Min(lengths)
		most := slices.Max(lengths)
		isWord := !strings.ContainsAny(first.text, "0123456789")
		switch {
		case shared && (first.class == "" || first.class == otherLetters || keepWords && isWord):
			out.WriteString(regexp.QuoteMeta(first.text))
		case most == 1:
			out.WriteString(first.class)
		case least == most:
			fmt.Fprintf(&out, "%s{%d}", first.class, least)
		default:
			fmt.Fprintf(&out, "%s{%d,%d}", first.class, least, most)
		}
	}
	return out.String()
}

// shapes lists the patterns that fit the examples. Of each splitter's patterns, those
// that mask most come first, so only a counter-example narrows the answer.
func shapes(examples []string) (patterns []string) {
	for _, s := range []splitter{strictSplitter, looseSplitter} {
		general := s.pattern(examples, false)
		if general == "" {
			continue
		}
		worded := s.pattern(examples, true)
		patterns = append(patterns, general, worded, `\b`+general+`\b`, `\b`+worded+`\b`, general+`\b`, worded+`\b`)
	}
	return patterns
}
