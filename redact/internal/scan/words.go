package scan

import (
	_ "embed"
	"strings"
	"sync"
)

var (
	//go:embed words/ordinary.txt
	ordinaryList string
	//go:embed words/code.txt
	codeList string
	//go:embed words/prose.txt
	proseList string
	//go:embed words/names.txt
	nameList string
	// technicalList has further words that comments in at least two programming languages use, mostly in lower case.
	//
	//go:embed words/technical.txt
	technicalList string

	ordinaryWords = sync.OnceValue(func() map[string]bool { return wordSet(ordinaryList + technicalList) })
	codeWords     = sync.OnceValue(func() map[string]bool { return wordSet(codeList) })
	proseWords    = sync.OnceValue(func() map[string]bool { return wordSet(proseList) })
	nameWords     = sync.OnceValue(func() map[string]bool { return wordSet(nameList) })
)

// longestWord is the length of the longest word in the lists.
const longestWord = 18

func isListed(list func() map[string]bool, word string) bool {
	return len(word) <= longestWord && list()[strings.ToLower(word)]
}

// IsOrdinary reports whether a word, in any case, is common in prose or in code. Many are names too: Rose, Baker, 青葉.
func IsOrdinary(word string) bool {
	if len(word) > longestWord {
		return false
	}
	word = strings.ToLower(word)
	if ordinaryWords()[word] || codeWords()[word] || proseWords()[word] {
		return true
	}
	singular, isPlural := strings.CutSuffix(word, "s")
	return isPlural && len(singular) > 2 && (ordinaryWords()[singular] || codeWords()[singular])
}

// IsRareWord reports whether a word is ordinary in lower case, but with a capital is a name: smith, miller.
func IsRareWord(word string) bool {
	for _, ending := range []string{"ing", "ed", "er", "ly"} { // as Fielding and Singer have
		if stem, ok := strings.CutSuffix(word, ending); ok && len(stem) > 3 && (IsOrdinary(stem) || IsOrdinary(stem+"e")) {
			return true
		}
	}
	return isListed(nameWords, word)
}

// IsCodeWord reports whether a word, in any case, is a type, a keyword or a variable that most programs have.
func IsCodeWord(word string) bool { return isListed(codeWords, word) }

// isProseWord reports whether a word shows a text to be a sentence or a description, as "must" and "the" do.
func isProseWord(word string) bool { return isListed(proseWords, word) }

var commonNames = wordSet(`will mark frank bill bob jack rose grace hope joy may june april grant ray rob sue pat nick max
	don drew dean chase hunter mason cliff dawn faith heather holly ivy lily robin ruby victor wade warren harry art amber`)

// isCommonName reports whether an ordinary word is a common given name too.
func isCommonName(word string) bool { return commonNames[strings.ToLower(word)] }

var stockAccounts = wordSet(`admin administrator root user username guest anonymous nobody default system postgres mysql
	test example foo bar baz Foo Bar Baz git sa ubuntu www-data daemon`)

// isStockAccount reports whether a login is one that every system has, and so is nobody's name.
func isStockAccount(login string) bool { return stockAccounts[login] }

// IsCommon reports whether a text is one ordinary word, or an identifier made of them, such as apiKey.
func IsCommon(text string) bool {
	if len(text) > 4*longestWord || !IsIdentifier(text) {
		return IsOrdinary(text)
	}
	for word := range strings.FieldsSeq(Words(text)) {
		if len(word) > 2 && !IsOrdinary(word) {
			return false
		}
	}
	return true
}
