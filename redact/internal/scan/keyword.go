package scan

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/redactkit/redactkit/internal/textnorm"
	"github.com/redactkit/redactkit/redact/internal/dict"
)

// keywords has a dictionary for each combination of three choices: ignoring case or
// not, whole words or not, and several words or one.
type keywords struct {
	dicts [8]dict.Dict[int]
	any   bool
}

const (
	ignoreCase = 1 << iota
	substring
	phrase
)

// AddKeywords adds terms to a rule and returns how many were not blank. A term
// that starts and ends with an ASCII letter or digit matches as a whole word,
// and any other as a substring. The words of a term may also be joined by a line
// end, an underscore or a hyphen.
func (b *Builder) AddKeywords(rule int, terms []string, caseSensitive bool) (added int) {
	for _, term := range terms {
		term = strings.TrimSpace(textnorm.String(term))
		if term == "" {
			continue
		}
		which := 0
		if !caseSensitive {
			which = ignoreCase
			term = lower(term)
		}
		if isAlnum(term[0]) != isAlnum(term[len(term)-1]) {
			which |= substring
		}
		if hasSeveralWords(term) {
			which |= phrase
			term = withPlainSpaces(term).text
		}
		d := &b.scanner.keywords.dicts[which]
		d.Substrings = which&substring != 0
		d.Add(term, rule)
		b.scanner.keywords.any = true
		added++
	}
	return added
}

func (k *keywords) appendHits(hits []Hit, text string) ([]Hit, error) {
	if !k.any {
		return hits, nil
	}
	lowered := ""
	for which := range k.dicts {
		if k.dicts[which].Len() == 0 {
			continue
		}
		in := text
		if which&ignoreCase != 0 {
			if lowered == "" {
				lowered = lower(text)
			}
			in = lowered
		}
		var spaced spacedText
		if which&phrase != 0 {
			spaced = withPlainSpaces(in)
			in = spaced.text
		}
		err := k.dicts[which].Each(in, func(start, end, rule int) {
			inIdentifier := start > 0 && in[start-1] == '_' || end < len(in) && in[end] == '_'
			if inIdentifier && isAlnum(in[start]) && isAlnum(in[end-1]) {
				return
			}
			start = spaced.original(start)
			end = spaced.original(end)
			hits = append(hits, Hit{Rule: rule, Start: start, End: end, Basis: Basis{Reason: ByKeyword}})
		})
		if err != nil {
			return nil, err
		}
	}
	return hits, nil
}

// lower returns s in lower case, with every offset kept: a character whose lower case has another length stays.
func lower(s string) string {
	out := []byte(s)
	for at := 0; at < len(out); at++ {
		if c := out[at]; c-'A' < 26 {
			out[at] |= 0x20
		} else if c >= 0xc2 && (c < 0xe3 || c > 0xe9) { // starts a character that is not CJK
			r, size := utf8.DecodeRune(out[at:])
			if l := unicode.ToLower(r); utf8.RuneLen(l) == size {
				utf8.EncodeRune(out[at:], l)
			}
		}
	}
	return string(out)
}
