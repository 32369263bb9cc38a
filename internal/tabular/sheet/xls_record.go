package sheet

import (
	"encoding/binary"
	"unicode/utf16"

	"github.com/redactkit/redactkit/internal/unzip"
)

// A record reads as zeros once its data runs short.
type record struct {
	id        int
	data      []byte
	continued [][]byte
	short     bool
}

// eachRecord visits the records of the substream that starts a stream, less
// those of the charts embedded in it.
func eachRecord(stream []byte, visit func(*record) error) error {
	pop := func() (id int, data []byte, ok bool) {
		if len(stream) < 4 {
			return 0, nil, false
		}
		id = int(binary.LittleEndian.Uint16(stream))
		end := 4 + int(binary.LittleEndian.Uint16(stream[2:]))
		if end > len(stream) {
			return 0, nil, false
		}
		data = stream[4:end]
		stream = stream[end:]
		return id, data, true
	}
	for depth := 0; ; {
		id, data, ok := pop()
		r := &record{id: id, data: data}
		for ok && len(stream) >= 4 && binary.LittleEndian.Uint16(stream) == recordContinue {
			_, data, ok = pop()
			r.continued = append(r.continued, data)
		}
		if id == recordBOF {
			depth++
		}
		if !ok || depth == 0 {
			return unzip.ErrDamaged
		}
		if depth == 1 {
			if err := visit(r); err != nil {
				return err
			}
		}
		if r.short {
			return unzip.ErrDamaged
		}
		if id == recordEOF {
			depth--
			if depth == 0 {
				return nil
			}
		}
	}
}

// more reports whether there is data left, moving on to a continuation if need be.
func (r *record) more() bool {
	for len(r.data) == 0 && len(r.continued) > 0 {
		r.data = r.continued[0]
		r.continued = r.continued[1:]
	}
	return len(r.data) > 0 && !r.short
}

func (r *record) take(n int) []byte {
	if !r.more() || len(r.data) < n {
		r.short = true
		return make([]byte, n)
	}
	taken := r.data[:n]
	r.data = r.data[n:]
	return taken
}

func (r *record) skip(n int64) {
	for n > 0 && r.more() {
		n -= int64(len(r.take(int(min(n, int64(len(r.data)))))))
	}
	r.short = r.short || n > 0
}

func (r *record) u8() int     { return int(r.take(1)[0]) }
func (r *record) u16() int    { return int(binary.LittleEndian.Uint16(r.take(2))) }
func (r *record) u32() uint32 { return binary.LittleEndian.Uint32(r.take(4)) }

// text reads a string of a given length, and passes over its formatting runs
// and furigana. Each continuation says anew how wide the characters are.
func (r *record) text(length int) string {
	if length == 0 && !r.more() {
		return ""
	}
	flags := r.u8()
	var extra int64
	if flags&8 != 0 {
		extra += 4 * int64(r.u16())
	}
	if flags&4 != 0 {
		extra += int64(r.u32())
	}
	var units []uint16
	for len(units) < length && !r.short {
		switch {
		case len(r.data) == 0:
			flags = r.u8()
		case flags&1 != 0:
			units = append(units, uint16(r.u16()))
		default:
			units = append(units, uint16(r.u8()))
		}
	}
	r.skip(extra)
	return string(utf16.Decode(units))
}
