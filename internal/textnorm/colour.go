package textnorm

import (
	"iter"
	"strings"
)

const escape = 0x1b

// longestColour bounds a control sequence: 24-bit colours for both text and background take 38 bytes.
const longestColour = 48

// colourLength returns the length of the terminal control sequence that starts s, or 0.
func colourLength(s string) int {
	if len(s) < 3 || s[0] != escape {
		return 0
	}
	if strings.HasPrefix(s[1:], "(B") { // as tput ends a colour
		return 3
	}
	if length := sequenceLength(s[1:]); length > 0 {
		return 1 + length
	}
	return 0
}

// sequenceLength returns the length of what follows the escape character in a control sequence, such as [31m, or 0.
func sequenceLength(s string) int {
	if !strings.HasPrefix(s, "[") {
		return 0
	}
	for at := 1; at < min(len(s), longestColour); at++ {
		switch c := s[at]; {
		case (c|0x20)-'a' < 26:
			return at + 1
		case c < '0' || c > '?':
			return 0
		}
	}
	return 0
}

// spelledEscapes are how logs and source code write the escape character.
var spelledEscapes = []string{`\x1b`, `\x1B`, `\u001b`, `\u001B`, `\033`, `\e`}

// spelledColourLength is [colourLength] for a sequence whose escape character is spelled out.
func spelledColourLength(s string) int {
	for _, spelling := range spelledEscapes {
		if rest, ok := strings.CutPrefix(s, spelling); ok && sequenceLength(rest) > 0 {
			return len(spelling) + sequenceLength(rest)
		}
	}
	return 0
}

// Colours yields the start and the end of each terminal control sequence in s.
func Colours(s string) iter.Seq2[int, int] {
	return func(yield func(start, end int) bool) {
		for at := 0; ; {
			found := strings.IndexByte(s[at:], escape)
			if found < 0 {
				return
			}
			at += found
			length := colourLength(s[at:])
			if length > 0 && !yield(at, at+length) {
				return
			}
			at += max(length, 1)
		}
	}
}

// WithoutColour returns s without its terminal control sequences, and otherwise as it is.
func WithoutColour(s string) View {
	b := builder{src: s}
	for start, end := range Colours(s) {
		b.put(start, end, "")
	}
	return b.view()
}
