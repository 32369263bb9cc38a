package policy

import (
	"context"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/redactkit/redactkit/internal/envelope"
)

// Category is what class B is masked as.
const Category = "CONFIDENTIAL"

type span = [2]int

// Finder finds what is confidential: by the terms, and by the model if there is one.
func (c Confidential) Finder(model *Model) envelope.Finder {
	return func(ctx context.Context, texts []envelope.Passage, normalize func(string) string) (found [][]span, err error) {
		if found = make([][]span, len(texts)); model != nil && c.Definition != "" {
			if found, err = model.find(ctx, c, texts, normalize); err != nil {
				return nil, err
			}
		}
		fold := func(s string) string { return foldCase(normalize(s)) }
		include, exclude := slices.Clone(c.Include), slices.Clone(c.Exclude)
		for i := range include {
			include[i].Text = fold(include[i].Text)
		}
		for i := range exclude {
			exclude[i] = fold(exclude[i])
		}
		for i, passage := range texts {
			found[i] = byTerms(passage, include, exclude, found[i])
		}
		return found, nil
	}
}

// foldCase keeps every offset, and reads contract_value as "contract value".
func foldCase(s string) string {
	return strings.Map(func(r rune) rune {
		if lower := unicode.ToLower(r); r == '_' {
			return ' '
		} else if utf8.RuneLen(lower) == utf8.RuneLen(r) {
			return lower
		}
		return r
	}, s)
}

func isAlnum(c byte) bool { return c-'0' < 10 || (c|0x20)-'a' < 26 }

// occurrences finds a term as a whole word at its ASCII edges, or as its plural.
func occurrences(text, term string) (found []span) {
	for from := 0; term != ""; {
		i := strings.Index(text[from:], term)
		if i < 0 {
			break
		}
		start, end := from+i, from+i+len(term)
		if from = end; end < len(text) && text[end] == 's' && isAlnum(text[end-1]) {
			end++
		}
		glued := func(at int) bool { return at > 0 && at < len(text) && isAlnum(text[at-1]) && isAlnum(text[at]) }
		if !glued(start) && !glued(end) {
			found = append(found, span{start, end})
		}
	}
	return found
}

func byTerms(p envelope.Passage, include []Term, exclude []string, found []span) []span {
	text, keys := foldCase(p.Text), strings.ReplaceAll(foldCase(p.Keys), " ", "")
	public := make([]bool, len(text))
	for _, phrase := range exclude {
		for _, s := range occurrences(text, phrase) {
			for i := s[0]; i < s[1]; i++ {
				public[i] = true
			}
		}
	}
	for _, term := range include {
		isClause := term.Mode == "value_clause"
		if isClause && term.Text != "" && strings.Contains(keys, strings.ReplaceAll(term.Text, " ", "")) {
			found = append(found, span{0, len(text)})
		}
		done := 0
		for _, s := range occurrences(text, term.Text) {
			switch {
			case !slices.Contains(public[s[0]:s[1]], false), isClause && (p.IsKey || s[1] < done):
			case isClause:
				var states bool
				if s, states = clause(text, s); states {
					found = append(found, s)
				}
				done = s[1]
			default:
				found = append(found, s)
			}
		}
	}
	return withoutPublic(text, found, public)
}

// withoutPublic joins the spans, and cuts out what is excluded.
func withoutPublic(text string, found []span, public []bool) (left []span) {
	slices.SortFunc(found, func(a, b span) int { return a[0] - b[0] })
	at := 0
	for _, s := range found {
		for at = max(at, s[0]); at < s[1]; at++ {
			switch last := len(left) - 1; {
			case public[at]:
			case last >= 0 && left[last][1] == at:
				left[last][1]++
			case text[at] != ' ':
				left = append(left, span{at, at + 1})
			}
		}
	}
	return left
}

var (
	// A comma or a point ends a clause only before a space or other text, so 3,200.50 is whole.
	clauseEnd   = regexp.MustCompile(`[。、;!?\n]|[,.](?:[^\w]|$)`)
	sentenceEnd = regexp.MustCompile(`[。!?\n]|\.(?:[^\w]|$)`)
	figure      = regexp.MustCompile(`[0-9〇零一二三四五六七八九十百千万萬億兆]`)
	leadIn      = regexp.MustCompile(`^[\s:=」"*|]*(?:は|が|については|为|為|是|is|are|was)?[\s:=]*(?:(?:次|以下|下記)の(?:とおり|通り)(?:です)?|如下|as follows)?[\s:=]*$`)
	onlyAsks    = regexp.MustCompile(`^(?:を|について|に関して)(?:教え|確認|知り|調べ)`)
)

// reach bounds how far a clause goes on either side of its term.
const reach = 2000

// clause returns the clause around a term, run on to where the value is. It
// states no value only if it has no figure and plainly asks for one.
func clause(text string, term span) (s span, states bool) {
	s[0] = max(term[0]-reach, 0)
	if ends := clauseEnd.FindAllStringIndex(text[s[0]:term[0]], -1); ends != nil {
		_, size := utf8.DecodeRuneInString(text[s[0]+ends[len(ends)-1][0]:])
		s[0] += ends[len(ends)-1][0] + size
	}
	rest := text[term[1]:min(term[1]+reach, len(text))]
	next := func(pattern *regexp.Regexp, from int) int {
		if at := pattern.FindStringIndex(rest[from:]); at != nil {
			return from + at[0]
		}
		return len(rest)
	}
	end := next(clauseEnd, 0)
	from := 0
	if leadIn.MatchString(rest[:end]) && !strings.HasPrefix(rest[end:], "?") && (end > 0 || !figure.MatchString(text[s[0]:term[0]])) {
		from = len(rest) - len(strings.TrimLeft(rest[end:], "。、,. \r\n"))
		end = next(clauseEnd, from)
	}
	if first := next(figure, from); first >= end && first < next(sentenceEnd, from) {
		end = next(clauseEnd, first)
	}
	s[1] = term[1] + end
	asks := onlyAsks.MatchString(rest) || strings.HasPrefix(rest[end:], "?")
	return s, !asks || figure.MatchString(text[s[0]:s[1]])
}
