package home

import (
	"context"
	"crypto/hkdf"
	"crypto/rand"
	"crypto/sha256"
)

// DeriveKey returns a key for one purpose, made from the master key. It reports whether
// the vault outlives this process. If it does not, the key is random.
func (r *Runtime) DeriveKey(ctx context.Context, purpose string) (key []byte, isStored bool, err error) {
	current := r.refresh(ctx)
	if current.err != nil {
		return nil, false, current.err
	}
	store := current.instance.storage
	if store.kind == noVault || store.kind == memoryVault {
		return []byte(rand.Text()), false, nil
	}
	key, err = hkdf.Key(sha256.New, store.keys[0], nil, "redactkit "+purpose, sha256.Size)
	return key, true, err
}
