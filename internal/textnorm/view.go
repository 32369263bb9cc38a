// Package textnorm gives text the one spelling that rules match on, and maps
// what they find back to the original bytes.
package textnorm

import (
	"slices"
	"sort"
	"strings"
	"unicode/utf8"
	"unsafe"

	"golang.org/x/text/unicode/norm"

	"github.com/redactkit/redactkit/internal/token"
)

// Hole stands for a token in a view, so that no rule reads the token itself.
const Hole = "\ufffc"

// A View is a respelled text that can map its offsets back to the original.
type View struct {
	Text   string
	shifts []shift
	base   int   // where Text begins in its source
	source *View // when the source is itself a view
}

// A shift is one range that was respelled: start and end are in the view, rawStart and rawEnd in its source.
type shift struct{ start, end, rawStart, rawEnd int32 }

// Span maps a range of Text to the original, widening it to whole characters.
func (v *View) Span(start, end int) (int, int) {
	start = v.sourceStart(start)
	end = v.sourceEnd(end)
	if v.source != nil {
		return v.source.Span(start, end)
	}
	return start, end
}

// sourceStart maps the start of a range to v's source.
func (v *View) sourceStart(at int) int {
	i := sort.Search(len(v.shifts), func(i int) bool { return int(v.shifts[i].start) > at }) - 1
	if i < 0 {
		return v.base + at
	}
	s := v.shifts[i]
	if at < int(s.end) {
		return v.base + int(s.rawStart)
	}
	return v.base + int(s.rawEnd) + at - int(s.end)
}

// sourceEnd maps the end of a range to v's source.
func (v *View) sourceEnd(at int) int {
	i := sort.Search(len(v.shifts), func(i int) bool { return int(v.shifts[i].start) >= at }) - 1
	if i < 0 {
		return v.base + at
	}
	s := v.shifts[i]
	return v.base + int(s.rawEnd) + max(at-int(s.end), 0)
}

// A builder makes a View. It copies nothing until something is respelled.
type builder struct {
	src    string
	done   int // how much of src is in out
	out    []byte
	shifts []shift
}

// put respells src[start:end] as text. Ranges must come in order.
func (b *builder) put(start, end int, text string) {
	if b.shifts == nil {
		b.out = make([]byte, 0, len(b.src))
		b.shifts = make([]shift, 0, min(len(b.src)/256, 1<<10)+1)
	}
	b.out = append(b.out, b.src[b.done:start]...)
	at := len(b.out)
	b.out = append(b.out, text...)
	if len(b.shifts) == cap(b.shifts) { // append would grow a long list by only a quarter, and copy it five times over
		b.shifts = slices.Grow(b.shifts, len(b.shifts))
	}
	b.shifts = append(b.shifts, shift{int32(at), int32(at + len(text)), int32(start), int32(end)})
	b.done = end
}

func (b *builder) view() View {
	if b.shifts == nil {
		return View{Text: b.src}
	}
	b.out = append(b.out, b.src[b.done:]...)
	return View{Text: unsafe.String(unsafe.SliceData(b.out), len(b.out)), shifts: b.shifts}
}

// special marks the bytes that can begin a token, an escape or a character that is respelled.
var special = func() (table [256]bool) {
	for c := range table {
		table[c] = c == 0 || c == escape || c >= utf8.RuneSelf || strings.IndexByte(`<%\&+`, byte(c)) >= 0
	}
	return table
}()

// IsPlain reports whether s is short and certainly has nothing to normalise or unescape. False proves nothing.
func IsPlain(s string) bool {
	if len(s) > 64 {
		return false
	}
	for _, c := range []byte(s) {
		if special[c] {
			return false
		}
	}
	for start, end := nextBase64(s, 0); start < len(s); start, end = nextBase64(s, end) {
		if _, ok := textStart(s, start, end); ok {
			return false
		}
	}
	return true
}

// String returns the normal spelling of s.
func String(s string) string {
	if IsPlain(s) {
		return s
	}
	return Of(s).Text
}

