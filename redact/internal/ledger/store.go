package ledger

import (
	"context"
	"errors"
	"fmt"
	"maps"
	"math"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"
	"weak"

	"github.com/redactkit/redactkit/internal/vaultlog"
)

// A ledger that is dropped from the cache is read from the vault again when it is next needed.
const (
	maxCachedLedgers = 2048
	maxCachedBytes   = 256 << 20
	idleLedgerLife   = 15 * time.Minute
)

// backgroundTimeout bounds each vault call that no caller's deadline covers.
const backgroundTimeout = 10 * time.Second

// A Store is a vault with the ledgers that are open on it. It is safe for concurrent use.
type Store struct {
	vault       Vault
	keys        keyring
	warn        func(message string)
	generations atomic.Uint64
	// warnedAt is when a rollback was last reported, in Unix seconds.
	warnedAt atomic.Int64
	// hashMask lets a test make collisions likely.
	hashMask uint64
	sizes    indexSizes
	indexer  *indexer

	mu      sync.Mutex
	ledgers map[LogID]*ledger
	// cachedBytes is the sum of their footprints.
	cachedBytes int
	// transients lets an erasure reach the sessions that only their handles hold.
	transients map[weak.Pointer[pair]]bool
}

// A pair is a session's own ledger and that of its owner's cross-session values, with the session's traces.
type pair struct{ own, stable, traces *ledger }

// Options configures a [Store].
type Options struct {
	Vault Vault
	// IsPrivate says that nothing else has used the vault or will, so that no key can be wrong.
	IsPrivate bool
	Keys      KeySource
	Warn      func(message string)
}

// Open returns a Store, unless the vault belongs to other keys.
func Open(ctx context.Context, options Options) (*Store, error) {
	s := &Store{
		vault:      options.Vault,
		keys:       keyring{source: options.Keys, loading: make(chan struct{}, 1)},
		warn:       options.Warn,
		hashMask:   math.MaxUint64,
		sizes:      defaultIndexSizes,
		ledgers:    map[LogID]*ledger{},
		transients: map[weak.Pointer[pair]]bool{},
	}
	s.indexer = newIndexer(s)
	if !options.IsPrivate {
		s.keys.vault = options.Vault
	}
	return s, s.LoadKeys(ctx)
}

// warnOfRollback tells the operator at most once a minute, since every open session notices.
func (s *Store) warnOfRollback() {
	now := time.Now().Unix()
	if last := s.warnedAt.Load(); now-last >= 60 && s.warnedAt.CompareAndSwap(last, now) {
		s.warn("the vault has gone back in time, so it is read again; tokens that it lost no longer restore")
	}
}

// A Session is a handle on one session's values.
type Session struct {
	store     *Store
	id        LogID
	transient *pair // nil if the session is stored
	// readsOwner is set for a transient session that knows the owner's stored values.
	readsOwner bool
	// isShared is set for the session whose own log is the owner's.
	isShared bool
}

// Shared returns the session whose values never expire, and are known to all the owner's others.
func (s *Store) Shared(owner string) Session {
	return Session{store: s, id: LogID{Owner: owner}, isShared: true}
}

// ReadingOwner returns a transient session that also knows the owner's stored cross-session values.
func (s Session) ReadingOwner() Session {
	s.readsOwner = true
	return s
}

// Session returns the session whose values the vault keeps in a log.
func (s *Store) Session(id LogID) Session { return Session{store: s, id: id} }

// Transient returns a new, empty session that stores nothing. It makes the same
// tokens as the stored session with that id would.
func (s *Store) Transient(id LogID) Session {
	ledgers := &pair{
		own:    s.newLedger(id, nil),
		stable: s.newLedger(LogID{Owner: id.Owner}, nil),
		traces: s.newLedger(LogID{Owner: vaultlog.TracesOwner}, nil),
	}
	ref := weak.Make(ledgers)
	s.mu.Lock()
	defer s.mu.Unlock()
	s.transients[ref] = true
	runtime.AddCleanup(ledgers, s.dropTransient, ref)
	return Session{store: s, id: id, transient: ledgers}
}

func (s *Store) dropTransient(ref weak.Pointer[pair]) {
	s.mu.Lock()
	defer s.mu.Unlock()
	delete(s.transients, ref)
}

// ID names the session's log.
func (s Session) ID() LogID { return s.id }

// IsStored reports whether the vault keeps the session's values.
func (s Session) IsStored() bool { return s.transient == nil }

var errUnnamed = errors.New("a session needs an owner and an id")

