package ledger

import (
	"crypto/sha256"
	"encoding/binary"
	"unicode/utf8"

	"github.com/redactkit/redactkit/redact/internal/dict"
	"github.com/redactkit/redactkit/redact/internal/rules"
	"github.com/redactkit/redactkit/redact/internal/slots"
)

// A shape lets a search skip nearly every place in a text without taking a digest there.
type shape struct {
	length uint32
	// check is a hash of the first checkedBytes.
	check uint16
}

const (
	checkedBytes = 32
	checkStart   = 0x811c9dc5 // FNV-1a, whose values are part of the stored format
)

func rollCheck(state uint32, c byte) uint32 { return (state ^ uint32(c)) * 0x01000193 }

func shapeOf(term string) shape {
	state := uint32(checkStart)
	for i := range min(len(term), checkedBytes) {
		state = rollCheck(state, term[i])
	}
	return shape{length: uint32(len(term)), check: uint16(state >> 16)}
}

// digestOf includes the log's name, so that two sessions' traces of one value are unrelated.
func digestOf(log LogID, term string) uint64 {
	var buffer [128]byte
	sum := sha256.Sum256(append(append(buffer[:0], log.Session...), term...))
	return binary.BigEndian.Uint64(sum[:])
}

// A traceFinder finds the values of some of a ledger's traces in a text.
type traceFinder struct {
	ledger *ledger
	// waiting has the numbers of traces that the tables lack. Most finders are never used, so a search adds them.
	waiting []uint32
	// shapes are hashed by [shape.start], and byDigest has the traces' numbers.
	shapes   slots.Table[shape]
	byDigest slots.Table[uint32]
	// hasLength has a bit for each length that a check is taken over.
	hasLength uint64
	hasGlued  bool
}

// start is the same for all shapes whose checks were taken over the same bytes.
func (s shape) start() uint64 { return uint64(min(s.length, checkedBytes))<<16 | uint64(s.check) }

func (f *traceFinder) addWaiting() {
	all := f.ledger.traces.all
	f.shapes.Reserve(len(f.waiting))
	f.byDigest.Reserve(len(f.waiting))
	for _, number := range f.waiting {
		t := &all[number]
		if !f.hasShape(t.shape) {
			f.shapes.Add(t.shape, shape.start)
		}
		f.byDigest.Add(number, func(number uint32) uint64 { return all[number].digest })
		f.hasLength |= 1 << min(t.length, checkedBytes)
		f.hasGlued = f.hasGlued || t.glued
	}
	f.waiting = nil
}

func (f *traceFinder) hasShape(wanted shape) bool {
	for s := range f.shapes.Near(wanted.start()) {
		if s == wanted {
			return true
		}
	}
	return false
}

// isEdge reports whether a whole word may start or end at an offset.
func isEdge(text string, at int) bool {
	return at == 0 || at == len(text) || !rules.IsAlnum(text[at-1]) || !rules.IsAlnum(text[at])
}

// each reports where in a normalised text the values stand.
func (f *traceFinder) each(text string, found func(start, end int, by *rules.Policy)) error {
	if f.waiting != nil {
		f.addWaiting()
	}
	budget := 64*len(text) + 1<<20 // of bytes to take digests over, beyond the checked ones
	for start := range len(text) {
		if !utf8.RuneStart(text[start]) || !f.hasGlued && !isEdge(text, start) {
			continue
		}
		state := uint32(checkStart)
		for n := 1; n <= checkedBytes && start+n <= len(text) && f.hasLength>>n != 0; n++ {
			state = rollCheck(state, text[start+n-1])
			if f.hasLength>>n&1 == 0 {
				continue
			}
			wanted := shape{length: uint32(n), check: uint16(state >> 16)}.start()
			for s := range f.shapes.Near(wanted) {
				if s.start() == wanted {
					budget -= max(0, f.try(text, start, start+int(s.length), found)-n)
				}
			}
		}
		if budget < 0 {
			return dict.ErrTooCostly
		}
	}
	return nil
}

