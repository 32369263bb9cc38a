package customrules

import (
	"fmt"
	"regexp"
	"regexp/syntax"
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

const (
	// otherLetters is the class of letters in scripts without case.
	otherLetters  = `[\p{Lo}\p{Lm}]`
	letterOrDigit = `[A-Za-z0-9]`
)

func newSplitter(classes ...string) splitter {
	return splitter{classes, regexp.MustCompile(`(?s)(` + strings.Join(classes, `+)|(`) + `+)|.`)}
}

var (
	strictSplitter = newSplitter(`\d`, `[A-Z]`, `[a-z]`, otherLetters)
	looseSplitter  = newSplitter(letterOrDigit, otherLetters)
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

// columns splits the examples, and returns for each position the runs that they have there.
// It returns nil if the examples differ in shape.
func (s splitter) columns(examples []string) (columns [][]run) {
	first := s.split(examples[0])
	columns = make([][]run, len(first))
	for _, example := range examples {
		runs := s.split(example)
		if !slices.EqualFunc(first, runs, sameShape) {
			return nil
		}
		for i, r := range runs {
			columns[i] = append(columns[i], r)
		}
	}
	return columns
}

// columnPattern returns a pattern for the runs at one position. What they share stays as it is, unless
// it is digits, which count up. With needsDigit, a run of letters and digits must have a digit.
func columnPattern(runs []run, needsDigit bool) string {
	class := runs[0].class
	prefix := sharedPrefix(runs)
	var lengths []int
	hasDigits := true
	for _, r := range runs {
		lengths = append(lengths, utf8.RuneCountInString(r.text[len(prefix):]))
		hasDigits = hasDigits && strings.ContainsAny(r.text, digits)
	}
	least := slices.Min(lengths)
	most := slices.Max(lengths)
	if needsDigit && hasDigits && class == letterOrDigit {
		return regexp.QuoteMeta(prefix) + withDigit(least, most)
	}
	return regexp.QuoteMeta(prefix) + repeated(class, least, most)
}

const digits = "0123456789"

// sharedPrefix returns the letters with which all the runs start. One letter may be chance, so it counts
// only if it is the whole of each run.
func sharedPrefix(runs []run) string {
	prefix := runs[0].text
	if digit := strings.IndexAny(prefix, digits); digit >= 0 {
		prefix = prefix[:digit]
	}
	for _, r := range runs {
		for !strings.HasPrefix(r.text, prefix) {
			_, size := utf8.DecodeLastRuneInString(prefix)
			prefix = prefix[:len(prefix)-size]
		}
	}
	isWhole := !slices.ContainsFunc(runs, func(r run) bool { return r.text != prefix })
	if !isWhole && utf8.RuneCountInString(prefix) < 2 {
		return ""
	}
	return prefix
}

func repeated(class string, least, most int) string {
	switch {
	case most == 0:
		return ""
	case least == 1 && most == 1:
		return class
	case least == most:
		return fmt.Sprintf("%s{%d}", class, least)
	}
	return fmt.Sprintf("%s{%d,%d}", class, least, most)
}

// withDigit returns a pattern for so many letters and digits, of which one is a digit. RE2 cannot
// look ahead, so there is a choice for each place of the first digit.
func withDigit(least, most int) string {
	var choices []string
	for letters := range most {
		rest := repeated(letterOrDigit, max(least-letters-1, 0), most-letters-1)
		choices = append(choices, repeated(`[A-Za-z]`, letters, letters)+`\d`+rest)
	}
	return "(?:" + strings.Join(choices, "|") + ")"
}

// edge returns \b if the runs are of ASCII letters or digits, beside which that marks the end of a word.
func edge(runs []run) string {
	if first, _ := utf8.DecodeRuneInString(runs[0].text); syntax.IsWordChar(first) {
		return `\b`
	}
	return ""
}

// shapes lists the patterns that fit the examples, the most exact first. Each keeps the examples' prefix,
// and does not match inside a longer word.
func shapes(examples []string) (patterns []string) {
	for _, s := range []splitter{strictSplitter, looseSplitter} {
		columns := s.columns(examples)
		if columns == nil {
			continue
		}
		for _, needsDigit := range []bool{false, true} {
			var body strings.Builder
			for _, runs := range columns {
				body.WriteString(columnPattern(runs, needsDigit))
			}
			patterns = append(patterns, edge(columns[0])+body.String()+edge(columns[len(columns)-1]))
		}
	}
	return slices.Compact(patterns)
}
