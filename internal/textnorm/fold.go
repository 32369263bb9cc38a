package textnorm

import (
	"sync"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

type treatment uint8

const (
	keep    treatment = iota
	replace           // by Fold
	drop
	combine // with the character before it
	lengthener
)

// treatments covers the Basic Multilingual Plane.
var treatments = sync.OnceValue(func() *[0x10000]treatment {
	var table [0x10000]treatment
	for r := rune(utf8.RuneSelf); r < 0x10000; r++ {
		// Ideographs, Hangul syllables, surrogates and private use never change.
		if r < 0x3400 || r >= 0xa000 && r < 0xac00 || r >= 0xf900 {
			table[r] = treatmentOf(r)
		}
	}
	return &table
})

func treatmentOf(r rune) treatment {
	switch {
	case r == 'ー' || r == 'ｰ':
		return lengthener
	case unicode.In(r, unicode.Cf, unicode.Variation_Selector):
		return drop
	case r >= 0x300 && r < 0x370, r == 0x3099, r == 0x309a, r == 'ﾞ', r == 'ﾟ':
		return combine
	case Fold(r) != "":
		return replace
	}
	return keep
}

const printable = `!"#$%&'()*+,-./0123456789:;<=>?@ABCDEFGHIJKLMNOPQRSTUVWXYZ[\]^_` + "`abcdefghijklmnopqrstuvwxyz{|}~"

// Fold returns what a character is matched as, or "" if that is itself.
// Circled and raised digits stay apart, so that ①090… keeps its edge.
func Fold(r rune) string {
	switch {
	case r < utf8.RuneSelf:
		return ""
	case r >= '！' && r <= '～':
		return printable[r-'！' : r-'！'+1]
	case r >= '‐' && r <= '―', r == '−', r == '﹘', r == '﹣', r == '⁃':
		return "-"
	case r == '’':
		return "'"
	case unicode.Is(unicode.Zs, r):
		return " "
	}
	s := string(r)
	if norm.NFKC.IsNormalString(s) {
		return ""
	}
	isForm := r >= 0x2f00 && r <= 0x2fdf || r >= 0xfe50 && r <= 0xffef // Kangxi radicals, which PDFs emit; small and half-width forms
	if isForm || unicode.IsDigit(r) || unicode.IsLetter(r) && r != 'º' && r != 'ª' {
		return norm.NFKC.String(s)
	}
	return ""
}
