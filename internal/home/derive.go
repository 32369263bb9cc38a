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
	if r.options.Dry || current.snapshot.redaction.Vault == "memory" {
		return []byte(rand.Text()), false, nil
	}
	masters, err := r.masterKeys(ctx)
	if err != nil {
		return nil, false, err
	}
	key, err = hkdf.Key(sha256.New, masters[0], nil, "redactkit "+purpose, sha256.Size)
	return key, true, err
}
