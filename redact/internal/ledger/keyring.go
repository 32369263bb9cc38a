package ledger

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"slices"
	"sync/atomic"
	"time"

	"github.com/redactkit/redactkit/internal/safeerr"
	"github.com/redactkit/redactkit/internal/vaultlog"
	"github.com/redactkit/redactkit/redact/internal/fault"
)

// A KeySource returns the master keys, the current one first.
type KeySource func(ctx context.Context) ([][]byte, error)

// masterKeys are the keys in force at one time. They never change.
type masterKeys struct {
	keys [][]byte
	ids  []keyID
}

// A keyID names a master key in the clear, and reveals nothing of it.
type keyID [keyIDBytes]byte

func idOf(master []byte) keyID { return keyID(derive(master, "id", LogID{})) }

// sealerOf returns the id of the key that sealed a batch.
func sealerOf(batch Batch) keyID {
	mark := vaultlog.MarkOf(batch.Tokens)
	return keyID(mark[1:])
}

func newMasterKeys(keys [][]byte) (*masterKeys, error) {
	if len(keys) == 0 {
		return nil, errors.New("there is no master key")
	}
	m := &masterKeys{}
	for _, key := range keys {
		if len(key) != KeyBytes {
			return nil, fmt.Errorf("the master key must be %d bytes", KeyBytes)
		}
		m.keys = append(m.keys, bytes.Clone(key))
		m.ids = append(m.ids, idOf(key))
	}
	return m, nil
}

func (m *masterKeys) has(id keyID) bool { return slices.Contains(m.ids, id) }

// A keyring holds a store's master keys, and replaces them while it runs.
type keyring struct {
	source KeySource
	// vault is nil if no other process can use it, so that no key can be wrong.
	vault   Vault
	current atomic.Pointer[masterKeys]
	loading chan struct{}
	// lookedAt is when a batch under an unknown key last made it ask the source. It is guarded by loading.
	lookedAt time.Time
}

func (k *keyring) lock(ctx context.Context) error {
	select {
	case k.loading <- struct{}{}:
		return nil
	case <-ctx.Done():
		return ctx.Err()
	}
}

// load asks the source for the keys, and puts them in force if the vault admits them. The caller holds the lock.
func (k *keyring) load(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, backgroundTimeout)
	defer cancel()
	keys, err := k.source(ctx)
	if err != nil {
		return err
	}
	next, err := newMasterKeys(keys)
	if err != nil {
		return err
	}
	if k.vault != nil {
		if err := admit(ctx, k.vault, next); err != nil {
			return err
		}
	}
	if old := k.current.Load(); old == nil || !slices.EqualFunc(old.keys, next.keys, bytes.Equal) {
		k.current.Store(next)
	}
	return nil
}

// LoadKeys asks for the master keys again, and checks them against the vault. After an error the old ones stay.
func (s *Store) LoadKeys(ctx context.Context) error {
	if err := s.keys.lock(ctx); err != nil {
		return err
	}
	defer func() { <-s.keys.loading }()
	return s.keys.load(ctx)
}

// lookFor asks the source again if a batch was sealed under an unknown key: another host may have rotated first.
func (k *keyring) lookFor(ctx context.Context, batches []Batch) {
	isUnknown := func(b Batch) bool { return len(b.Values) > 0 && !k.current.Load().has(sealerOf(b)) }
	if !slices.ContainsFunc(batches, isUnknown) || k.lock(ctx) != nil {
		return
	}
	defer func() { <-k.loading }()
	if time.Since(k.lookedAt) >= time.Second {
		_ = k.load(ctx) // opening the batch reports the missing key
		k.lookedAt = time.Now()
	}
}

// keysLog lists the keys that may use a vault. Each batch's Values is a format number, a key's id, and the id of
// an earlier key that its writer also held. The first batch needs no earlier key.
var keysLog = LogID{Owner: vaultlog.KeysOwner, Session: "1"}

func keyRecord(id, voucher keyID) Batch {
	record := slices.Concat([]byte{1}, id[:], voucher[:])
	return Batch{Values: record, Tokens: record}
}

var errWrongKey = safeerr.Newf(fault.ErrWrongKey, "this vault belongs to another master key; put that key back "+
	"(to rotate, keep it as an earlier key beside the new one), or use an empty vault")

// admit fails unless one of the keys is on the vault's list, and adds the current one to that list.
func admit(ctx context.Context, vault Vault, masters *masterKeys) error {
	listed, err := listedKeys(ctx, vault)
	if err != nil || slices.Contains(listed, masters.ids[0]) {
		return err
	}
	voucher := masters.ids[0]
	if len(listed) > 0 {
		i := slices.IndexFunc(listed, masters.has)
		if i < 0 {
			return errWrongKey
		}
		voucher = listed[i]
	} else if err := checkAgainstBatches(ctx, vault, masters); err != nil {
		return err
	}
	at, err := vault.Commit(ctx, keysLog, keyRecord(masters.ids[0], voucher))
	if err != nil || at.Seq == 1 || len(listed) > 0 {
		return nil //nolint:nilerr // a vault that is full or read-only can still restore
	}
	// Another process began the list at the same moment.
	listed, err = listedKeys(ctx, vault)
	if err != nil || slices.Contains(listed, masters.ids[0]) {
		return err
	}
	if i := slices.IndexFunc(listed, masters.has); i >= 0 {
		_, _ = vault.Commit(ctx, keysLog, keyRecord(masters.ids[0], listed[i]))
		return nil
	}
	return errWrongKey
}

func listedKeys(ctx context.Context, vault Vault) ([]keyID, error) {
	batches, _, err := readLog(ctx, vault, keysLog)
	var listed []keyID
	for _, batch := range batches {
		if len(batch.Values) != 1+2*keyIDBytes {
			continue
		}
		if listed == nil || slices.Contains(listed, keyID(batch.Values[1+keyIDBytes:])) {
			listed = append(listed, keyID(batch.Values[1:]))
		}
	}
	return listed, err
}

// checkAgainstBatches judges keys for a vault with no list, such as one that the first release wrote.
func checkAgainstBatches(ctx context.Context, vault Vault, masters *masterKeys) error {
	const sampled = 256
	logs, err := vault.Logs(ctx, "")
	if errors.Is(err, errors.ErrUnsupported) {
		return nil
	}
	if err != nil {
		return vaultError(ctx, "reading the vault", err)
	}
	var verdict error
	for i := 0; i < len(logs); i += 1 + len(logs)/sampled {
		if vaultlog.IsReserved(logs[i].Owner) {
			continue
		}
		page, err := vault.Read(ctx, logs[i], Position{})
		if err != nil {
			return vaultError(ctx, "reading the vault", err)
		}
		for _, batch := range page.Batches {
			if masters.has(sealerOf(batch)) {
				return nil
			}
			if len(batch.Values) > 0 {
				verdict = errWrongKey
			}
		}
	}
	return verdict
}
