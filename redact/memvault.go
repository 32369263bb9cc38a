package redact

import (
	"bytes"
	"context"
	"fmt"
	"maps"
	"slices"
	"sync"
	"time"
)

const defaultMemoryVaultBytes = 256 << 20

// NewMemoryVault returns a Vault that lives as long as the process and holds at
// most maxBytes. When it is full it refuses new values rather than drop old ones.
func NewMemoryVault(maxBytes int) Vault {
	return &memoryVault{limit: maxBytes, logs: map[LogID]*memoryLog{}}
}

type memoryVault struct {
	mu          sync.Mutex
	limit, used int
	epoch       int64
	logs        map[LogID]*memoryLog
}

type memoryLog struct {
	end     Position
	batches []numberedBatch
}

type numberedBatch struct {
	Batch
	seq int64
}

func (b Batch) clone() Batch {
	b.Values = bytes.Clone(b.Values)
	b.Tokens = bytes.Clone(b.Tokens)
	return b
}

// footprint is roughly the memory that a batch takes.
func (b Batch) footprint() int { return len(b.Values) + len(b.Tokens) + 128 }

func (v *memoryVault) Commit(ctx context.Context, id LogID, batch Batch) (Position, error) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if err := ctx.Err(); err != nil {
		return Position{}, err
	}
	if v.used+batch.footprint() > v.limit {
		return Position{}, fmt.Errorf(
			"the memory vault is full at %d bytes; forget finished sessions, or use a larger vault", v.limit)
	}
	log := v.logs[id]
	if log == nil {
		v.epoch++
		log = &memoryLog{end: Position{Epoch: v.epoch}}
		v.logs[id] = log
	}
	log.end.Seq++
	log.batches = append(log.batches, numberedBatch{batch.clone(), log.end.Seq})
	v.used += batch.footprint()
	return log.end, nil
}

func (v *memoryVault) Read(ctx context.Context, id LogID, after Position) (Page, error) {
	v.mu.Lock()
	defer v.mu.Unlock()
	log := v.logs[id]
	if log == nil {
		return Page{}, ctx.Err()
	}
	if after.Epoch != log.end.Epoch {
		after.Seq = 0
	}
	page := Page{End: log.end}
	first, _ := slices.BinarySearchFunc(log.batches, after.Seq+1, func(b numberedBatch, seq int64) int {
		return int(b.seq - seq)
	})
	for _, b := range log.batches[first:] {
		page.Batches = append(page.Batches, b.clone())
	}
	return page, ctx.Err()
}

func (v *memoryVault) Forget(_ context.Context, id LogID) error {
	v.mu.Lock()
	defer v.mu.Unlock()
	v.drop(id)
	return nil
}

func (v *memoryVault) ForgetOwner(_ context.Context, owner string) error {
	v.mu.Lock()
	defer v.mu.Unlock()
	for id := range v.logs {
		if id.Owner == owner {
			v.drop(id)
		}
	}
	return nil
}

func (v *memoryVault) drop(id LogID) {
	if log := v.logs[id]; log != nil {
		for _, b := range log.batches {
			v.used -= b.footprint()
		}
		delete(v.logs, id)
	}
}

func (v *memoryVault) Purge(_ context.Context, now time.Time) (expired, removed int, err error) {
	v.mu.Lock()
	defer v.mu.Unlock()
	due := func(t time.Time) bool { return !t.IsZero() && !t.After(now) }
	maps.DeleteFunc(v.logs, func(_ LogID, log *memoryLog) bool {
		for i := range log.batches {
			if b := &log.batches[i]; due(b.Expires) && len(b.Values) > 0 {
				v.used -= len(b.Values)
				b.Values = nil
				expired++
			}
		}
		log.batches = slices.DeleteFunc(log.batches, func(b numberedBatch) bool {
			if due(b.Purge) {
				v.used -= b.footprint()
				removed++
			}
			return due(b.Purge)
		})
		return len(log.batches) == 0
	})
	return expired, removed, nil
}
