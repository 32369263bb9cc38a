// Package ledger keeps a session's values: it hashes them into tokens, seals
// them for the vault, and holds an opened copy in memory.
//
// The vault has one log of sealed batches for each session, and one for each
// owner's cross-session values. A ledger is this process's opened copy of one
// log. A [Store] caches ledgers, and a [Txn] is one call's use of a session's two.
// Beside each log is one of traces, which holds no values and outlives it.
// A large log has an index, through which a ledger reads only what its calls need.
package ledger

import (
	"context"
	"fmt"
	"time"

	"github.com/redactkit/redactkit/internal/safeerr"
	"github.com/redactkit/redactkit/internal/vaultlog"
	"github.com/redactkit/redactkit/redact/internal/fault"
)

// Vault and the types below mirror those of package redact, which documents them.
type Vault interface {
	Commit(ctx context.Context, log LogID, batch Batch) (Position, error)
	Read(ctx context.Context, log LogID, after Position) (Page, error)
	Forget(ctx context.Context, log LogID) error
	ForgetOwner(ctx context.Context, owner string) error
	Purge(ctx context.Context, now time.Time) (expired, removed int, err error)

	// Logs and Replace return [errors.ErrUnsupported] if the host's vault lacks them.
	Logs(ctx context.Context, owner string) ([]LogID, error)
	Replace(ctx context.Context, log LogID, end Position, batches []Batch) (bool, error)
	vaultlog.TailReader
	vaultlog.IndexedVault
}

// A LogID names a log. The empty Session holds an owner's cross-session values.
type LogID = vaultlog.ID

// A Position is a place in a log.
type Position = vaultlog.Position

// A Batch is the sealed new values of one call.
type Batch = vaultlog.Batch

// A Page is part of a log.
type Page struct {
	Batches []Batch
	End     Position
	More    bool
}

// vaultError marks a Vault's error as [fault.ErrVaultUnavailable], unless the
// caller itself gave up.
func vaultError(ctx context.Context, doing string, err error) error {
	if ctx.Err() == context.Canceled {
		return fmt.Errorf("%s: %w", doing, err)
	}
	return safeerr.Wrap(fault.ErrVaultUnavailable, doing, err)
}