// A use is the ledgers of one session while a call runs. Each but own and traces may be nil.
type use struct {
	pair
	// stored is the owner's stored ledger, which a transient session only reads.
	stored *ledger
	// ownerTraces goes with the owner's stored ledger, unless that is own.
	ownerTraces *ledger
}

// all lists the ledgers in the order in which they are locked.
func (u use) all() []*ledger {
	all := []*ledger{u.own, u.stable, u.stored, u.traces, u.ownerTraces}
	return slices.DeleteFunc(all, func(l *ledger) bool { return l == nil })
}

// acquire returns the session's ledgers, which stay cached until they are released.
func (s Session) acquire() (use, error) {
	if s.id.Owner == "" || s.id.Session == "" && !s.isShared {
		return use{}, errUnnamed
	}
	if vaultlog.IsReserved(s.id.Owner) {
		return use{}, fmt.Errorf("the owner's name %q is reserved", s.id.Owner)
	}
	if s.transient != nil && !s.readsOwner {
		return use{pair: *s.transient}, nil
	}
	owners := LogID{Owner: s.id.Owner}
	ownTraces := TracesID(s.id)
	ownerTraces := TracesID(owners)
	s.store.mu.Lock()
	defer s.store.mu.Unlock()
	switch {
	case s.isShared:
		return use{pair: pair{own: s.store.pin(owners), traces: s.store.pin(ownerTraces)}}, nil
	case s.readsOwner:
		return use{pair: *s.transient, stored: s.store.pin(owners), ownerTraces: s.store.pin(ownerTraces)}, nil
	}
	ledgers := pair{own: s.store.pin(s.id), stable: s.store.pin(owners), traces: s.store.pin(ownTraces)}
	return use{pair: ledgers, ownerTraces: s.store.pin(ownerTraces)}, nil
}

func (s Session) release(ledgers use) {
	now := time.Now()
	s.store.mu.Lock()
	defer s.store.mu.Unlock()
	for _, l := range ledgers.all() {
		if l.vault != nil {
			l.users--
			l.lastUsed = now
			s.store.weigh(l)
		}
	}
	for s.store.cachedBytes > maxCachedBytes && s.store.dropOldest(now) {
	}
}

// weigh updates a ledger's footprint, unless the ledger is being changed. The caller holds the mutex.
func (s *Store) weigh(l *ledger) {
	const bytesPerItem = 160
	if !l.mu.TryRLock() {
		return
	}
	defer l.mu.RUnlock()
	footprint := l.bytes + bytesPerItem*(l.byText.Len()+len(l.expired))
	if l.traces != nil {
		footprint += bytesPerItem * len(l.traces.all)
	}
	if l.indexed != nil {
		footprint += l.indexed.footprint()
	}
	s.cachedBytes += footprint - l.footprint
	l.footprint = footprint
}

// dropOldest drops the older quarter of the ledgers that were last used before a time, and reports whether
// there were any. The caller holds the mutex.
func (s *Store) dropOldest(before time.Time) bool {
	var times []time.Time
	for _, l := range s.ledgers {
		if l.users == 0 && l.lastUsed.Before(before) {
			times = append(times, l.lastUsed)
		}
	}
	if times == nil {
		return false
	}
	slices.SortFunc(times, time.Time.Compare)
	s.dropIdle(times[len(times)/4])
	return true
}

// pin returns a log's ledger with one more user. The caller holds the mutex.
func (s *Store) pin(id LogID) *ledger {
	l := s.ledgers[id]
	if l == nil {
		if len(s.ledgers) >= maxCachedLedgers {
			s.dropOldest(time.Now().Add(time.Second))
		}
		l = s.newLedger(id, s.vault)
		s.ledgers[id] = l
	}
	l.users++
	return l
}

// dropIdle drops the ledgers that nobody has used since a time. The caller holds the mutex.
func (s *Store) dropIdle(since time.Time) {
	for id, l := range s.ledgers {
		if l.users == 0 && !l.lastUsed.After(since) {
			s.cachedBytes -= l.footprint
			delete(s.ledgers, id)
		}
	}
}

// open returns every ledger in memory, those of transient sessions too.
func (s *Store) open() []*ledger {
	s.mu.Lock()
	defer s.mu.Unlock()
	ledgers := slices.Collect(maps.Values(s.ledgers))
	for ref := range s.transients {
		if p := ref.Value(); p != nil {
			ledgers = append(ledgers, p.own, p.stable)
		}
	}
	return ledgers
}

// Held counts the values in memory.
func (s *Store) Held() int {
	count := 0
	for _, l := range s.open() {
		l.mu.RLock()
		count += l.byText.Len()
		l.mu.RUnlock()
	}
	return count
}
