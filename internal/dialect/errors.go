package dialect

import (
	"encoding/json"
	"net/http"

	"github.com/redactkit/redactkit/internal/safeerr"
)

// The types of the errors that llmhttp and the gateway both answer with.
const (
	TypeUnsupported = "REDACTION_UNSUPPORTED"
	TypeBlocked     = "REDACTION_BLOCKED"
	TypeDenied      = "REDACTION_DENIED"
	TypeSessionFull = "REDACTION_SESSION_FULL"
	TypeTooLarge    = "REQUEST_TOO_LARGE"
	TypeUnavailable = "REDACTION_UNAVAILABLE"
	TypeFailed      = "REDACTION_FAILED"
)

// ErrUnusableAnswer is for a detector whose local LLM answered, but with nothing that can be used.
// A client that asked for a stream is told so by a [TypeFailed] event.
var ErrUnusableAnswer = safeerr.New("the local LLM's answer cannot be used")

// A Failure is an answer of our own, in place of the provider's. The client may read all of it.
type Failure struct {
	Status        int
	Type, Message string
	// Position is the JSON pointer of the part of the request that is at fault, or "".
	Position string
	// Retryable says that the same request may succeed later.
	Retryable bool
}

func (f *Failure) Error() string { return f.Message }

// SpellError returns the body of the response that tells a failure, and sets its headers.
func (d *Dialect) SpellError(f Failure, header http.Header) []byte {
	header.Set("Content-Type", "application/json")
	// OpenAI's and Anthropic's SDKs obey this header over the status.
	header.Set("X-Should-Retry", "false")
	if f.Retryable {
		header.Set("X-Should-Retry", "true")
	}
	return d.spellError(f, header)
}

// Own spells the errors of the gateway's own routes, which belong to no provider.
var Own = &Dialect{spellError: spellPlainError}

func spellPlainError(f Failure, _ http.Header) []byte { return encode(object{"error": f.details()}) }

type object = map[string]any

// encode is for values that always encode: strings, numbers, and maps and lists of them.
func encode(value any) []byte {
	data, _ := json.Marshal(value)
	return data
}

// details returns the type and message that every dialect's error has.
func (f *Failure) details() object { return object{"type": f.Type, "message": f.Message} }
