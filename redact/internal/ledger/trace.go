package ledger

import (
	"context"
	"crypto/sha256"
	"encoding/binary"
	"encoding/hex"
	"errors"
	"math/rand/v2"

	"github.com/redactkit/redactkit/internal/vaultlog"
	"github.com/redactkit/redactkit/redact/internal/rules"
	"github.com/redactkit/redactkit/redact/internal/slots"
)

// A trace is what stays of a restored value when the value has expired or was erased. The text that it was
// restored into can come back as history at any time, and the trace is enough to find the value there.
// It is not enough to read the value, though whoever holds the master key can test a guess against it.
type trace struct {
	traceKey
	shape
	// hash is that of the value's token.
	hash   uint64
	policy *rules.Policy
	// isLost is set while the vault no longer has the trace.
	isLost bool
}

type traceKey struct {
	// digest is taken over the value's [rules.Term].
	digest uint64
	// within is the fingerprint of the only text in which the value is looked for, or [anywhere].
	within uint64
	glued  bool
}

// anywhere is no fingerprint, since their lowest bit is set before they are stored.
const anywhere = 0

// TracesID names the log of a session's traces. Erasing an owner does not remove it, so it does not spell the owner.
func TracesID(id LogID) LogID {
	sum := sha256.Sum256(appendString(appendString(nil, id.Owner), id.Session))
	return LogID{Owner: vaultlog.TracesOwner, Session: hex.EncodeToString(sum[:16])}
}

// traces are the opened contents of such a log. They are guarded like a ledger's holdings.
type traces struct {
	all []trace
	// byKey has the numbers of the first keyed traces. Most processes restore nothing, so it is filled on demand,
	// with the ledger's turn.
	byKey slots.Table[uint32]
	keyed int
	// isRereading is set once the log has been read from its start again, and so may repeat what all has.
	isRereading bool
	// salt is hashed into new tokens. It changes when values are erased, so that their tokens stay dead.
	salt uint64
	// finders are built when they are needed, with the ledger's turn.
	finders traceFinders
}

// A traceRecord is the plaintext of one batch of traces:
//
//	record:  salt, or 0 to keep it; count, policies; count, traces
//	trace:   digest, within, glued, length, check, hash, policy number
type traceRecord struct {
	salt   uint64
	traces []trace
}

func (r traceRecord) encode() []byte {
	numbers := map[*rules.Policy]int{}
	var policies, list []byte
	for _, t := range r.traces {
		if _, ok := numbers[t.policy]; !ok {
			numbers[t.policy] = len(numbers)
			policies = appendPolicy(policies, t.policy)
		}
		list = binary.BigEndian.AppendUint64(list, t.digest)
		list = binary.AppendUvarint(list, t.within)
		list = append(list, bitIf(t.glued, 1))
		list = binary.AppendUvarint(list, uint64(t.length))
		list = binary.AppendUvarint(list, uint64(t.check))
		list = binary.BigEndian.AppendUint64(list, t.hash)
		list = binary.AppendUvarint(list, uint64(numbers[t.policy]))
	}
	data := binary.BigEndian.AppendUint64(nil, r.salt)
	data = append(binary.AppendUvarint(data, uint64(len(numbers))), policies...)
	return append(binary.AppendUvarint(data, uint64(len(r.traces))), list...)
}

const leastTraceBytes = 21

func decodeTraceRecord(data []byte, intern func(rules.Policy) *rules.Policy) (traceRecord, error) {
	r := &byteReader{data: data}
	record := traceRecord{salt: r.hash()}
	var policies []*rules.Policy
	for range r.count() {
		policies = append(policies, intern(r.policy()))
	}
	count := r.count()
	record.traces = make([]trace, 0, min(count, len(r.data)/leastTraceBytes))
	for range count {
		t := trace{traceKey: traceKey{digest: r.hash(), within: r.uvarint(), glued: r.byte() != 0}}
		t.shape = shape{length: uint32(r.uvarint()), check: uint16(r.uvarint())}
		t.hash = r.hash()
		number := r.uvarint()
		if number >= uint64(len(policies)) {
			return traceRecord{}, errDamaged
		}
		t.policy = policies[number]
		record.traces = append(record.traces, t)
	}
	if r.ranShort || len(r.data) > 0 {
		return traceRecord{}, errDamaged
	}
	return record, nil
}

func (t *traces) add(record traceRecord) {
	if record.salt != 0 {
		t.salt = record.salt
	}
	if !t.isRereading {
		t.all = append(t.all, record.traces...)
		return
	}
	for _, one := range record.traces {
		if known := t.withKey(one.traceKey); known != nil {
			known.isLost = false
		} else {
			t.all = append(t.all, one)
		}
	}
}

// withKey returns the first trace with a key, or nil.
func (t *traces) withKey(key traceKey) *trace {
	find := func(key traceKey) *trace {
		for number := range t.byKey.Near(key.digest ^ key.within) {
			if t.all[number].traceKey == key {
				return &t.all[number]
			}
		}
		return nil
	}
	for ; t.keyed < len(t.all); t.keyed++ {
		if find(t.all[t.keyed].traceKey) == nil {
			t.byKey.Add(uint32(t.keyed), func(number uint32) uint64 { return t.all[number].digest ^ t.all[number].within })
		}
	}
	return find(key)
}

