package customrules

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// A splitter cuts a value into runs of its classes, and single other characters.
type splitter struct {
	classes []string
	runs    *regexp.Regexp
}

const digits, otherLetters = `\d`, `[\p{Lo}\p{Lm}]`

func newSplitter(classes ...string) splitter {
	return splitter{classes, regexp.MustCompile(`(?s)(` + strings.Join(classes, `+)|(`) + `+)|.`)}
}

var strict, loose = newSplitter(digits, `[A-Z]`, `[a-z]`, otherLetters), newSplitter(`[A-Za-z0-9]`, otherLetters)

// A run's class is "" if it is a separator.
type run struct{ class, text string }

var hyphens = regexp.MustCompile(`[\x{2010}-\x{2015}\x{2212}]`)

func (s splitter) split(value string) (runs []run) {
	for _, m := range s.runs.FindAllStringSubmatch(hyphens.ReplaceAllString(norm.NFKC.String(value), "-"), -1) {
		r := run{text: m[0]}
		if i := slices.Index(m[1:], m[0]); i >= 0 {
			r.class = s.classes[i]
		}
		runs = append(runs, r)
	}
	return runs
}

// pattern returns "" unless the examples share a shape. With keepWords, a run
// of letters that all of them have is spelt out. One in a script without case always is.
func (s splitter) pattern(examples []string, keepWords bool) string {
	var all [][]run
	for _, example := range examples {
		all = append(all, s.split(example))
		if !slices.EqualFunc(all[0], all[len(all)-1], func(a, b run) bool { return a.class == b.class && (a.class != "" || a.text == b.text) }) {
			return ""
		}
	}
	var out strings.Builder
	for i, first := range all[0] {
		same, lengths := true, []int{}
		for _, runs := range all {
			same, lengths = same && runs[i].text == first.text, append(lengths, utf8.RuneCountInString(runs[i].text))
		}
		switch least, most := slices.Min(lengths), slices.Max(lengths); {
		case same && (first.class == "" || first.class == otherLetters || keepWords && !strings.ContainsAny(first.text, "0123456789")):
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

// shapes lists the patterns that fit the examples. Of each splitter's, those
// that mask most come first, so only a counter-example narrows the answer.
func shapes(examples []string) (patterns []string) {
	for _, s := range []splitter{strict, loose} {
		general, worded := s.pattern(examples, false), s.pattern(examples, true)
		if general != "" {
			patterns = append(patterns, general, worded, `\b`+general+`\b`, `\b`+worded+`\b`, general+`\b`, worded+`\b`)
		}
	}
	return patterns
}
