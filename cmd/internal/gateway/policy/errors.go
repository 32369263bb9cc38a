package policy

import "fmt"

// An Error says why a tenant's request was turned down. Its message may be shown to the tenant.
type Error struct {
	Kind Kind
	// Code names the reason for programs, as in DRAFT_ALREADY_EXISTS.
	Code    string
	Message string
}

func (e *Error) Error() string { return e.Message }

// A Kind is a broad class of [Error].
type Kind int

const (
	// Invalid is for a request that is wrong in itself.
	Invalid Kind = iota
	// NotFound is for a policy or version that the tenant does not have.
	NotFound
	// Conflict is for a request that does not fit the policy's present state.
	Conflict
)

// ErrUnknown is for a request to an LLM that names a policy with no active version.
var ErrUnknown = &Error{Invalid, "UNKNOWN_REDACTION_POLICY", "unknown redaction_policy_id"}

var (
	errNotFound    = &Error{NotFound, "POLICY_NOT_FOUND", "there is no such policy or version"}
	errLLMRequired = &Error{Invalid, "LOCAL_MODEL_REQUIRED",
		"with a definition and no include, a policy needs [redaction.models.local] to find anything"}
)

// Invalidf returns the error for a request to the policy API that is malformed.
func Invalidf(format string, args ...any) error {
	return &Error{Invalid, "INVALID_POLICY", fmt.Sprintf(format, args...)}
}

func conflictf(code, format string, args ...any) error {
	return &Error{Conflict, code, fmt.Sprintf(format, args...)}
}
