package gateway

import (
	"errors"
	"net/http"

	"github.com/redactkit/redactkit/cmd/internal/gateway/policy"
	"github.com/redactkit/redactkit/internal/dialect"
)

// refuse returns an error that the caller is told as it is.
func refuse(status int, errorType, message string) error {
	return &dialect.Failure{
		Status:    status,
		Type:      errorType,
		Message:   message,
		Retryable: status == http.StatusTooManyRequests || status >= http.StatusInternalServerError,
	}
}

var policyStatuses = map[policy.Kind]int{
	policy.Invalid:  http.StatusUnprocessableEntity,
	policy.NotFound: http.StatusNotFound,
	policy.Conflict: http.StatusConflict,
}

func (c *call) fail(err error) {
	if refusal, ok := errors.AsType[*policy.Error](err); ok {
		err = refuse(policyStatuses[refusal.Kind], refusal.Code, refusal.Message)
	}
	failure, ok := errors.AsType[*dialect.Failure](err)
	if !ok {
		// Any other error may name the host's files and servers, which are not the caller's business.
		c.logger.Error("a request was refused", "error", err)
		failure = &dialect.Failure{
			Status:    http.StatusServiceUnavailable,
			Type:      dialect.TypeUnavailable,
			Message:   "redaction is unavailable: the gateway's config or storage is broken; its log says how",
			Retryable: true,
		}
	}
	writeFailure(c.w, c.endpoint.Dialect, *failure)
}

func writeFailure(w http.ResponseWriter, d *dialect.Dialect, failure dialect.Failure) {
	body := d.SpellError(failure, w.Header())
	writeJSON(w, failure.Status, body)
}

func writeJSON(w http.ResponseWriter, status int, body []byte) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.WriteHeader(status)
	_, _ = w.Write(append(body, '\n')) // the client has gone
}
