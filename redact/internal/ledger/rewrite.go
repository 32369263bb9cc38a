package ledger

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/redactkit/redactkit/internal/vaultlog"
)

// readLog returns all of a log's batches, and where it ends.
func readLog(ctx context.Context, vault Vault, id LogID) ([]Batch, Position, error) {
	var batches []Batch
	var at Position
	for {
		page, err := vault.Read(ctx, id, at)
		if err != nil {
			return nil, Position{}, vaultError(ctx, "reading the vault", err)
		}
		if page.End.Epoch != at.Epoch {
			batches = nil
		}
		batches = append(batches, page.Batches...)
		at = page.End
		if !page.More {
			return batches, at, nil
		}
	}
}

// rewrite replaces each batch of a log with what edit makes of it, and reports whether edit changed any. A batch
// with no Tokens is dropped. Other processes may go on writing: their batches are edited too, and they read
// the log again at their next call.
func (s *Store) rewrite(ctx context.Context, id LogID, edit func(Batch) (Batch, bool, error)) (bool, error) {
	var edited []Batch
	var at Position
	isChanged := false
	for {
		page, err := s.vault.Read(ctx, id, at)
		if err != nil {
			return false, vaultError(ctx, "reading the vault", err)
		}
		if page.End.Epoch != at.Epoch || page.End.Seq < at.Seq {
			if page.End.Epoch == at.Epoch { // it was turned back, so the page is not its first
				page = Page{More: true}
			}
			edited = nil
			isChanged = false
		}
		for _, batch := range page.Batches {
			batch, changed, err := edit(batch)
			if err != nil {
				return false, err
			}
			isChanged = isChanged || changed
			if len(batch.Tokens) > 0 {
				edited = append(edited, batch)
			}
		}
		at = page.End
		if page.More {
			continue
		}
		if !isChanged {
			return false, nil
		}
		replaced, err := s.vault.Replace(ctx, id, at, edited)
		if err != nil {
			return false, vaultError(ctx, "writing the vault", err)
		}
		if replaced {
			s.indexRewritten(ctx, id, edited)
			return true, nil
		}
	}
}

// indexRewritten has a large log indexed again, since its index went with its old batches.
func (s *Store) indexRewritten(ctx context.Context, id LogID, batches []Batch) {
	weight := 0
	for _, batch := range batches {
		weight += weightOf(batch)
	}
	if weight >= s.sizes.leastLog && !vaultlog.IsReserved(id.Owner) && !isLearntLog(id) && s.keepsIndexes(ctx) {
		s.indexer.add(id, false)
	}
}

// Reseal seals under the current master key whatever an earlier one sealed, and takes the earlier keys off the
// vault's list. It returns how many sessions it changed.
func (s *Store) Reseal(ctx context.Context) (int, error) {
	if err := s.LoadKeys(ctx); err != nil {
		return 0, err
	}
	masters := s.keys.current.Load()
	logs, err := s.vault.Logs(ctx, "")
	if errors.Is(err, errors.ErrUnsupported) {
		return 0, err
	}
	if err != nil {
		return 0, vaultError(ctx, "reading the vault", err)
	}
	sessions := 0
	for _, id := range logs {
		if id == keysLog {
			continue
		}
		keys := newLogKeys(masters.keys, id)
		changed, err := s.rewrite(ctx, id, func(batch Batch) (Batch, bool, error) {
			if sealerOf(batch) == masters.ids[0] {
				return batch, false, nil
			}
			resealed, err := keys.reseal(batch)
			if errors.Is(err, errOtherKey) && (id.Owner == vaultlog.TracesOwner || isExpired(batch, time.Now().Unix())) {
				return Batch{}, true, nil // its key was retired long ago
			}
			return resealed, true, err
		})
		if err != nil {
			return sessions, fmt.Errorf("session %q of %q: %w", id.Session, id.Owner, err)
		}
		if changed && id.Owner != vaultlog.TracesOwner && !isLearntLog(id) {
			sessions++
		}
	}
	return sessions, s.listOnly(ctx, masters.ids[0])
}

// listOnly leaves one key on the vault's list.
func (s *Store) listOnly(ctx context.Context, id keyID) error {
	for {
		batches, end, err := readLog(ctx, s.vault, keysLog)
		if err != nil || len(batches) <= 1 {
			return err
		}
		replaced, err := s.vault.Replace(ctx, keysLog, end, []Batch{keyRecord(id, id)})
		if err != nil {
			return vaultError(ctx, "writing the vault", err)
		}
		if replaced {
			return nil
		}
	}
}

// reseal returns a batch with the same contents, under the current key.
func (k *logKeys) reseal(batch Batch) (Batch, error) {
	tokens, err := k.open(partTokens, batch.Expires, batch.Tokens)
	if err != nil {
		return Batch{}, err
	}
	if len(batch.Values) == 0 {
		batch.Tokens = k.seal(partTokens, batch.Expires, tokens)
		return batch, nil
	}
	values, err := k.open(partValues, batch.Expires, batch.Values)
	if err != nil {
		return Batch{}, err
	}
	return k.sealBatch(values, tokens, batch), nil
}

// Sessions lists the logs of an owner, or with "" those of every owner.
func (s *Store) Sessions(ctx context.Context, owner string) ([]LogID, error) {
	logs, err := s.vault.Logs(ctx, owner)
	if err != nil && !errors.Is(err, errors.ErrUnsupported) {
		return nil, vaultError(ctx, "reading the vault", err)
	}
	return slices.DeleteFunc(logs, func(id LogID) bool { return vaultlog.IsReserved(id.Owner) || isLearntLog(id) }), err
}
