package ledger

import (
	"context"
	"encoding/binary"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"sync/atomic"
	"time"

	"github.com/redactkit/redactkit/internal/safeerr"
	"github.com/redactkit/redactkit/internal/vaultlog"
	"github.com/redactkit/redactkit/redact/internal/learnt"
	"github.com/redactkit/redactkit/redact/internal/rules"
)

// The values that an owner has learnt from databases are kept in logs of that owner, so that
// forgetting the owner and rotating the key reach them. One log lists the sets, with a batch for
// each change; every shard is a log of one batch. After a change an empty batch goes to the owner's
// own log, which every call looks at anyway, so that a call pays nothing to learn that nothing changed.

// learntPrefix starts the session names of those logs.
const learntPrefix = "\x01learnt/"

func isLearntLog(id LogID) bool { return strings.HasPrefix(id.Session, learntPrefix) }

func setsLog(owner string) LogID { return LogID{Owner: owner, Session: learntPrefix + "sets"} }

// A learntSet is what was learnt from one source in one run. In format 1 it is stored as:
// format, name, run, seed, shard bits, count, then each policy and its action.
type learntSet struct {
	name string
	// run is when the run ended, in nanoseconds. Of two sets with one name, the later counts.
	run      uint64
	layout   learnt.Layout
	policies []rules.Policy

	shards []atomic.Pointer[learnt.Shard]
}

const learntFormat = 1

func (set *learntSet) shardLog(owner string, number int) LogID {
	return LogID{Owner: owner, Session: fmt.Sprintf("%s%016x/%d", learntPrefix, set.run, number)}
}

func (set *learntSet) encode() []byte {
	b := appendString([]byte{learntFormat}, set.name)
	b = binary.BigEndian.AppendUint64(b, set.run)
	b = binary.BigEndian.AppendUint64(b, set.layout.Seed)
	b = append(b, set.layout.ShardBits)
	b = binary.AppendUvarint(b, uint64(len(set.policies)))
	for _, p := range set.policies {
		b = append(appendPolicy(b, &p), byte(p.Action))
	}
	return b
}

func decodeLearntSet(data []byte) (*learntSet, error) {
	r := &byteReader{data: data}
	if format := r.byte(); format != learntFormat {
		return nil, safeerr.Newf(nil, "the vault holds learnt values of format %d, and this release reads format %d", format, learntFormat)
	}
	set := &learntSet{name: r.string(), run: r.hash()}
	set.layout = learnt.Layout{Seed: r.hash(), ShardBits: r.byte()}
	for range r.count() {
		policy := r.policy()
		policy.Action = rules.Action(r.byte())
		set.policies = append(set.policies, policy)
	}
	if r.ranShort || set.layout.ShardBits > 24 {
		return nil, errDamaged
	}
	set.shards = make([]atomic.Pointer[learnt.Shard], set.layout.Shards())
	return set, nil
}

// openLog returns the plaintext of each batch of a log, and where the log ends.
func (s *Store) openLog(ctx context.Context, id LogID) ([][]byte, Position, error) {
	batches, end, err := readLog(ctx, s.vault, id)
	if err != nil || len(batches) == 0 {
		return nil, end, err
	}
	s.keys.lookFor(ctx, batches)
	keys := newLogKeys(s.keys.current.Load().keys, id)
	opened := make([][]byte, len(batches))
	for i, batch := range batches {
		opened[i], err = keys.open(partValues, batch.Expires, batch.Values)
		if err != nil {
			return nil, end, err
		}
	}
	return opened, end, nil
}

// appendTo seals a plaintext, which it wipes, and appends it to a log.
func (s *Store) appendTo(ctx context.Context, id LogID, plain []byte) error {
	batch := newLogKeys(s.keys.current.Load().keys, id).sealBatch(plain, nil, Batch{})
	if _, err := s.vault.Commit(ctx, id, batch); err != nil {
		return vaultError(ctx, "writing the vault", err)
	}
	return nil
}

// learntSets is an owner's sets at one time.
type learntSets struct {
	// asOf is where the owner's own log ended when they were read, and end where their list did.
	asOf   cursor
	end    Position
	byName map[string]*learntSet
}

func (s *Store) readLearntSets(ctx context.Context, owner string) (*learntSets, error) {
	records, end, err := s.openLog(ctx, setsLog(owner))
	if err != nil {
		return nil, err
	}
	sets := &learntSets{end: end, byName: map[string]*learntSet{}}
	for _, record := range records {
		set, err := decodeLearntSet(record)
		if err != nil {
			return nil, err
		}
		if old := sets.byName[set.name]; old == nil || old.run <= set.run {
			sets.byName[set.name] = set
		}
	}
	return sets, nil
}

// announce lists a set, and has every process read the list again.
func (s *Store) announce(ctx context.Context, owner string, set *learntSet) error {
	if err := s.appendTo(ctx, setsLog(owner), set.encode()); err != nil {
		return err
	}
	nothing, _ := contents{}.encode()
	return s.appendTo(ctx, LogID{Owner: owner}, nothing)
}

