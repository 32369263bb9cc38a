package tokenizer

import (
	"encoding/binary"
	"errors"
	"strings"
	"unicode/utf8"

	"github.com/rivo/uniseg"
)

// A charsmap is SentencePiece's normaliser: a double-array trie whose values
// are offsets into a list of replacements, each ended by a zero byte.
type charsmap struct {
	trie         []byte
	replacements string
}

func newCharsmap(data []byte) (charsmap, error) {
	if len(data) < 4 || uint64(binary.LittleEndian.Uint32(data)) > uint64(len(data)-4) {
		return charsmap{}, errors.New("the precompiled character map is cut short")
	}
	end := 4 + binary.LittleEndian.Uint32(data)
	return charsmap{data[4:end], string(data[end:])}, nil
}

func (m charsmap) unit(at uint32) uint32 {
	if uint64(at) >= uint64(len(m.trie)/4) {
		return 0
	}
	return binary.LittleEndian.Uint32(m.trie[4*at:])
}

// lookup returns the replacement for the shortest prefix that has one.
func (m charsmap) lookup(text string) (string, bool) {
	offset := func(unit uint32) uint32 { return unit >> 10 << (unit & (1 << 9) >> 6) }
	at := offset(m.unit(0))
	for _, b := range []byte(text) {
		at ^= uint32(b)
		unit := m.unit(at)
		if b == 0 || unit&(1<<31|0xff) != uint32(b) {
			break
		}
		at ^= offset(unit)
		if unit>>8&1 == 1 {
			value := min(int(m.unit(at)&(1<<31-1)), len(m.replacements))
			replacement, _, _ := strings.Cut(m.replacements[value:], "\x00")
			return replacement, true
		}
	}
	return "", false
}

// longestCluster is the most bytes that are looked up together.
const longestCluster = 5

func (m charsmap) normalize(_ *run, text chars) chars {
	out := make(chars, 0, len(text))
	grew := false // the last replacement is longer than what it stands for
	put := func(from chars, spelling string) bool {
		replacement, ok := m.lookup(spelling)
		runes := []rune(replacement)
		for i, r := range runes {
			c := from[min(i, len(from)-1)]
			out = append(out, char{r, c.start, c.end})
		}
		if ok && len(runes) == 0 && grew { // its last character takes the place of a deleted one
			out[len(out)-1].start = from[0].start
			out[len(out)-1].end = from[0].end
		}
		grew = len(runes) > len(from) || grew && !ok
		return ok
	}
	state := -1
	for rest := text.String(); rest != ""; {
		var cluster string
		cluster, rest, _, state = uniseg.FirstGraphemeClusterInString(rest, state)
		from := text[:utf8.RuneCountInString(cluster)]
		text = text[len(from):]
		if len(cluster) <= longestCluster && put(from, cluster) {
			continue
		}
		for i, c := range from {
			if len(from) == 1 || !put(from[i:i+1], string(c.r)) {
				out = append(out, c)
				grew = false
			}
		}
	}
	return out
}