// try reports a range if it is a traced value, and returns how many bytes that took reading.
func (f *traceFinder) try(text string, start, end int, found func(start, end int, by *rules.Policy)) int {
	if end > len(text) {
		return 0
	}
	isWord := isEdge(text, start) && isEdge(text, end)
	if !isWord && !f.hasGlued {
		return 0
	}
	digest := digestOf(f.ledger.id, text[start:end])
	for number := range f.byDigest.Near(digest) {
		if t := &f.ledger.traces.all[number]; t.digest == digest && (isWord || t.glued) {
			found(start, end, t.policy)
		}
	}
	return end - start
}

// traceFinders has a finder for each fingerprint. That for [anywhere] leaves out the values that the session
// still holds, which are found more cheaply, so it is good only while they stay.
type traceFinders struct {
	byFingerprint map[uint64]*traceFinder
	// examined counts the traces that have been sorted into them.
	examined int
	// generations is the sum of those of the ledgers that held the values, and until is when the first expires.
	generations uint64
	until       int64
}

// finder returns the finder for texts with a fingerprint, or nil.
func (p *pendingTraces) finder(within uint64, now int64) *traceFinder {
	l := p.ledger
	if l == nil || len(l.traces.all) == 0 {
		return nil
	}
	generations := uint64(1)
	for _, values := range p.holders {
		generations += values.generation
		if x := values.indexed; x != nil {
			now = max(now, x.Now) // the index has passed over what had expired for any other call
			generations += uint64(bitIf(x.isWarm(), 1)) << 48
		}
	}
	f := &l.traces.finders
	if f.generations != generations || f.until != 0 && f.until <= now {
		*f = traceFinders{byFingerprint: map[uint64]*traceFinder{}, generations: generations}
	}
	for number := f.examined; number < len(l.traces.all); number++ {
		one := &l.traces.all[number]
		if expires, isHeld := p.heldUntil(one, now); isHeld {
			if isLater(f.until, expires) {
				f.until = expires
			}
			continue
		}
		finder := f.byFingerprint[one.within]
		if finder == nil {
			finder = &traceFinder{ledger: l}
			f.byFingerprint[one.within] = finder
		}
		finder.waiting = append(finder.waiting, uint32(number))
	}
	f.examined = len(l.traces.all)
	return f.byFingerprint[within]
}

// heldUntil returns the expiry of a live value that makes a trace needless, if there is one.
func (p *pendingTraces) heldUntil(one *trace, now int64) (expires int64, isHeld bool) {
	if one.within != anywhere {
		return 0, false
	}
	for _, l := range p.holders {
		if e := l.withHash(one.hash); e != nil && e.isLive(now) && e.propagates() && !e.collided {
			return e.expires, true
		}
		if x := l.indexed; x == nil || !x.isWarm() || x.Err != nil { // a vault that has failed is not asked for each trace
			continue
		}
		if expires, ok := l.index(p.ctx, now).propagatesUntil(one.hash); ok {
			return expires, true
		}
	}
	return 0, false
}

// isWarm reports whether the ledger has had so many calls that it pays to look each trace up in the index. Until
// then, searching for a value by its trace as well costs less.
func (x *indexed) isWarm() bool { return x.calls > 8 }

// Traced returns a search for the values that [Txn.Remember] noted under a fingerprint, or nil if there are none.
func (t *Txn) Traced(fingerprint uint64) func(text string, found func(start, end int, by *rules.Policy)) error {
	if finder := t.traces.finder(fingerprint|1, t.now.Unix()); finder != nil {
		return finder.each
	}
	return nil
}

// hasTracedReplies reports whether [Txn.Traced] can return a search.
func (t *Txn) hasTracedReplies() bool {
	count := 0
	if t.traces.finder(anywhere, t.now.Unix()) != nil {
		count = 1
	}
	return len(t.pinned.traces.traces.finders.byFingerprint) > count
}

// lostValues returns the finders for the restored values that propagate, and that the session no longer holds.
func (t *Txn) lostValues() []*traceFinder {
	var finders []*traceFinder
	for _, p := range []*pendingTraces{&t.traces, &t.ownerTraces} {
		if finder := p.finder(anywhere, t.now.Unix()); finder != nil {
			finders = append(finders, finder)
		}
	}
	return finders
}
