package dialect

import (
	"strconv"
	"unicode/utf8"

	"github.com/redactkit/redactkit/internal/token"
)

// A citation marks a range of a reply's text. The provider counts in the masked text, and
// the client needs the same place in the restored one.

// characterOffset returns the edit for an offset that counts the characters of a masked text.
func (r *restorer) characterOffset(masked string) edit {
	characters := []rune(masked)
	return editOffset(masked, len(characters), func(offset int) int {
		return utf8.RuneCountInString(r.restore(string(characters[:offset])))
	})
}

// byteOffset returns the edit for an offset that counts the bytes of a masked text.
func (r *restorer) byteOffset(masked string) edit {
	return editOffset(masked, len(masked), func(offset int) int { return len(r.restore(masked[:offset])) })
}

func editOffset(masked string, length int, move func(int) int) edit {
	return func(value []byte) []byte {
		offset, err := strconv.Atoi(string(value))
		if err != nil || offset < 0 || offset > length || !token.MayHold(masked) {
			return value
		}
		return strconv.AppendInt(nil, int64(move(offset)), 10)
	}
}
