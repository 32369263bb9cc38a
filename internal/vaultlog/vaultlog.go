// Package vaultlog holds what the ledger and this module's own vaults agree on, beyond the public Vault interface.
package vaultlog

import "context"

// An ID names a log. The empty Session holds an owner's cross-session values.
type ID struct{ Owner, Session string }

// A Position is a place in a log.
type Position struct{ Epoch, Seq int64 }

// The logs of these two owners hold no values.
const (
	// KeysOwner has one log, which lists the master keys that may use the vault.
	KeysOwner = "redactkit:keys"
	// TracesOwner has the logs that outlive forgotten and expired sessions.
	TracesOwner = "redactkit:traces"
)

// IsReserved reports whether an owner's name is one of those above.
func IsReserved(owner string) bool { return owner == KeysOwner || owner == TracesOwner }

// A Mark is the start of a batch's sealed tokens. It includes a random nonce, so it tells apart two batches
// that have one position, as they can after a vault is restored from a backup.
type Mark [17]byte

// MarkOf returns the mark of a batch with these sealed tokens.
func MarkOf(sealedTokens []byte) Mark {
	var mark Mark
	copy(mark[:], sealedTokens)
	return mark
}

// A Tail is where a log ends. Mark is zero if the last batch has been purged, and both are if there is no log.
type Tail struct {
	End  Position
	Mark Mark
}

// MaxTails is the most logs that one call of [TailReader.Tails] names.
const MaxTails = 4

// A TailReader is a vault that can say in one round trip where several logs end.
type TailReader interface {
	// Tails returns one Tail for each log, or nil if the caller must use Read instead.
	Tails(ctx context.Context, logs []ID) ([]Tail, error)
}
