package redact

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/redactkit/redactkit/internal/vaultlog"
	"github.com/redactkit/redactkit/redact/internal/ledger"
)

// A Vault keeps sealed batches in one log for each session. It never sees a
// value or a key. An implementation must:
//
//   - be safe for concurrent use, by several processes if they share it;
//   - make a batch visible to all of them, whole, before Commit returns;
//   - number a log's batches 1, 2, 3… and never show one before those below it;
//   - give a log a new, non-zero epoch whenever it is made, so that a reader
//     can tell a log that was forgotten and begun again from the one it knew;
//   - really erase what Forget and Purge remove.
//
// Owners whose names start with "redactkit:" are the Manager's own. Their logs
// list the vault's keys and keep traces of restored values, and never expire.
//
// Package vaulttest checks these.
type Vault interface {
	// Commit appends a batch to a log, making the log if need be, and returns
	// the batch's position.
	Commit(ctx context.Context, log LogID, batch Batch) (Position, error)
	// Read returns the batches after a position, or from the start if the log
	// has another epoch. For a log that does not exist it returns a zero Page.
	Read(ctx context.Context, log LogID, after Position) (Page, error)
	// Forget erases one log.
	Forget(ctx context.Context, log LogID) error
	// ForgetOwner erases all of an owner's logs.
	ForgetOwner(ctx context.Context, owner string) error
	// Purge erases the Values of batches that have expired, and removes those
	// whose Purge time has come. It returns how many it did each to.
	Purge(ctx context.Context, now time.Time) (expired, removed int, err error)
}

// A RewritableVault is a Vault that can also list its logs and rewrite one,
// which [Manager.Reseal] needs. The memory vault and those of package sqlvault are.
type RewritableVault interface {
	Vault
	// Logs lists an owner's logs, or with "" every owner's, in any order.
	Logs(ctx context.Context, owner string) ([]LogID, error)
	// Replace erases a log's batches and puts others in their place, numbered
	// from 1 under a new epoch, all in one step. With no batches it removes the
	// log. If the log does not end at end, it does nothing and reports false.
	Replace(ctx context.Context, log LogID, end Position, batches []Batch) (bool, error)
}

// A LogID names a log. The empty Session holds an owner's cross-session values.
type LogID struct{ Owner, Session string }

// A Position is a place in a log.
type Position struct{ Epoch, Seq int64 }

// A Batch is the new values of one call.
type Batch struct {
	// Values is ciphertext, and empty once it has been erased.
	Values []byte
	// Tokens is ciphertext that outlives Values and holds none of them. With it
	// an expired token can be told from an unknown one.
	Tokens []byte
	// Expires and Purge are whole seconds, or zero for never.
	Expires, Purge time.Time
}

// A Page is part of a log.
type Page struct {
	Batches []Batch
	// End is where the next Read should go on from.
	End Position
	// More is set if the log may go on beyond End.
	More bool
}

// hostVault gives package ledger a host's Vault.
type hostVault struct{ Vault }

func (v hostVault) Commit(ctx context.Context, log ledger.LogID, batch ledger.Batch) (ledger.Position, error) {
	at, err := v.Vault.Commit(markInsideVault(ctx), LogID(log), Batch(batch))
	return ledger.Position(at), err
}

func (v hostVault) Read(ctx context.Context, log ledger.LogID, after ledger.Position) (ledger.Page, error) {
	page, err := v.Vault.Read(markInsideVault(ctx), LogID(log), Position(after))
	if err != nil {
		return ledger.Page{}, err
	}
	batches := make([]ledger.Batch, len(page.Batches))
	for i, batch := range page.Batches {
		batches[i] = ledger.Batch(batch)
	}
	return ledger.Page{Batches: batches, End: ledger.Position(page.End), More: page.More}, nil
}

func (v hostVault) Forget(ctx context.Context, log ledger.LogID) error {
	return v.Vault.Forget(ctx, LogID(log))
}

var errNotRewritable = fmt.Errorf("the vault is not a redact.RewritableVault: %w", errors.ErrUnsupported)

func (v hostVault) Logs(ctx context.Context, owner string) ([]ledger.LogID, error) {
	rewritable, ok := v.Vault.(RewritableVault)
	if !ok {
		return nil, errNotRewritable
	}
	logs, err := rewritable.Logs(ctx, owner)
	ids := make([]ledger.LogID, len(logs))
	for i, log := range logs {
		ids[i] = ledger.LogID(log)
	}
	return ids, err
}

func (v hostVault) Replace(ctx context.Context, log ledger.LogID, end ledger.Position, with []ledger.Batch) (bool, error) {
	rewritable, ok := v.Vault.(RewritableVault)
	if !ok {
		return false, errNotRewritable
	}
	batches := make([]Batch, len(with))
	for i, batch := range with {
		batches[i] = Batch(batch)
	}
	return rewritable.Replace(ctx, LogID(log), Position(end), batches)
}

func (v hostVault) Tails(ctx context.Context, logs []ledger.LogID) ([]vaultlog.Tail, error) {
	if reader, ok := v.Vault.(vaultlog.TailReader); ok {
		return reader.Tails(markInsideVault(ctx), logs)
	}
	return nil, nil
}

func (v hostVault) CommitAll(ctx context.Context, log ledger.LogID, batches []ledger.Batch) (ledger.Position, error) {
	if indexed, ok := v.Vault.(vaultlog.IndexedVault); ok {
		return indexed.CommitAll(markInsideVault(ctx), log, batches)
	}
	return ledger.Position{}, errors.ErrUnsupported
}

func (v hostVault) WithIndexes(ctx context.Context, use func(context.Context, vaultlog.IndexStore) error) error {
	if indexed, ok := v.Vault.(vaultlog.IndexedVault); ok {
		return indexed.WithIndexes(markInsideVault(ctx), use)
	}
	return errors.ErrUnsupported
}
