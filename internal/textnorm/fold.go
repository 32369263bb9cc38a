package textnorm

import (
	"sync"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// A treatment is what normalising does to one character.
type treatment uint8

const (
	keep    treatment = iota
	replace           // by Fold
	drop
	combine        // with the character before it
	prolongedSound // ー, whose spelling depends on the character before it
)

// treatments caches treatmentOf for the Basic Multilingual Plane.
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
		return prolongedSound
	case unicode.In(r, unicode.Cf, unicode.Variation_Selector):
		return drop
	case r >= 0x300 && r < 0x370, r == 0x3099, r == 0x309a, r == 'ﾞ', r == 'ﾟ': // accents and kana voicing marks
		return combine
	case Fold(r) != "":
		return replace
	}
	return keep
}

// printable is the ASCII characters that have full-width forms, in order.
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
	isKangxiRadical := r >= 0x2f00 && r <= 0x2fdf // PDFs emit these for ideographs
	isWidthForm := r >= 0xfe50 && r <= 0xffef     // small and half-width forms
	if isKangxiRadical || isWidthForm || unicode.IsDigit(r) || unicode.IsLetter(r) && r != 'º' && r != 'ª' {
		return norm.NFKC.String(s)
	}
	return ""
}
