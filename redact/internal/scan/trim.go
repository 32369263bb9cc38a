package scan

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// A trimmer finds a cue's value in the unquoted text after a key. It returns an empty range if there is none.
type trimmer func(value Value) (start, end int, tier Tier)

var trimmers = map[string]trimmer{
	"name":       trimName,
	"full_name":  trimFullName,
	"address":    trimAddress,
	"password":   trimPassword,
	"token":      trimToken,
	"identifier": trimIdentifier,
}

// nameParticles stand in lower case inside a name.
var nameParticles = wordSet("van von de der den da di del della dos du la le bin binti al el ten ter y")

// mostNameWords is the length of "Maria del Carmen de la Cruz".
const mostNameWords = 6

func startsWithCJK(s string) bool {
	first, _ := utf8.DecodeRuneInString(s)
	return first >= 0x3040 && first < 0xa000 || isKanji(first) || first >= 0xac00 && first < 0xd7b0 // Hangul
}

func startsLower(s string) bool {
	first, _ := utf8.DecodeRuneInString(s)
	return unicode.IsLower(first)
}

func isNameRune(r rune) bool {
	return unicode.IsLetter(r) || unicode.IsMark(r) || strings.ContainsRune("'’-.・·", r)
}

func isNeverName(word string) bool {
	return notNames()[strings.ToLower(strings.TrimRight(word, ".,"))]
}

// trimName finds a person's name, or a login, under a key that promises one.
func trimName(value Value) (int, int, Tier) {
	text := value.Text
	if startsWithCJK(text) {
		start, end := cjkName(text)
		return start, end, Sure
	}
	text = strings.TrimSuffix(strings.TrimSuffix(text, "様"), "さん")
	words := strings.Fields(text)
	isPlain := !strings.ContainsFunc(text, func(r rune) bool { return !isNameRune(r) && r != ' ' && r != ',' })
	switch {
	case value.Syntax == Inline && value.IsTight && len(words) == 1 && startsLower(text) && !value.InCode:
		return 0, len(strings.TrimRight(text, ".,")), Guess
	case value.Syntax != Setting, len(words) > mostNameWords:
	case isPlain && !slices.ContainsFunc(words, isLowerCaseWord):
		return 0, len(strings.TrimRight(text, ".,")), Sure
	case slices.ContainsFunc(words, isNeverName):
	case len(words) == 1, isPlain && len(words) <= 3 && startsLower(text):
		return 0, len(strings.TrimRight(text, ".,")), Guess
	}
	start, end := englishName(text, 0, capitalisedPrefix(text))
	return start, end, Sure
}

func isLowerCaseWord(word string) bool { return startsLower(word) && !nameParticles[word] }

// trimFullName is for a weak label, after which one capitalised word proves little.
func trimFullName(value Value) (int, int, Tier) {
	if value.key.isLowerCase && value.key.words == "name" { // as every step of a workflow has
		return 0, 0, Guess
	}
	start, end := englishFullName(value.Text, 0, capitalisedPrefix(value.Text))
	return start, end, Guess
}

// capitalisedPrefix returns the length of the capitalised words, initials and particles that start a text.
func capitalisedPrefix(text string) int {
	end := 0
	for at, count := 0, 0; at < len(text) && count < mostNameWords; count++ {
		word := text[at:]
		if length := strings.IndexFunc(word, func(r rune) bool { return !isNameRune(r) }); length >= 0 {
			word = word[:length]
		}
		first, _ := utf8.DecodeRuneInString(word)
		if !unicode.IsLetter(first) || isLowerCaseWord(word) || startsWithCJK(word) {
			break
		}
		at += len(word)
		if isDigit(byteAt(text, at)) || byteAt(text, at) == '@' {
			break
		}
		if !startsLower(word) {
			end = at
		}
		endsSentence := len(word) > 3 && strings.HasSuffix(word, ".")
		if endsSentence || byteAt(text, at) != ' ' {
			break
		}
		at++
	}
	return end
}

// cjkName takes a surname, a given name after one space, and a reading in brackets.
func cjkName(text string) (int, int) {
	end := cjkRun(text, 0, 14)
	if byteAt(text, end) == ' ' && startsWithCJK(text[end+1:]) {
		end = cjkRun(text, end+1, 10)
	}
	if reading, ok := strings.CutPrefix(strings.TrimPrefix(text[end:], " "), "("); ok {
		inside, _, closed := strings.Cut(reading, ")")
		if closed && inside != "" && !strings.ContainsFunc(inside, isNotKatakana) {
			end = len(text) - len(reading) + len(inside) + 1
		}
	}
	return japaneseLabelled(text, 0, end)
}

func isNotKatakana(r rune) bool { return r != ' ' && (r < 'ァ' || r > 'ー') }

