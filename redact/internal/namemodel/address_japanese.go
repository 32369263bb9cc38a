package namemodel

import (
	"regexp"
	"strings"
	"sync"
	"unicode/utf8"
)

// blockNumbers matches 6丁目10番1号, 6丁目10-1 and 6-10-1.
var blockNumbers = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^\d{1,2}(?:丁目\d{1,3}(?:番地?(?:\d{1,3}号?)?|(?:-\d{1,4}){1,2})|-\d{1,2}-\d{1,2}(?:-\d{3,4})?\b)`)
})

// japaneseBlock returns the address that is a town's name and then the numbers at an offset, with no city before it:
// 六本木6-10-1. It starts at from or later. The span is empty if there is none.
func japaneseBlock(text string, numbers, from int) Span {
	rest := strings.TrimLeft(text[numbers:], "0123456789")
	hasChome := strings.HasPrefix(rest, "丁目")
	if !hasChome && !strings.HasPrefix(rest, "-") {
		return Span{}
	}
	length := len(blockNumbers().FindString(text[numbers:min(numbers+40, len(text))]))
	if length == 0 {
		return Span{}
	}
	// The town is the longest listed place that ends at the numbers. Before 丁目, any run of Han characters will do.
	start := numbers
	isHan := hasChome
	at := numbers
	for range 8 {
		r, size := utf8.DecodeLastRuneInString(text[from:at])
		if !scriptOf(r).isCJK() {
			break
		}
		at -= size
		isHan = isHan && scriptOf(r) == scriptHan
		isTown := termEntry(japaneseLexicon.lookUp(Hash(text[at:numbers]))).class() == classPlace && numbers-at > size
		if isHan || isTown {
			start = at
		}
	}
	if start == numbers {
		return Span{}
	}
	return Span{Start: start, End: numbers + length}
}
