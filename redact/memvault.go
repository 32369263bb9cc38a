package redact

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"maps"
	"math/rand/v2"
	"slices"
	"sync"
	"time"

	"github.com/redactkit/redactkit/internal/vaultlog"
	"github.com/redactkit/redactkit/redact/internal/ledger"
)

const defaultMemoryVaultBytes = 256 << 20

// NewMemoryVault returns a Vault that lives as long as the process and holds at
// most maxBytes. When it is full it refuses new values rather than drop old ones.
//
// Beside that it holds a quarter as much, and at least 1 MiB, of the traces by
// which restored values are masked after they are gone. Past that, the traces of
// the oldest sessions that have no values left are dropped.
func NewMemoryVault(maxBytes int) Vault {
	return &memoryVault{limit: maxBytes, epoch: rand.Int64N(1 << 62), logs: map[LogID]*memoryLog{}}
}

type memoryVault struct {
	mu          sync.Mutex
	limit, used int
	// traced is the size of the logs that hold no values, which used leaves out.
	traced, tracedAfterDrop int
	epoch                   int64
	logs                    map[LogID]*memoryLog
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
	if vaultlog.IsReserved(id.Owner) {
		v.makeRoomForTraces()
	} else if v.used+batch.footprint() > v.limit {
		return Position{}, fmt.Errorf(
			"the memory vault is full at %d bytes; forget finished sessions, or use a larger vault", v.limit)
	}
	return v.append(id, batch), nil
}

// sizeOf returns the total that a log counts towards.
func (v *memoryVault) sizeOf(id LogID) *int {
	if vaultlog.IsReserved(id.Owner) {
		return &v.traced
	}
	return &v.used
}

func (v *memoryVault) makeRoomForTraces() {
	room := max(v.limit/4, 1<<20)
	if v.traced <= max(room, v.tracedAfterDrop+room/4) {
		return
	}
	inUse := map[LogID]bool{}
	var traces []LogID
	for id := range v.logs {
		if id.Owner == vaultlog.TracesOwner {
			traces = append(traces, id)
		} else {
			inUse[LogID(ledger.TracesID(ledger.LogID(id)))] = true
		}
	}
	slices.SortFunc(traces, func(a, b LogID) int { return cmp.Compare(v.logs[a].end.Epoch, v.logs[b].end.Epoch) })
	for _, id := range traces {
		if !inUse[id] && v.traced > room*3/4 {
			v.drop(id)
		}
	}
	v.tracedAfterDrop = v.traced
}

func (v *memoryVault) append(id LogID, batch Batch) Position {
	log := v.logs[id]
	if log == nil {
		v.epoch++
		log = &memoryLog{end: Position{Epoch: v.epoch}}
		v.logs[id] = log
	}
	log.end.Seq++
	log.batches = append(log.batches, numberedBatch{batch.clone(), log.end.Seq})
	*v.sizeOf(id) += batch.footprint()
	return log.end
}

func (v *memoryVault) Tails(ctx context.Context, ids []vaultlog.ID) ([]vaultlog.Tail, error) {
	v.mu.Lock()
	defer v.mu.Unlock()
	tails := make([]vaultlog.Tail, len(ids))
	for i, id := range ids {
		log := v.logs[LogID(id)]
		if log == nil {
			continue
		}
		tails[i].End = vaultlog.Position(log.end)
		if last := log.batches[len(log.batches)-1]; last.seq == log.end.Seq {
			tails[i].Mark = vaultlog.MarkOf(last.Tokens)
		}
	}
	return tails, ctx.Err()
}

func (v *memoryVault) Logs(_ context.Context, owner string) ([]LogID, error) {
	v.mu.Lock()
	defer v.mu.Unlock()
	var ids []LogID
	for id := range v.logs {
		if owner == "" || id.Owner == owner {
			ids = append(ids, id)
		}
	}
	return ids, nil
}

func (v *memoryVault) Replace(_ context.Context, id LogID, end Position, batches []Batch) (bool, error) {
	v.mu.Lock()
	defer v.mu.Unlock()
	if log := v.logs[id]; log == nil || log.end != end {
		return false, nil
	}
	v.drop(id)
	for _, batch := range batches {
		v.append(id, batch)
	}
	return true, nil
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
			*v.sizeOf(id) -= b.footprint()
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