// Learn stores a builder's terms as the owner's set with a name, in the place of any earlier one.
// It returns how many terms there are.
func (s *Store) Learn(ctx context.Context, owner, name string, b *learnt.Builder) (int, error) {
	if owner == "" || vaultlog.IsReserved(owner) {
		return 0, errUnnamed
	}
	before, err := s.readLearntSets(ctx, owner)
	if err != nil {
		return 0, err
	}
	layout, shards, terms := b.Build()
	set := &learntSet{name: name, run: uint64(time.Now().UnixNano()), layout: layout, policies: b.Policies}
	old := before.byName[name]
	if old != nil {
		set.run = max(set.run, old.run+1) // the clock may have been put back
	}
	for number, shard := range shards {
		if err := s.appendTo(ctx, set.shardLog(owner, number), shard); err != nil {
			cleanUp, cancel := context.WithTimeout(context.WithoutCancel(ctx), backgroundTimeout)
			defer cancel()
			return 0, errors.Join(err, s.forgetShards(cleanUp, owner, set))
		}
	}
	if err := s.announce(ctx, owner, set); err != nil || old == nil {
		return terms, err
	}
	return terms, s.forgetShards(ctx, owner, old)
}

func (s *Store) forgetShards(ctx context.Context, owner string, set *learntSet) error {
	for number := range set.layout.Shards() {
		if err := s.vault.Forget(ctx, set.shardLog(owner, number)); err != nil {
			return vaultError(ctx, "erasing from the vault", err)
		}
	}
	return nil
}

// forgetLearnt erases all of an owner's sets.
func (s *Store) forgetLearnt(ctx context.Context, owner string) error {
	sets, err := s.readLearntSets(ctx, owner)
	if err != nil || len(sets.byName) == 0 {
		return err
	}
	if err := s.vault.Forget(ctx, setsLog(owner)); err != nil {
		return vaultError(ctx, "erasing from the vault", err)
	}
	for _, set := range sets.byName {
		if err := s.forgetShards(ctx, owner, set); err != nil {
			return err
		}
	}
	return nil
}

// EraseLearnt erases some values from an owner's sets, and returns how many of them a set had.
func (s *Store) EraseLearnt(ctx context.Context, owner string, values []string) (int, error) {
	sets, err := s.readLearntSets(ctx, owner)
	if err != nil {
		return 0, err
	}
	found := map[string]bool{}
	for _, set := range sets.byName {
		for _, value := range values {
			for number, keys := range set.layout.KeysToErase(value) {
				isChanged, err := s.eraseFromShard(ctx, set.shardLog(owner, number), keys)
				if err != nil {
					return len(found), err
				}
				if isChanged {
					found[value] = true
				}
			}
		}
		// Even if nothing changed, since an earlier try may have failed at this step.
		if err := s.announce(ctx, owner, set); err != nil {
			return len(found), err
		}
	}
	return len(found), nil
}

func (s *Store) eraseFromShard(ctx context.Context, id LogID, erased []uint64) (bool, error) {
	keys := newLogKeys(s.keys.current.Load().keys, id)
	return s.rewrite(ctx, id, func(batch Batch) (Batch, bool, error) {
		shard, err := keys.open(partValues, batch.Expires, batch.Values)
		if err != nil {
			return batch, false, err
		}
		kept := learnt.Shard(shard).Without(erased)
		return keys.sealBatch(kept, nil, batch), len(kept) < len(shard), nil
	})
}

// ownersLedger returns the stored ledger of the session's owner, or nil if the session does not read it.
func (t *Txn) ownersLedger() *ledger {
	for _, l := range []*ledger{t.pinned.stored, t.pinned.stable, t.pinned.own} {
		if l != nil && l.vault != nil && l.id.Session == "" {
			return l
		}
	}
	return nil
}

// findLearnt gives the Txn the owner's sets as they are now. With isStale it reads their list in any case.
func (t *Txn) findLearnt(isStale bool) error {
	l := t.ownersLedger()
	if l == nil {
		return nil
	}
	at := l.cursor()
	if at.End == (Position{}) {
		return nil
	}
	sets := l.learnt.Load()
	if sets == nil || sets.asOf != at || isStale {
		current, err := l.store.readLearntSets(t.ctx, l.id.Owner)
		if err != nil {
			return err
		}
		if sets != nil && sets.end == current.end { // the shards that were read are still good
			current.byName = sets.byName
		}
		current.asOf = at
		l.learnt.Store(current)
		sets = current
	}
	t.learnt = slices.SortedFunc(maps.Values(sets.byName), func(a, b *learntSet) int { return strings.Compare(a.name, b.name) })
	return nil
}

var errShardMissing = safeerr.New("the vault has lost part of what was learnt from a database; run 'redactkit db learn' again")

// eachLearnt reports where in a normalised text the owner's learnt values stand.
func (t *Txn) eachLearnt(text string, found func(start, end int, by *rules.Policy)) error {
	err := t.searchLearnt(text, found)
	if !errors.Is(err, errShardMissing) {
		return err
	}
	if err := t.findLearnt(true); err != nil { // a new run may just have replaced the set
		return err
	}
	return t.searchLearnt(text, found)
}

func (t *Txn) searchLearnt(text string, found func(start, end int, by *rules.Policy)) error {
	for _, set := range t.learnt {
		index := learnt.Index{Layout: set.layout, Shard: func(number int) (learnt.Shard, error) { return t.shard(set, number) }}
		err := index.Each(text, func(start, end, rule int) {
			if rule < len(set.policies) {
				found(start, end, &set.policies[rule])
			}
		})
		if err != nil {
			return err
		}
	}
	return nil
}

func (t *Txn) shard(set *learntSet, number int) (learnt.Shard, error) {
	if shard := set.shards[number].Load(); shard != nil {
		return *shard, nil
	}
	opened, _, err := t.session.store.openLog(t.ctx, set.shardLog(t.session.id.Owner, number))
	if err != nil {
		return nil, err
	}
	if len(opened) == 0 {
		return nil, errShardMissing
	}
	shard := learnt.Shard(opened[0])
	set.shards[number].Store(&shard)
	return shard, nil
}
