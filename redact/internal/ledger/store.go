package ledger

import (
	"errors"
	"maps"
	"math"
	"runtime"
	"slices"
	"sync"
	"time"
	"weak"
)

// A ledger that is dropped from the cache is read from the vault again when it is next needed.
const (
	maxCachedLedgers = 1024
	idleLedgerLife   = 15 * time.Minute
)

// backgroundTimeout bounds each vault call that no caller's deadline covers.
const backgroundTimeout = 10 * time.Second

// A Store is a vault with the ledgers that are open on it. It is safe for concurrent use.
type Store struct {
	vault   Vault
	masters [][]byte // the current key first
	// hashMask lets a test make collisions likely.
	hashMask uint64

	mu      sync.Mutex
	ledgers map[LogID]*ledger
	// transients lets an erasure reach the sessions that only their handles hold.
	transients map[weak.Pointer[pair]]bool
}

// A pair is a session's own ledger and that of its owner's cross-session values.
type pair struct{ own, stable *ledger }

// NewStore returns a Store that seals with the first master key, and opens with any.
func NewStore(vault Vault, masters [][]byte) *Store {
	return &Store{
		vault:      vault,
		masters:    masters,
		hashMask:   math.MaxUint64,
		ledgers:    map[LogID]*ledger{},
		transients: map[weak.Pointer[pair]]bool{},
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
		own:    newLedger(s.masters[:1], id, nil),
		stable: newLedger(s.masters[:1], LogID{Owner: id.Owner}, nil),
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

// A use is the ledgers of one session while a call runs. Each but own may be nil.
type use struct {
	pair
	// stored is the owner's stored ledger, which a transient session only reads.
	stored *ledger
}

// all lists the ledgers in the order in which they are locked.
func (u use) all() []*ledger {
	return slices.DeleteFunc([]*ledger{u.own, u.stable, u.stored}, func(l *ledger) bool { return l == nil })
}

// acquire returns the session's ledgers, which stay cached until they are released.
func (s Session) acquire() (use, error) {
	if s.id.Owner == "" || s.id.Session == "" && !s.isShared {
		return use{}, errUnnamed
	}
	owners := LogID{Owner: s.id.Owner}
	s.store.mu.Lock()
	defer s.store.mu.Unlock()
	switch {
	case s.isShared:
		return use{pair: pair{own: s.store.pin(owners)}}, nil
	case s.readsOwner:
		return use{pair: *s.transient, stored: s.store.pin(owners)}, nil
	case s.transient != nil:
		return use{pair: *s.transient}, nil
	}
	return use{pair: pair{own: s.store.pin(s.id), stable: s.store.pin(owners)}}, nil
}

func (s Session) release(ledgers use) {
	now := time.Now()
	s.store.mu.Lock()
	defer s.store.mu.Unlock()
	for _, l := range ledgers.all() {
		if l.vault != nil {
			l.users--
			l.lastUsed = now
		}
	}
}

// pin returns a log's ledger with one more user. The caller holds the mutex.
func (s *Store) pin(id LogID) *ledger {
	l := s.ledgers[id]
	if l == nil {
		if len(s.ledgers) >= maxCachedLedgers {
			byAge := slices.SortedFunc(maps.Values(s.ledgers), func(a, b *ledger) int {
				return a.lastUsed.Compare(b.lastUsed)
			})
			s.dropIdle(byAge[len(byAge)/4].lastUsed)
		}
		l = newLedger(s.masters, id, s.vault)
		s.ledgers[id] = l
	}
	l.users++
	return l
}

// dropIdle drops the ledgers that nobody has used since a time. The caller holds the mutex.
func (s *Store) dropIdle(since time.Time) {
	maps.DeleteFunc(s.ledgers, func(_ LogID, l *ledger) bool { return l.users == 0 && !l.lastUsed.After(since) })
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
