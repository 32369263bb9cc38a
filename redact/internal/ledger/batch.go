package ledger

import (
	"encoding/binary"
	"math"

	"github.com/redactkit/redactkit/redact/internal/rules"
)

// contents is the plaintext of a batch. In format 1 numbers are varints, except
// hashes, which are 8 bytes; a string is its length and its bytes.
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

// The flags of a policy.
const (
	flagOwner = 1 << iota
	flagStable
	flagField
	flagPropagates
	flagInNames // the first release ignores it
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

func appendPolicy(b []byte, p *rules.Policy) []byte {
	b = appendString(b, p.Rule)
	b = appendString(b, p.Category)
	b = appendString(b, p.Scope.Names)
	b = binary.AppendVarint(b, int64(p.Priority))
	return append(b, bitIf(p.Scope.Owner, flagOwner)|bitIf(p.Stable, flagStable)|bitIf(p.IsField, flagField)|
		bitIf(p.Propagation == rules.PropagateAlways, flagPropagates)|
		bitIf(p.Propagation == rules.PropagateInNames, flagInNames))
}

// encode returns the plaintext of a batch's two parts.
func (c contents) encode() (values, tokens []byte) {
	numbers := map[*rules.Policy]int{}
	var policies []byte
	size := 0
	for _, e := range c.entries {
		size += len(e.text) + 16
		if _, ok := numbers[e.policy]; !ok {
			numbers[e.policy] = len(numbers)
			policies = appendPolicy(policies, e.policy)
		}
	}
	values = make([]byte, 0, size+len(policies)+32)
	values = binary.AppendUvarint(values, uint64(len(numbers)))
	values = append(values, policies...)

	values = binary.AppendUvarint(values, uint64(len(c.entries)))
	for _, e := range c.entries {
		values = binary.BigEndian.AppendUint64(values, e.hash)
		values = binary.AppendUvarint(values, uint64(numbers[e.policy]))
		values = append(values, byte(e.kind))
		values = appendString(values, e.text)
		tokens = binary.BigEndian.AppendUint64(tokens, e.hash)
	}

	values = binary.AppendUvarint(values, uint64(len(c.replays)))
	for _, r := range c.replays {
		values = binary.BigEndian.AppendUint64(values, r.fingerprint)
		values = binary.AppendUvarint(values, uint64(len(r.values)))
		for _, v := range r.values {
			values = binary.BigEndian.AppendUint64(values, v.hash)
			values = append(values, bitIf(v.glued, 1))
		}
	}
	return values, tokens
}

// split divides the contents into parts of about a size, in order.
func (c contents) split(partBytes int) []contents {
	var parts []contents
	for len(c.entries)+len(c.replays) > 0 {
		size, entries, replays := 0, 0, 0
		for ; size < partBytes && entries < len(c.entries); entries++ {
			size += len(c.entries[entries].text) + 11
		}
		for ; size < partBytes && replays < len(c.replays); replays++ {
			size += 9 + 9*len(c.replays[replays].values)
		}
		parts = append(parts, contents{entries: c.entries[:entries], replays: c.replays[:replays]})
		c = contents{entries: c.entries[entries:], replays: c.replays[replays:]}
	}
	return parts
}

// A batchView is the plaintext of a batch's values, checked, whose entries are decoded one by one.
type batchView struct {
	data     []byte
	expires  int64
	policies []*rules.Policy
	// offsets has where each entry starts in data.
	offsets []uint32
	replays []replay
}

// viewBatch reads a batch's values. The function intern shares equal policies.
func viewBatch(data []byte, expires int64, intern func(rules.Policy) *rules.Policy) (*batchView, error) {
	r := &byteReader{data: data}
	view := &batchView{data: data, expires: expires}
	for range r.count() {
		view.policies = append(view.policies, intern(r.policy()))
	}
	view.offsets = make([]uint32, r.count())
	for i := range view.offsets {
		view.offsets[i] = uint32(len(data) - len(r.data))
		r.hash()
		if r.uvarint() >= uint64(len(view.policies)) || rules.Kind(r.byte()) > rules.KindBool {
			return nil, errDamaged
		}
		r.take(r.count())
	}
	for range r.count() {
		one := replay{fingerprint: r.hash(), expires: expires}
		for range r.count() {
			one.values = append(one.values, replayed{hash: r.hash(), glued: r.byte() != 0})
		}
		view.replays = append(view.replays, one)
	}
	if r.ranShort || len(r.data) > 0 {
		return nil, errDamaged
	}
	return view, nil
}

func (v *batchView) entry(number int) entry {
	r := byteReader{data: v.data[v.offsets[number]:]}
	return entry{hash: r.hash(), policy: v.policies[r.uvarint()], kind: rules.Kind(r.byte()), text: r.string(), expires: v.expires}
}

// decodeContents reads all of a batch's values.
func decodeContents(data []byte, intern func(rules.Policy) *rules.Policy) (contents, error) {
	view, err := viewBatch(data, 0, intern)
	if err != nil {
		return contents{}, err
	}
	c := contents{entries: make([]*entry, len(view.offsets)), replays: view.replays}
	for i := range c.entries {
		c.entries[i] = new(view.entry(i))
	}
	return c, nil
}

// A byteReader gives zeros once its data runs short.
type byteReader struct {
	data     []byte
	ranShort bool
}

func (r *byteReader) fail() {
	r.data = nil
	r.ranShort = true
}

func (r *byteReader) take(n int) []byte {
	if n > len(r.data) {
		r.fail()
		return make([]byte, n)
	}
	taken := r.data[:n]
	r.data = r.data[n:]
	return taken
}

func (r *byteReader) uvarint() uint64 {
	n, size := binary.Uvarint(r.data)
	if size <= 0 {
		r.fail()
		return 0
	}
	r.data = r.data[size:]
	return n
}

// count reads a number that cannot be more than the bytes left.
func (r *byteReader) count() int {
	n := r.uvarint()
	if n > uint64(min(len(r.data), math.MaxInt32)) {
		r.fail()
		return 0
	}
	return int(n)
}

func (r *byteReader) byte() byte     { return r.take(1)[0] }
func (r *byteReader) hash() uint64   { return binary.BigEndian.Uint64(r.take(8)) }
func (r *byteReader) string() string { return string(r.take(r.count())) }

func (r *byteReader) policy() rules.Policy {
	p := rules.Policy{Propagation: rules.PropagateNever}
	p.Rule = r.string()
	p.Category = r.string()
	p.Scope.Names = r.string()
	zigzag := r.uvarint()
	p.Priority = int(int64(zigzag>>1) ^ -int64(zigzag&1))
	flags := r.byte()
	p.Scope.Owner = flags&flagOwner != 0
	p.Stable = flags&flagStable != 0
	p.IsField = flags&flagField != 0
	if flags&flagInNames != 0 {
		p.Propagation = rules.PropagateInNames
	}
	if flags&flagPropagates != 0 {
		p.Propagation = rules.PropagateAlways
	}
	return p
}
