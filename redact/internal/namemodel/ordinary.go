package namemodel

import (
	"strings"
	"unicode/utf8"
)

// IsThing reports whether capitalised words end in two that are never used as people's names are: "Android TV" and
// "Howe Standard Time", but not "Stelian Pop" or "Frank Young".
func IsThing(name string) bool {
	words := strings.Fields(strings.ToLower(name))
	for _, word := range words[max(len(words)-2, 0):] {
		entry := wordEntry(englishLexicon.lookUp(Hash(word)))
		if entry.frequency() < 2 || entry.personal() != 1 || entry.given() > 2 || entry.surname() > 3 {
			return false
		}
	}
	return len(words) >= 2 && !IsGivenName(words[0])
}

// IsSurname reports whether a word is a common family name.
func IsSurname(word string) bool {
	return wordEntry(englishLexicon.lookUp(Hash(strings.ToLower(word)))).surname() >= 5
}

// IsUnheardOf reports whether the lexicon knows of nobody who has a word as their name.
func IsUnheardOf(word string) bool {
	entry := wordEntry(englishLexicon.lookUp(Hash(strings.ToLower(word))))
	return entry.given()+entry.surname() == 0
}

// isLineStarter reports whether a name is a common word that owes its capital to its place: alone in a heading, or,
// with little to speak for it, first on its line.
func isLineStarter(text string, name Span) bool {
	lead := text[max(name.Start-2, 0):name.Start]
	isHeading := lead == "# " && byteAt(text, name.End) < ' '
	if name.IsFull || !isHeading && (!strings.HasSuffix(lead, "\n") || name.Probability > 0.4) {
		return false
	}
	entry := wordEntry(englishLexicon.lookUp(Hash(strings.ToLower(text[name.Start:name.End]))))
	return entry.frequency() >= 2 && entry.given() == 0 && entry.capitalised() <= 1 && entry.personal() <= 3
}

// addressees are whom a Chinese message greets, where it greets nobody by name.
var addressees = hashSet("櫃台 櫃檯 客服 店家 賣家 買家 小編 房東 司機 管理員")

// isChineseWord reports whether a doubtful name is a common word that nobody is called, alone or with a word of place
// after it: 加油, 陣列裡.
func isChineseWord(name string, probability float64) bool {
	if name[0] < utf8.RuneSelf {
		return false
	}
	hash := Hash(strings.TrimRight(name, "裡裏"))
	term := termEntry(chineseLexicon.lookUp(hash))
	isCommon := term.frequency() >= 4 && term.surname()+term.given()+term.whole() == 0 && (term.personal() == 1 || term.personal() == 2)
	inJapanese := termEntry(japaneseLexicon.lookUp(hash))
	return addressees[hash] ||
		probability < likelyName && isCommon && len(name) > len("林") && inJapanese.surname()+inJapanese.given()+inJapanese.whole() == 0
}

// isKeystroke reports whether a name starts inside a terminal's echo of Ctrl-C.
func isKeystroke(text string, name Span) bool {
	return byteAt(text, name.Start-1) == '^' && text[name.Start] == 'C' && !name.IsFull
}

// withoutParticle returns the end of a Chinese name that ran on into 的, or into 那 or 這 after three characters.
func withoutParticle(text string, name Span) int {
	value := text[name.Start:name.End]
	first, _ := utf8.DecodeRuneInString(value)
	isPointer := strings.HasSuffix(value, "那") || strings.HasSuffix(value, "這")
	if len(value) > len("林的") && strings.HasSuffix(value, "的") ||
		isPointer && len(value) == len("林志玲那") && termEntry(chineseLexicon.lookUp(Hash(string(first)))).surname() == 7 {
		return name.End - len("的")
	}
	return name.End
}

// IsJapaneseSurname reports whether a word is a family name, and not far more often something else.
func IsJapaneseSurname(word string) bool {
	term := termEntry(japaneseLexicon.lookUp(Hash(word)))
	return term.surname() > 0 && term.frequency() <= 2*term.surname()+1
}
