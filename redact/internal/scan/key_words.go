package scan

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/redactkit/redactkit/internal/textnorm"
)

// A class is what a character is to [Words].
type class uint8

const (
	gap class = iota
	digit
	lowerCase
	upperCase
	caseless
)

func classOf(r rune) class {
	switch {
	case r >= 'a' && r <= 'z':
		return lowerCase
	case r < '0' || r == '_':
		return gap
	case isPlainCJK(r):
		return caseless
	case unicode.IsUpper(r):
		return upperCase
	case unicode.IsDigit(r):
		return digit
	case unicode.IsLower(r):
		return lowerCase
	case unicode.IsLetter(r):
		return caseless
	}
	return gap
}

// Words spells a name as key patterns expect it: "HTTPProxy_user2" is "http proxy user 2".
func Words(name string) string { return string(appendWords(make([]byte, 0, 128), name)) }

func appendWords(out []byte, name string) []byte {
	if strings.ContainsFunc(name, mayBeRespelled) {
		name = textnorm.String(name)
	}
	start := len(out)
	previous := gap
	var last rune
	for at, r := range name {
		current := classOf(r)
		if current != gap {
			bothCJK := r > 0x2000 && last > 0x2000
			leavesCJK := last > 0x2000 && r < utf8.RuneSelf // 管理画面のPW
			if len(out) > start && !bothCJK && (leavesCJK || startsWord(previous, current, name[at:])) {
				out = append(out, ' ')
			}
			last = r
			if current == upperCase {
				last = unicode.ToLower(r)
			}
			out = utf8.AppendRune(out, last)
		}
		previous = current
	}
	return out
}

// mayBeRespelled is false for the characters of most keys, which normalising leaves as they are.
func mayBeRespelled(r rune) bool {
	if r < utf8.RuneSelf {
		return r < ' ' || r == '<'
	}
	return !isPlainCJK(r)
}

func isPlainCJK(r rune) bool {
	return r >= 0x4e00 && r <= 0x9fff || r >= 'ぁ' && r <= 'ゖ' || r >= 'ァ' && r <= 'ヺ'
}

// startsWord reports whether a gap, a change of case, or one between letters and digits starts a word with rest.
func startsWord(previous, current class, rest string) bool {
	if current != upperCase {
		return previous == gap || (current == digit) != (previous == digit)
	}
	endsAcronym := previous == upperCase && len(rest) > 2 && isLower(rest[1])
	return endsAcronym || previous != upperCase && previous != caseless
}
