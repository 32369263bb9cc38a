package ledger

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/redactkit/redactkit/redact/internal/rules"
)

// A Selector says whether a stored value is to be erased.
type Selector func(text string, by *rules.Policy) bool

// EraseValues erases the values that a Selector picks from all of an owner's
// sessions, and returns how many tokens that ends. Other processes drop them at
// their next call, or their next [Store.Tidy].
func (s *Store) EraseValues(ctx context.Context, owner string, picks Selector) (int, error) {
	if owner == "" {
		return 0, errUnnamed
	}
	if err := s.LoadKeys(ctx); err != nil {
		return 0, err
	}
	logs, err := s.Sessions(ctx, owner)
	if err != nil {
		return 0, err
	}
	count := 0
	var failures []error
	for _, id := range logs { // a damaged session does not keep the others from being erased
		erased, err := s.eraseFromLog(ctx, id, picks)
		count += erased
		failures = append(failures, err)
	}
	for _, l := range s.open() {
		if l.id.Owner == owner {
			failures = append(failures, l.dropPicked(ctx, picks))
		}
	}
	return count, errors.Join(failures...)
}

func (s *Store) eraseFromLog(ctx context.Context, id LogID, picks Selector) (int, error) {
	keys := newLogKeys(s.keys.current.Load().keys, id)
	erased := map[uint64]bool{}
	_, err := s.rewrite(ctx, id, func(batch Batch) (Batch, bool, error) {
		edited, hashes, err := keys.without(batch, picks)
		// The salt changes first, so that at no moment can a value get its old token anew.
		if len(hashes) > 0 && len(erased) == 0 {
			err = s.changeSalt(ctx, id)
		}
		for _, hash := range hashes {
			erased[hash] = true
		}
		return edited, len(hashes) > 0, err
	})
	if err != nil {
		return 0, err
	}
	return len(erased), nil
}

// without returns a batch with no picked value, and the hashes of those that it had.
func (k *logKeys) without(batch Batch, picks Selector) (Batch, []uint64, error) {
	if len(batch.Values) == 0 {
		return batch, nil, nil
	}
	plain, err := k.open(partValues, batch.Expires, batch.Values)
	if errors.Is(err, errOtherKey) && isExpired(batch, time.Now().Unix()) {
		return batch, nil, nil
	}
	if err != nil {
		return batch, nil, err
	}
	defer clear(plain)
	opened, err := decodeContents(plain, func(p rules.Policy) *rules.Policy { return &p })
	if err != nil {
		return batch, nil, err
	}
	var hashes []uint64
	opened.entries = slices.DeleteFunc(opened.entries, func(e *entry) bool {
		isPicked := picks(e.text, e.policy)
		if isPicked {
			hashes = append(hashes, e.hash)
		}
		return isPicked
	})
	if hashes == nil {
		return batch, nil, nil
	}
	values, tokens := opened.encode()
	return k.sealBatch(values, tokens, batch), hashes, nil
}

// dropPicked erases picked values from memory. A stored ledger is read again when it is next needed.
func (l *ledger) dropPicked(ctx context.Context, picks Selector) error {
	if l.vault != nil {
		return l.erase(ctx)
	}
	if err := l.takeTurn(ctx); err != nil {
		return err
	}
	defer l.endTurn()
	now := time.Now().Unix()
	l.change(func() {
		for e := range l.byText.All() {
			if picks(e.text, e.policy) {
				e.expires = now
			}
		}
		l.sweep(now, 0)
	})
	return nil
}