// Of folds full-width and half-width forms, hyphens and spaces, composes
// accents, drops invisible characters and colour codes, and puts a [Hole] for each token.
func Of(s string) View {
	b := builder{src: s}
	at := 0
	if len(s) >= token.MinLen {
		for start, m := range token.Exact(s) {
			b.fold(at, start)
			at = start + m.Len
			b.put(start, at, Hole)
		}
	}
	b.fold(at, len(s))
	return b.view()
}

// fold normalises src[at:end], which holds no token.
func (b *builder) fold(at, end int) {
	from := at
	for start, stop := range Colours(b.src[from:end]) {
		b.foldCharacters(at, from+start)
		at = from + stop
		b.put(from+start, at, "")
	}
	b.foldCharacters(at, end)
}

// foldCharacters normalises src[at:end], which holds no token and no colour code.
func (b *builder) foldCharacters(at, end int) {
	s := b.src[:end]
	table := treatments()
	for at < end {
		c := s[at]
		if c-1 < utf8.RuneSelf-1 { // ASCII other than NUL
			at += 1 + asciiPrefix(s[at+1:])
			continue
		}
		// Most CJK text is three-byte characters that stay as they are, so those are decoded in place.
		if c&0xf0 == 0xe0 && at+2 < end && table[uint16(c)<<12|uint16(s[at+1]&0x3f)<<6|uint16(s[at+2]&0x3f)] == keep {
			at += 3
			continue
		}
		r, size := utf8.DecodeRuneInString(s[at:])
		var how treatment
		switch {
		case r == 0:
			// UTF-16 that was read as UTF-8 has a NUL beside every ASCII letter.
			if at >= 2 && s[at-2] == 0 || at+2 < end && s[at+2] == 0 {
				how = drop
			}
		case r < 0x10000:
			how = table[r]
		default:
			how = treatmentOf(r)
		}
		switch how {
		case replace:
			b.put(at, at+size, Fold(r))
		case drop:
			b.put(at, at+size, "")
		case combine:
			b.combine(at, at+size)
		case prolongedSound:
			b.foldProlongedSound(r, at, at+size)
		}
		at += size
	}
}

// foldProlongedSound respells the mark r at src[at:end]. After a digit it becomes a hyphen, because Japanese
// keyboards give ー for the hyphen in a number.
func (b *builder) foldProlongedSound(r rune, at, end int) {
	before, _ := utf8.DecodeLastRuneInString(b.src[:at])
	switch {
	case before >= '0' && before <= '9', before >= '０' && before <= '９':
		b.put(at, end, "-")
	case r != 'ー':
		b.put(at, end, "ー")
	}
}

// combine joins the mark at src[at:end] to the character before it.
func (b *builder) combine(at, end int) {
	base, size := utf8.DecodeLastRuneInString(b.src[:at])
	joined := norm.NFKC.String(b.src[at-size : end])
	switch {
	case size == 0 || utf8.RuneCountInString(joined) != 1:
		// There is no composed form.
	case b.done <= at-size:
		b.put(at-size, end, joined)
	case b.done == at && len(Fold(base)) == len(joined):
		// The base was folded a moment ago, as half-width kana are.
		last := &b.shifts[len(b.shifts)-1]
		last.rawEnd = int32(end)
		b.done = end
		copy(b.out[last.start:], joined)
	}
}

// asciiPrefix counts the leading bytes that are ASCII and not NUL.
func asciiPrefix(s string) int {
	const (
		ones  = 0x0101010101010101
		highs = 0x8080808080808080
	)
	n := 0
	for ; n+8 <= len(s); n += 8 {
		w := uint64(s[n]) | uint64(s[n+1])<<8 | uint64(s[n+2])<<16 | uint64(s[n+3])<<24 |
			uint64(s[n+4])<<32 | uint64(s[n+5])<<40 | uint64(s[n+6])<<48 | uint64(s[n+7])<<56
		if (w|(w-ones))&highs != 0 { // one of the eight bytes is beyond ASCII, or is 0 and borrows
			break
		}
	}
	for n < len(s) && s[n]-1 < utf8.RuneSelf-1 {
		n++
	}
	return n
}
