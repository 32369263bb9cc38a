package tokenizer

import (
	"fmt"
	"slices"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// A normalizer respells a text, and may overwrite it.
type normalizer func(run *run, text chars) chars

var forms = map[string]norm.Form{"NFC": norm.NFC, "NFD": norm.NFD, "NFKC": norm.NFKC, "NFKD": norm.NFKD}

func (t *Tokenizer) addNormalizer(s step) error {
	add := func(wanted bool, n ...normalizer) {
		if wanted {
			t.normalizers = append(t.normalizers, n...)
		}
	}
	switch s.Type {
	case "NFC", "NFD", "NFKC", "NFKD":
		add(true, unicodeForm(forms[s.Type]))
	case "Lowercase":
		add(true, eachChar(lower))
	case "StripAccents":
		add(true, without(unicode.M))
	case "Strip":
		add(true, strip(s.StripLeft, s.StripRight))
	case "BertNormalizer":
		add(s.CleanText, eachChar(clean))
		add(s.Chinese, eachChar(spaceIdeograph))
		stripsAccents := isOn(s.StripAccents) && (s.StripAccents != nil || s.Lowercase)
		add(stripsAccents, unicodeForm(norm.NFD), without(unicode.Mn))
		add(s.Lowercase, eachChar(lower))
	case "Replace":
		match, err := s.matcher()
		add(true, replace(match, s.Content))
		return err
	case "Precompiled":
		table, err := newCharsmap(s.Charsmap)
		add(true, table.normalize)
		return err
	default:
		return fmt.Errorf("the normalizer %s is not supported", s.Type)
	}
	return nil
}

// respell appends a text that stands for one character.
func respell(out chars, c char, text string) chars {
	for _, c.r = range text {
		out = append(out, c)
	}
	return out
}

func eachChar(change func(out chars, c char) chars) normalizer {
	return func(_ *run, text chars) chars {
		out := make(chars, 0, len(text))
		for _, c := range text {
			out = change(out, c)
		}
		return out
	}
}

func lower(out chars, c char) chars {
	if c.r == 'İ' { // the one letter whose lower case is two characters
		return respell(out, c, "i\u0307")
	}
	c.r = unicode.ToLower(c.r)
	return append(out, c)
}

func clean(out chars, c char) chars {
	switch {
	case c.r == '\t' || c.r == '\n' || c.r == '\r':
		c.r = ' '
	case c.r == utf8.RuneError || unicode.In(c.r, unicode.Cc, unicode.Cf, unicode.Co):
		return out
	case unicode.IsSpace(c.r):
		c.r = ' '
	}
	return append(out, c)
}

// ideographs are the blocks that BERT takes a character at a time.
var ideographs = &unicode.RangeTable{
	R16: []unicode.Range16{
		{Lo: 0x3400, Hi: 0x4dbf, Stride: 1}, {Lo: 0x4e00, Hi: 0x9fff, Stride: 1},
		{Lo: 0xf900, Hi: 0xfaff, Stride: 1},
	},
	R32: []unicode.Range32{
		{Lo: 0x20000, Hi: 0x2a6df, Stride: 1}, {Lo: 0x2a700, Hi: 0x2b81f, Stride: 1},
		{Lo: 0x2b920, Hi: 0x2ceaf, Stride: 1}, {Lo: 0x2f800, Hi: 0x2fa1f, Stride: 1},
	},
}

func spaceIdeograph(out chars, c char) chars {
	if unicode.Is(ideographs, c.r) {
		space := char{' ', c.start, c.end}
		return append(out, space, c, space)
	}
	return append(out, c)
}

func without(class *unicode.RangeTable) normalizer {
	return func(_ *run, text chars) chars {
		return slices.DeleteFunc(text, func(c char) bool { return unicode.Is(class, c.r) })
	}
}

func strip(left, right bool) normalizer {
	return func(_ *run, text chars) chars {
		for left && len(text) > 0 && unicode.IsSpace(text[0].r) {
			text = text[1:]
		}
		for right && len(text) > 0 && unicode.IsSpace(text[len(text)-1].r) {
			text = text[:len(text)-1]
		}
		return text
	}
}

func replace(match matcher, content string) normalizer {
	return func(run *run, text chars) (out chars) {
		done := 0
		match(run, text, func(start, end int) {
			out = append(out, text[done:start]...)
			out = respell(out, text[end-1], content)
			done = end
		})
		return append(out, text[done:]...)
	}
}

// unicodeForm works a letter and its marks at a time. A composed character
// takes the place of its first part, and the marks that are left keep theirs.
func unicodeForm(form norm.Form) normalizer {
	parts := norm.NFD
	if form == norm.NFKC || form == norm.NFKD {
		parts = norm.NFKD
	}
	return func(_ *run, text chars) chars {
		if form.IsNormalString(text.String()) {
			return text
		}
		var all, out chars
		for _, c := range text {
			all = respell(all, c, parts.String(string(c.r)))
		}
		for rest := all.String(); rest != ""; {
			size := form.NextBoundaryInString(rest, true)
			count := utf8.RuneCountInString(rest[:size])
			normal := []rune(form.String(rest[:size]))
			for i, r := range normal {
				from := all[0]
				if i > 0 {
					from = all[max(count-len(normal)+i, 0)]
				}
				out = append(out, char{r, from.start, from.end})
			}
			rest = rest[size:]
			all = all[count:]
		}
		return out
	}
}
