package history

import (
	"encoding/binary"
	"hash/maphash"
	"math"
	"unique"
	"unsafe"

	"github.com/redactkit/redactkit/internal/token"
)

// A Record says how a part was sent.
type Record struct {
	// Edits count from the part's start, and leave out its volatile ranges.
	Edits []Edit
	// Digest is a hash of the edits, by which a change is told even where they are not kept.
	Digest uint64
	// DropsReasoning says that the part's signed reasoning was left out.
	DropsReasoning bool
	// HasOneWay says that the part holds a value that is not stored. It must be read with
	// each request, or that value would not be masked in the new turns.
	HasOneWay bool
}

// SameAs reports whether another record, which may be nil, says the same.
func (r *Record) SameAs(other *Record) bool {
	return other != nil && r.Digest == other.Digest && r.DropsReasoning == other.DropsReasoning &&
		r.HasOneWay == other.HasOneWay
}

// Tokens lists the tokens that the edits write.
func (r *Record) Tokens() (tokens []token.Token) {
	for _, e := range r.Edits {
		for _, match := range token.Exact(e.Text) {
			match.Category = unique.Make(match.Category).Value() // so that it does not keep the record alive
			tokens = append(tokens, match.Token)
		}
	}
	return tokens
}

// recordFormat is the first byte of a stored record. Then come its flags, and for each edit
// three varints and its text: the gap since the last edit, the length replaced, and the text's length.
const recordFormat = 1

const (
	flagDropsReasoning = 1 << iota
	flagHasOneWay
)

// Encode returns the record as it is stored.
func (r *Record) Encode() []byte {
	flags := byte(0)
	if r.DropsReasoning {
		flags |= flagDropsReasoning
	}
	if r.HasOneWay {
		flags |= flagHasOneWay
	}
	return appendEdits([]byte{recordFormat, flags}, r.Edits)
}

func appendEdits(data []byte, edits []Edit) []byte {
	done := int32(0)
	for _, e := range edits {
		data = binary.AppendUvarint(data, uint64(e.Start-done))
		data = binary.AppendUvarint(data, uint64(e.End-e.Start))
		data = binary.AppendUvarint(data, uint64(len(e.Text)))
		data = append(data, e.Text...)
		done = e.End
	}
	return data
}

// digestSeed differs from one process to the next. No digest is stored.
var digestSeed = maphash.MakeSeed()

func digest(edits []Edit) uint64 { return maphash.Bytes(digestSeed, appendEdits(nil, edits)) }

// Decode returns a part's stored record, or nil if this release cannot read it. The part is then masked anew.
// The data must not change afterwards.
func (p *Part) Decode(data []byte) *Record {
	if len(data) < 2 || data[0] != recordFormat {
		return nil
	}
	r := &Record{DropsReasoning: data[1]&flagDropsReasoning != 0, HasOneWay: data[1]&flagHasOneWay != 0}
	data = data[2:]
	r.Digest = maphash.Bytes(digestSeed, data)
	r.Edits = make([]Edit, 0, len(data)/token.MinLen)
	size := uint64(p.stableOffset(p.End))
	texts := unsafe.String(unsafe.SliceData(data), len(data))
	for at, done := 0, uint64(0); at < len(data); {
		var numbers [3]uint64
		for i := range numbers {
			number, length := binary.Uvarint(data[at:])
			if length <= 0 || number > math.MaxInt32 {
				return nil
			}
			numbers[i] = number
			at += length
		}
		start := done + numbers[0]
		done = start + numbers[1]
		textEnd := at + int(numbers[2])
		if done > size || textEnd > len(data) {
			return nil
		}
		r.Edits = append(r.Edits, Edit{Start: int32(start), End: int32(done), Text: texts[at:textEnd]})
		at = textEnd
	}
	return r
}
