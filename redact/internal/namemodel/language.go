package namemodel

import _ "embed"

// A Language is one of the three models. English serves for every name in Latin, Greek or Cyrillic letters.
type Language struct {
	Name    string
	Lexicon Lexicon
	Weights Weights
	// bias is added to each score. It corrects for training text that has more names than real text does.
	bias float64
}

var (
	//go:embed data/english.lexicon
	englishLexicon Lexicon
	//go:embed data/english.weights
	englishWeights Weights
	//go:embed data/japanese.lexicon
	japaneseLexicon Lexicon
	//go:embed data/japanese.weights
	japaneseWeights Weights
	//go:embed data/chinese.lexicon
	chineseLexicon Lexicon
	//go:embed data/chinese.weights
	chineseWeights Weights
)

// Languages returns the built-in models of English, Japanese and Chinese. They are read where they lie in the binary.
func Languages() [3]Language {
	return [3]Language{
		english:  {"english", englishLexicon, englishWeights, 0},
		japanese: {"japanese", japaneseLexicon, japaneseWeights, -0.6},
		chinese:  {"chinese", chineseLexicon, chineseWeights, 0},
	}
}

const (
	english = iota
	japanese
	chinese
)

// A proposer takes a candidate and its features, which it must not keep.
type proposer = func(Candidate, []Feature)

// Candidates calls propose with each candidate in the text, in the order of their starts. It is for the trainer, and
// does not use the weights.
func (l Language) Candidates(text string, propose func(Candidate, []Feature)) {
	if l.Name == "english" {
		reader := latinReader{lexicon: l.Lexicon}
		reader.read(text, propose)
		return
	}
	reader := cjkReader{lexicon: l.Lexicon}
	for start, end := nextSentence(text, 0); start < end; start, end = nextSentence(text, end) {
		reader.read(text, start, end, propose)
	}
}

// guessLanguage says which models should read a sentence. A few Han characters alone may be in either language.
func guessLanguage(sentence string) (isJapanese, isChinese bool) {
	var han, kana int
	for _, r := range sentence {
		switch scriptOf(r) {
		case scriptHan:
			han++
		case scriptHiragana, scriptKatakana:
			kana++
		}
	}
	if 4*kana >= han {
		return true, false
	}
	leansJapanese := 5 * kana
	for _, r := range sentence {
		if scriptOf(r) == scriptHan {
			leansJapanese += charLevel(japaneseLexicon, r) - charLevel(chineseLexicon, r)
		}
	}
	const margin = 7
	return leansJapanese > -margin, leansJapanese < margin
}

// charLevel says how common a character is in a language, in names or out of them.
func charLevel(lexicon Lexicon, r rune) int {
	facts := charEntry(lexicon.lookUp(extendHash(charPrefix, r)))
	return max(facts.inText(), facts.inSurname()-3, facts.inGiven()-3) - 3*bit(facts.isVariant())
}

// IsOnlyJapaneseWord reports whether a word is common in Japanese, and no name there.
func IsOnlyJapaneseWord(word string) bool {
	term := termEntry(japaneseLexicon.lookUp(Hash(word)))
	return len(word) > len("林") && term.frequency() >= 5 && term.surname()+term.given()+term.whole() == 0
}
