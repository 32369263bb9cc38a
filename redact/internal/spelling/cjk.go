package spelling

import (
	"strings"
	"unicode/utf8"

	"github.com/redactkit/redactkit/redact/internal/scan"
)

func isHiragana(r rune) bool { return r >= 'ぁ' && r <= 'ゖ' }
func isKatakana(r rune) bool { return r >= 'ァ' && r <= 'ヺ' || r == 'ー' }

// isCJK reports whether a character is a kanji, a kana or a Hangul syllable.
func isCJK(r rune) bool {
	return r >= '々' && r < 0xa000 && r != '・' || r >= 0xac00 && r < 0xd7b0 || r >= 0xf900 && r < 0xfb00 || r >= 0x20000
}

// longestCJK is the length in bytes of a long name with its reading.
const longestCJK = 96

// analyseCJK reports the spellings of a name in Japanese, Chinese or Korean, and of its reading if that follows in brackets.
func analyseCJK(name string, spelling func(term string)) {
	if len(name) > longestCJK {
		return
	}
	name, reading, hasReading := strings.Cut(name, "(")
	if hasReading {
		analyseCJK(strings.TrimSuffix(reading, ")"), spelling)
	}
	name = strings.TrimSpace(name)
	if strings.ContainsFunc(name, func(r rune) bool { return !isCJK(r) && !isCJKGap(r) }) {
		return
	}
	var words []string
	if strings.ContainsFunc(name, isCJKGap) {
		words = strings.FieldsFunc(name, isCJKGap)
	} else if surname := scan.SplitCJKName(name); surname > 0 {
		words = []string{name[:surname], name[surname:]}
	}
	if hasReading {
		spell(strings.Join(strings.FieldsFunc(name, isCJKGap), ""), spelling)
	}
	if len(words) > mostWords {
		return
	}
	for _, word := range words {
		spell(word, spelling)
	}
	if len(words) != 2 {
		return
	}
	for _, gap := range []string{"", " "} {
		if joined := words[0] + gap + words[1]; joined != name || !isKanjiStart(name) {
			spell(joined, spelling)
		}
	}
}

func isCJKGap(r rune) bool { return r == ' ' || r == '・' || r == '·' || r == '=' || r == '、' }

func isKanjiStart(word string) bool {
	first, _ := utf8.DecodeRuneInString(word)
	return !isHiragana(first) && !isKatakana(first)
}

// spell reports a word unless it is short or ordinary. One in kana is reported in both syllabaries.
func spell(word string, spelling func(term string)) {
	length := utf8.RuneCountInString(word)
	if length < 2 || scan.IsOrdinary(word) {
		return
	}
	if isKanjiStart(word) {
		spelling(word)
		return
	}
	spelling(shiftKana(word, isHiragana, 'ァ'-'ぁ'))
	// Hiragana has no edges to tell a short name from the middle of a sentence.
	if hiragana := shiftKana(word, isKatakana, 'ぁ'-'ァ'); length >= 4 || length == 3 && hiragana == word {
		spelling(hiragana)
	}
}

func shiftKana(word string, isShifted func(rune) bool, by rune) string {
	return strings.Map(func(r rune) rune {
		if isShifted(r) && r != 'ー' {
			return r + by
		}
		return r
	}, word)
}

func (x *Index[V]) addTerm(term string, value V) {
	count := 0
	for range x.cjk.Get(term) {
		count++
	}
	if count < mostValues {
		x.cjk.Add(term, value)
	}
}

// isInsideKatakana reports whether a match is part of a longer word, as アン is of アンケート.
func isInsideKatakana(text string, start, end int) bool {
	first, _ := utf8.DecodeRuneInString(text[start:])
	previous, _ := utf8.DecodeLastRuneInString(text[:start])
	next, _ := utf8.DecodeRuneInString(text[end:])
	isShort := end-start < len("ゼンドウミ")
	return isShort && isKatakana(first) && (isKatakana(previous) || isKatakana(next))
}
