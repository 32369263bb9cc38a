package redact

import (
	"encoding/binary"
	"math"
)

// The plaintext of a batch, in format 1. Numbers are varints, except hashes,
// which are 8 bytes; a string is its length and its bytes.
//
//	values:  count, policies; count, entries; count, replays
//	policy:  rule, category, scope names, priority, flags
//	entry:   hash, policy number, kind, value
//	replay:  fingerprint, count, then a hash and a flag for each value
//	tokens:  hashes
type contents struct {
	entries []*entry
	replays []replay
}

const (
	flagOwner = 1 << iota
	flagStable
	flagField
	flagSpreads
)

func bitIf(set bool, bit byte) byte {
	if set {
		return bit
	}
	return 0
}

func appendString(b []byte, s string) []byte {
	return append(binary.AppendUvarint(b, uint64(len(s))), s...)
}

func (c contents) encode() (values, tokens []byte) {
	numbers := map[*policy]int{}
	var policies []byte
	size := 0
	for _, e := range c.entries {
		size += len(e.value) + 16
		if p := e.policy; numbers[p] == 0 {
			numbers[p] = len(numbers) + 1
			policies = appendString(appendString(appendString(policies, p.rule), p.category), p.scope.names)
			policies = append(binary.AppendVarint(policies, int64(p.priority)),
				bitIf(p.scope.owner, flagOwner)|bitIf(p.stable, flagStable)|bitIf(p.field, flagField)|bitIf(p.spread == spreadAlways, flagSpreads))
		}
	}
	values = append(binary.AppendUvarint(make([]byte, 0, size+len(policies)+32), uint64(len(numbers))), policies...)
	values = binary.AppendUvarint(values, uint64(len(c.entries)))
	for _, e := range c.entries {
		values = binary.AppendUvarint(binary.BigEndian.AppendUint64(values, e.hash), uint64(numbers[e.policy]-1))
		values = appendString(append(values, byte(e.kind)), e.value)
		tokens = binary.BigEndian.AppendUint64(tokens, e.hash)
	}
	values = binary.AppendUvarint(values, uint64(len(c.replays)))
	for _, r := range c.replays {
		values = binary.AppendUvarint(binary.BigEndian.AppendUint64(values, r.fingerprint), uint64(len(r.values)))
		for _, v := range r.values {
			values = append(binary.BigEndian.AppendUint64(values, v.hash), bitIf(v.glued, 1))
		}
	}
	return values, tokens
}

func decodeContents(data []byte, intern func(policy) *policy) (contents, error) {
	var c contents
	r := &byteReader{data: data}
	var policies []*policy
	for range r.count() {
		p := policy{rule: r.string(), category: r.string(), scope: scope{names: r.string()}, spread: spreadNever}
		zigzag := r.uvarint()
		flags := r.take(1)[0]
		p.priority = int(int64(zigzag>>1) ^ -int64(zigzag&1))
		p.scope.owner, p.stable, p.field = flags&flagOwner != 0, flags&flagStable != 0, flags&flagField != 0
		if flags&flagSpreads != 0 {
			p.spread = spreadAlways
		}
		policies = append(policies, intern(p))
	}
	for range r.count() {
		hash, number, kind := r.hash(), r.uvarint(), valueKind(r.take(1)[0])
		if number >= uint64(len(policies)) || kind > kindBool {
			return contents{}, errDamaged
		}
		c.entries = append(c.entries, &entry{hash: hash, policy: policies[number], kind: kind, value: r.string()})
	}
	for range r.count() {
		one := replay{fingerprint: r.hash()}
		for range r.count() {
			one.values = append(one.values, replayed{r.hash(), r.take(1)[0] != 0})
		}
		c.replays = append(c.replays, one)
	}
	if r.short || len(r.data) > 0 {
		return contents{}, errDamaged
	}
	return c, nil
}

// A byteReader gives zeros once its data runs short.
type byteReader struct {
	data  []byte
	short bool
}

func (r *byteReader) take(n int) []byte {
	if n > len(r.data) {
		r.data, r.short = nil, true
		return make([]byte, n)
	}
	taken := r.data[:n]
	r.data = r.data[n:]
	return taken
}

func (r *byteReader) uvarint() uint64 {
	n, size := binary.Uvarint(r.data)
	if size <= 0 {
		r.data, r.short = nil, true
		return 0
	}
	r.data = r.data[size:]
	return n
}

// count reads a number that cannot be more than the bytes left.
func (r *byteReader) count() int {
	n := r.uvarint()
	if n > uint64(min(len(r.data), math.MaxInt32)) {
		r.data, r.short = nil, true
		return 0
	}
	return int(n)
}

func (r *byteReader) hash() uint64   { return binary.BigEndian.Uint64(r.take(8)) }
func (r *byteReader) string() string { return string(r.take(r.count())) }