func (t *traces) isStored(key traceKey) bool {
	known := t.withKey(key)
	return known != nil && !known.isLost
}

// restart is for a log that must be read again. The traces stay in force: turning a vault back does not take
// back what was restored.
func (t *traces) restart() {
	t.salt = 0
	t.isRereading = len(t.all) > 0
	for i := range t.all {
		t.all[i].isLost = true
	}
}

func (l *ledger) loadTraces(batch Batch) error {
	plain, err := l.keys().open(partValues, batch.Expires, batch.Values)
	if errors.Is(err, errOtherKey) { // its key was dropped without a reseal, and the session must stay usable
		return nil
	}
	if err != nil {
		return err
	}
	record, err := decodeTraceRecord(plain, l.intern)
	l.traces.add(record)
	return err
}

// pendingTraces are what a Txn adds to a ledger of traces.
type pendingTraces struct {
	ledger *ledger // nil if it is not locked
	// holders are the locked ledgers in which the traces' values may be.
	holders []*ledger
	// ctx is for reading their indexes.
	ctx     context.Context
	added   []trace
	isAdded map[traceKey]bool
}

func (t *Txn) lockTraces(ctx context.Context) error {
	if err := t.traces.lock(ctx, t.pinned.traces, t.locked, t.now.Unix()); err != nil {
		return err
	}
	// A transient session's traces end with its handle, but what it restores of the owner's must stay.
	owners := t.pinned.ownerTraces
	switch {
	case t.stored.ledger != nil:
		return t.ownerTraces.lock(ctx, owners, []*ledger{t.stored.ledger}, t.now.Unix())
	case t.pinned.stored != nil && owners.hasTraces():
		return t.ownerTraces.lock(ctx, owners, nil, t.now.Unix())
	}
	return nil
}

func (l *ledger) hasTraces() bool {
	l.mu.RLock()
	defer l.mu.RUnlock()
	return len(l.traces.all) > 0
}

func (p *pendingTraces) lock(ctx context.Context, l *ledger, holders []*ledger, now int64) error {
	if err := l.takeTurn(ctx); err != nil {
		return err
	}
	p.ledger = l
	p.holders = holders
	p.ctx = ctx
	if l.behind {
		return l.catchUp(ctx, now)
	}
	return nil
}

func (p *pendingTraces) unlock() {
	if p.ledger != nil {
		p.ledger.endTurn()
	}
	p.ledger = nil
}

func (p *pendingTraces) store(ctx context.Context) error {
	if p.added == nil {
		return nil
	}
	l := p.ledger
	record := traceRecord{traces: p.added}
	add := func() { l.traces.add(record) }
	if l.vault == nil {
		l.change(add)
		return nil
	}
	return l.commit(ctx, add, l.keys().sealBatch(record.encode(), nil, Batch{}))
}

// changeSalt makes the values of a log get other tokens from now on, unless they have one that is live. For the
// log of an owner's cross-session values, it does so in all of the owner's sessions.
func (s *Store) changeSalt(ctx context.Context, id LogID) error {
	id = TracesID(id)
	record := traceRecord{salt: rand.Uint64() | 1}
	batch := newLogKeys(s.keys.current.Load().keys[:1], id).sealBatch(record.encode(), nil, Batch{})
	if _, err := s.vault.Commit(ctx, id, batch); err != nil {
		return vaultError(ctx, "writing the vault", err)
	}
	return nil
}

// salt returns what is hashed into the new tokens of a log.
func (t *Txn) salt(p *pending) uint64 {
	if p.ledger.vault == nil { // an owner's transient sessions all give a value one token
		return 0
	}
	owners := t.pinned.ownerTraces
	if owners == nil {
		return t.pinned.traces.traces.salt
	}
	owners.mu.RLock()
	defer owners.mu.RUnlock()
	if p == &t.stable {
		return owners.traces.salt
	}
	return owners.traces.salt ^ t.pinned.traces.traces.salt
}

// trace notes a value of a ledger that may be about to be restored, so that it is masked in the session for good.
func (t *Txn) trace(l *ledger, e *entry) {
	p := &t.traces
	if l == t.stored.ledger {
		p = &t.ownerTraces
	}
	if e.propagates() && p.ledger != nil {
		p.add(rules.Restored{Value: e.value()}, anywhere)
	}
}

// Remember notes the values that were restored into a whole reply or call. Those that do not propagate are
// masked wherever a text with its fingerprint comes back.
func (t *Txn) Remember(fingerprint uint64, values []rules.Restored) {
	for _, v := range values {
		isFoundAnyway := !v.Glued && v.Policy.Propagation == rules.PropagateAlways && !t.rules.Allow.Has(v.Text)
		if !isFoundAnyway {
			t.traces.add(v, fingerprint|1)
		}
	}
}

func (p *pendingTraces) add(v rules.Restored, within uint64) {
	l := p.ledger
	term := rules.Term(v.Text)
	key := traceKey{digest: digestOf(l.id, term), within: within, glued: v.Glued}
	if term == "" || l.traces.isStored(key) || p.isAdded[key] {
		return
	}
	if p.isAdded == nil {
		p.isAdded = map[traceKey]bool{}
	}
	p.isAdded[key] = true
	p.added = append(p.added, trace{traceKey: key, shape: shapeOf(term), hash: v.Hash, policy: v.Policy})
}