// cjkRun returns the end of at most limit kanji and kana.
func cjkRun(text string, at, limit int) int {
	for ; limit > 0; limit-- {
		r, size := utf8.DecodeRuneInString(text[at:])
		if !startsWithCJK(text[at:]) && r != '·' {
			break
		}
		at += size
	}
	return at
}

// trimAddress finds a postal address, which has a number or reads as the name of a place.
func trimAddress(value Value) (int, int, Tier) {
	text := value.Text
	if startsWithCJK(text) {
		end := len(text)
		if cut := strings.IndexAny(text, " 。、,(!?"); cut >= 0 {
			end = cut
		}
		start, end := cjkPlace(text, 0, end)
		return start, end, Sure
	}
	start, end := englishAddress(text, 0, len(text))
	isPlace := strings.Contains(text[start:end], " ") && !strings.ContainsAny(text[start:end], "=<>*+{}[]_:$%") &&
		strings.ContainsFunc(text[start:end], unicode.IsUpper) && !strings.Contains(text[start:end], "0x")
	if !isPlace || startsLower(text) && value.Syntax != Setting {
		return 0, 0, Sure
	}
	return start, end, Sure
}

// firstWord returns the start of a text, up to a space or the punctuation that ends a sentence.
func firstWord(text string) string {
	isCJK := startsWithCJK(text)
	// After Latin letters, what follows in CJK is the sentence going on.
	cut := strings.IndexFunc(text, func(r rune) bool {
		return r == ' ' || r >= 0x3000 && (!isCJK || !unicode.IsLetter(r))
	})
	if cut >= 0 {
		text = text[:cut]
	}
	if isCJK {
		text, _, _ = strings.Cut(text, ",")
		text, _, _ = strings.Cut(text, "(")
		text = strings.TrimSuffix(text, "です")
	}
	return strings.TrimRight(text, ".,;")
}

// trimToken finds a key or token, which is one word. A plain one counts only where it is all of a setting.
func trimToken(value Value) (int, int, Tier) {
	text := value.Text
	word := firstWord(text)
	end := len(word)
	number := len(word) - len(strings.TrimLeft(word, "0123456789-~"))
	isCount := number > 0 && hasAnyPrefix(text[number:], units...)
	switch {
	case end < 3 || isCount || startsWithCJK(word) && describesPassword(word):
	case countDigits(word) > 0 || strings.ContainsAny(strings.TrimRight(word, "!"), "!@#$%^&"):
		if value.Syntax == Setting && len(text) == end+1 {
			end++ // where no sentence ends, a full stop is the password's
		}
		return 0, end, Sure
	case IsRandom(word):
		return 0, end, Sure
	case value.Syntax == Setting && (end == len(text) || value.IsTight):
		return 0, end, Guess
	}
	return 0, 0, Sure
}

// describesPassword recognises Japanese and Chinese that is about a password, such as 8文字以上 or 未設定.
func describesPassword(text string) bool {
	isAbout := func(word string) bool { return strings.Contains(text, word) }
	return utf8.RuneCountInString(text) > 16 || slices.ContainsFunc(aboutPasswords, isAbout)
}

var aboutPasswords = strings.Fields(`文字 桁 以上 入力 設定 変更 必須 任意 別途 ください ます ません 確認 省略 参照 不要 パスワード 同じ 英数
	密碼 密码 請 请 輸入 输入 字元 字符 至少 必填 位數 位数 錯誤 错误 的`)

// mostPhraseWords is the length of a wallet's recovery phrase.
const mostPhraseWords = 24

// trimPassword is [trimToken] for what people choose, which in a setting may be several words.
func trimPassword(value Value) (int, int, Tier) {
	if value.Syntax == Setting && !value.IsTight && !value.InCode && isPassphrase(value.Text) {
		return 0, len(value.Text), Guess
	}
	return trimToken(value)
}

// isPassphrase tells a row of words from a sentence about a password.
func isPassphrase(text string) bool {
	words := strings.Fields(text)
	if len(words) < 2 || len(words) > mostPhraseWords || strings.ContainsAny(text, "()[]{}<>:=|`\"") {
		return false
	}
	if IsRandom(words[0]) || startsWithCJK(text) || strings.HasSuffix(text, ".") {
		return false
	}
	isProse := func(word string) bool { return isProseWord(strings.Trim(word, ",")) }
	return len(words) >= 12 && !strings.Contains(text, " the ") && text == strings.ToLower(text) ||
		!slices.ContainsFunc(words, isProse)
}

// trimIdentifier rejects what is too short to be someone's number, or is a date or an amount.
func trimIdentifier(value Value) (int, int, Tier) {
	start, end := identifierValue(value.Text, 0, len(value.Text))
	return start, end, Sure
}

// trimAny takes all that the reader gave. In a sentence that may be more than the value, so it is a guess.
func trimAny(value Value) (int, int, Tier) {
	if value.Syntax == Inline {
		return 0, len(value.Text), Guess
	}
	return 0, len(value.Text), Sure
}
