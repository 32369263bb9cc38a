package textnorm

import (
	"encoding/base64"
	"strings"
	"unicode/utf8"
)

const (
	// shortestBase64 is the length of an encoded value of 7 to 9 bytes.
	shortestBase64 = 12
	// wholeBase64 is the longest run that is masked whole if it holds a value. Of a longer one, only the pieces
	// of base64Piece characters that hold the value are.
	wholeBase64 = 1024
	base64Piece = 64
	// wrappedBase64 is the least that a line has if the run may go on in the next.
	wrappedBase64 = 60
	// base64Layers is how often base64 is decoded, when it holds base64 again.
	base64Layers = 3
)

// sextets has the value of each character of both base64 alphabets, plus one.
var sextets = func() (table [256]uint8) {
	for i, c := range []byte("ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/") {
		table[c] = uint8(i + 1)
	}
	table['-'] = table['+']
	table['_'] = table['/']
	return table
}()

// nextBase64 returns the next run of base64 characters that is long enough to hold a value. It looks at the
// last byte that such a run would have, and so steps over most of a text.
func nextBase64(s string, at int) (start, end int) {
	const least = shortestBase64 - len("==")
	for known := at; at+least <= len(s); {
		back := at + least - 1
		for back >= known && sextets[s[back]] != 0 {
			back--
		}
		if back >= known {
			known = at + least
			at = back + 1
			continue
		}
		end = at + least
		for end < len(s) && sextets[s[end]] != 0 {
			end++
		}
		return at, end
	}
	return len(s), len(s)
}

// startsAsText reports whether the first bytes that a run decodes to could be those of a text. Few words pass.
func startsAsText(run string) bool {
	var head [6]byte
	for i := range 2 {
		var bits uint32
		for _, c := range []byte(run[4*i : 4*i+4]) {
			bits = bits<<6 | uint32(sextets[c]-1)
		}
		head[3*i] = byte(bits >> 16)
		head[3*i+1] = byte(bits >> 8)
		head[3*i+2] = byte(bits)
	}
	return isText(head[:])
}

// isText reports whether bytes are UTF-8 without control characters. The last character may be cut short.
func isText(data []byte) bool {
	for at := 0; at < len(data); {
		r, size := utf8.DecodeRune(data[at:])
		if r == utf8.RuneError && size == 1 {
			return !utf8.FullRune(data[at:])
		}
		if r < ' ' && r != '\n' && r != '\r' && r != '\t' && r != escape || r == 0x7f {
			return false
		}
		at += size
	}
	return true
}

// appendBase64 appends a view of each run of base64 in v that decodes to text.
func (v *View) appendBase64(views []View, layers int) []View {
	for start, end := nextBase64(v.Text, 0); start < len(v.Text); start, end = nextBase64(v.Text, end) {
		start, ok := textStart(v.Text, start, end)
		if !ok {
			continue
		}
		var decoded View
		decoded, end = decodeBase64(v.Text, start, end)
		if decoded.Text == "" {
			continue
		}
		decoded.source = new(*v) // a copy, so that v can stay on the stack
		folded := Of(decoded.Text)
		folded.source = &decoded
		views = append(views, folded)
		if layers > 1 {
			views = folded.appendBase64(views, layers-1)
		}
	}
	return views
}

// textStart finds where encoded text starts in a run: at its start, or after a path or a prefix such as user_.
func textStart(s string, start, end int) (int, bool) {
	for tries := 0; tries < 8 && end-start >= shortestBase64-len("=="); tries++ {
		if startsAsText(s[start:end]) {
			return start, true
		}
		at := start
		for at < min(end, start+base64Piece) && sextets[s[at]] < sextets['+'] {
			at++
		}
		if at == end || sextets[s[at]] < sextets['+'] {
			break
		}
		start = at + 1
	}
	return start, false
}

var toStandardAlphabet = strings.NewReplacer("-", "+", "_", "/")

// decodeBase64 decodes a run, and the lines that it goes on in. It returns where they end, and a view
// that is empty unless they hold text.
func decodeBase64(s string, start, end int) (View, int) {
	var out []byte
	var shifts []shift
	for {
		lineStart := len(out)
		stop := end
		if (end-start)%4 == 1 { // cut short
			stop--
		}
		for at := start; at < stop; at += base64Piece {
			from := len(out)
			to := min(at+base64Piece, stop)
			out, _ = base64.RawStdEncoding.AppendDecode(out, []byte(toStandardAlphabet.Replace(s[at:to]))) // it is valid
			shifts = append(shifts, shift{int32(from), int32(len(out)), int32(at), int32(to)})
		}
		first := lineStart
		for first > 0 && first < len(out) && !utf8.RuneStart(out[first]) {
			first--
		}
		if !isText(out[first:]) {
			out = out[:lineStart]
			shifts = shifts[:len(shifts)-(stop-start+base64Piece-1)/base64Piece]
			break
		}
		for padding := 0; padding < 2 && end < len(s) && s[end] == '='; padding++ {
			end++
		}
		shifts[len(shifts)-1].rawEnd = int32(end)
		next, nextEnd := nextLineOfBase64(s, start, end)
		if next == nextEnd {
			break
		}
		start = next
		end = nextEnd
	}
	if len(out) == 0 {
		return View{}, end
	}
	whole := shift{0, int32(len(out)), shifts[0].rawStart, shifts[len(shifts)-1].rawEnd}
	if whole.rawEnd-whole.rawStart <= wholeBase64 && !strings.Contains(s[whole.rawStart:whole.rawEnd], "\n") {
		shifts = []shift{whole}
	}
	return View{Text: strings.ToValidUTF8(string(out), ""), shifts: shifts}, end
}

// nextLineOfBase64 returns the run on the next line, if the one given is a full line. Otherwise its range is empty.
func nextLineOfBase64(s string, start, end int) (int, int) {
	rest := strings.TrimPrefix(s[end:], "\r")
	if end-start < wrappedBase64 || (end-start)%4 != 0 || s[end-1] == '=' || !strings.HasPrefix(rest, "\n") {
		return end, end
	}
	next := len(s) - len(strings.TrimLeft(rest[1:], " \t"))
	nextEnd := next
	for nextEnd < len(s) && sextets[s[nextEnd]] != 0 {
		nextEnd++
	}
	if nextEnd-next < 2 || nextEnd-next > end-start {
		return end, end
	}
	return next, nextEnd
}
