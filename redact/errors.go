package redact

import (
	"context"
	"errors"

	"github.com/redactkit/redactkit/redact/internal/fault"
)

// The errors that a host can test for with [errors.Is]. A denied tool call is
// an [*EgressError].
var (
	// ErrClosed means that [Manager.Close] was called.
	ErrClosed = fault.ErrClosed
	// ErrTooLarge means that an input is past a limit on its size or its nesting.
	ErrTooLarge = fault.ErrTooLarge
	// ErrInvalidInput means that an input is not UTF-8, or is not the JSON that
	// the method needs.
	ErrInvalidInput = fault.ErrInvalidInput
	// ErrSessionFull means that a session cannot take more values. See
	// [Config.MaxSessionValues].
	ErrSessionFull = fault.ErrSessionFull
	// ErrVaultUnavailable means that the [Vault] returned an error, which is
	// wrapped too.
	ErrVaultUnavailable = fault.ErrVaultUnavailable
	// ErrWrongKey means that the vault, or a session in it, was stored under a
	// master key that is not among those given.
	ErrWrongKey = fault.ErrWrongKey
	// ErrBlocked means that a rule with action = "block" found something.
	ErrBlocked = fault.ErrBlocked
	// ErrWithheld means that a field rule covers a successful result but cannot
	// work on it, because it holds no JSON records with named columns.
	ErrWithheld = fault.ErrWithheld
)

// Retryable reports whether the call that returned err may succeed if it is
// made again unchanged: the vault, the audit log or a detector failed, or the
// deadline passed. Any other error needs another input, config or session.
func Retryable(err error) bool {
	return errors.Is(err, fault.ErrVaultUnavailable) ||
		errors.Is(err, fault.ErrAuditUnavailable) ||
		errors.Is(err, fault.ErrDetectorFailed) ||
		errors.Is(err, context.DeadlineExceeded)
}

// A SafeError has a form that a tenant or an LLM may read. Error may name the
// host's files, servers and accounts; Safe names none of them, and no value.
// Find one with [errors.As], and show nothing of an error that has none.
type SafeError interface {
	error
	Safe() string
}
