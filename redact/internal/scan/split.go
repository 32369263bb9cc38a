package scan

import "unicode/utf8"

// SplitCJKName returns the length of the surname in a name that is written without a space, or 0 if that is
// not plain from the lists of surnames.
func SplitCJKName(name string) int {
	for length := 9; length >= 6; length -= 3 {
		if length < len(name) && japaneseSurnames()[name[:length]] {
			return length
		}
	}
	surname, given := splitChinese(name)
	if given == 6 && surname+given == len(name) {
		return surname
	}
	// Most Japanese names of four kanji are two and two.
	if first, _ := utf8.DecodeRuneInString(name); isKanji(first) && len(name) == 12 && !hasKana(name) {
		return 6
	}
	return 0
}
