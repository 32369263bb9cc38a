// Package fault declares the kinds of error that the engine returns. Package
// redact exports and documents those that a host can act on.
package fault

import "github.com/redactkit/redactkit/internal/safeerr"

// Each of these has a text that a tenant or an LLM may read.
var (
	ErrClosed           = safeerr.New("the redaction manager is closed")
	ErrTooLarge         = safeerr.New("the input is too large")
	ErrInvalidInput     = safeerr.New("the input cannot be read")
	ErrSessionFull      = safeerr.New("the session is full")
	ErrVaultUnavailable = safeerr.New("the vault is unavailable")
	ErrWrongKey         = safeerr.New("the vault belongs to another master key")
	ErrAuditUnavailable = safeerr.New("the audit log cannot be written")
	ErrDetectorFailed   = safeerr.New("the detector failed, so the text was not inspected")
	ErrBlocked          = safeerr.New("result blocked")
	ErrWithheld         = safeerr.New("result withheld: a field rule covers this tool, " +
		"but the result has no JSON with named fields for it to work on")
)
