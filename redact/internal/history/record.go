package history

import (
	"encoding/binary"
	"hash/fnv"
	"math"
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

func digest(edits []Edit) uint64 { return hashOf(appendEdits(nil, edits)) }

func hashOf(data []byte) uint64 {
	hash := fnv.New64a()
	_, _ = hash.Write(data) // a hash takes anything
	return hash.Sum64()
}

// Decode returns a part's stored record, or nil if this release cannot read it. The part is then masked anew.
func (p *Part) Decode(data []byte) *Record {
	if len(data) < 2 || data[0] != recordFormat {
		return nil
	}
	r := &Record{DropsReasoning: data[1]&flagDropsReasoning != 0, HasOneWay: data[1]&flagHasOneWay != 0}
	data = data[2:]
	r.Digest = hashOf(data)
	texts := string(data)
	for at, done := 0, uint64(0); at < len(data); {
		var numbers [3]uint64
		for i := range numbers {
			number, size := binary.Uvarint(data[at:])
			if size <= 0 || number > math.MaxInt32 {
				return nil
			}
			numbers[i] = number
			at += size
		}
		start := done + numbers[0]
		done = start + numbers[1]
		textEnd := at + int(numbers[2])
		if done > uint64(p.stableOffset(p.End)) || textEnd > len(data) {
			return nil
		}
		r.Edits = append(r.Edits, Edit{Start: int32(start), End: int32(done), Text: texts[at:textEnd]})
		at = textEnd
	}
	return r
}
