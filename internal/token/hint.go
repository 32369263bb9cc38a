package token

import (
	"strings"
	"unicode"
	"unicode/utf8"
)

// A hint follows a token, and tells the LLM a little of the value: (~year:1984).
// Restoring the token removes it.
const (
	hintStart    = "(~"
	hintEnd      = ")"
	maxHintBytes = 96
)

// isHintRune admits nothing that needs an escape in JSON, HTML or CSV.
func isHintRune(r rune) bool {
	return unicode.IsLetter(r) || unicode.IsDigit(r) || strings.ContainsRune(":.-+_/ ", r)
}

// Hint spells a hint. It returns "" if the text is empty, too long or has other
// characters than letters, digits, spaces and : . - + _ /.
func Hint(name, text string) string {
	hint := hintStart + name + ":" + text + hintEnd
	if length, _ := ReadHint(hint); text == "" || length != len(hint) {
		return ""
	}
	return hint
}

// ReadHint returns the length of the hint at the start of s, or 0.
func ReadHint(s string) (int, Status) {
	if !strings.HasPrefix(s, hintStart) {
		if strings.HasPrefix(hintStart, s) {
			return 0, Unfinished
		}
		return 0, Absent
	}
	for at := len(hintStart); at < maxHintBytes; {
		if !utf8.FullRuneInString(s[at:]) {
			return 0, Unfinished
		}
		if strings.HasPrefix(s[at:], hintEnd) && strings.Contains(s[:at], ":") {
			return at + len(hintEnd), Found
		}
		r, size := utf8.DecodeRuneInString(s[at:])
		if !isHintRune(r) {
			break
		}
		at += size
	}
	return 0, Absent
}
