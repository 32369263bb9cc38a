package gateway

import (
	"errors"
	"net/http"

	"github.com/redactkit/redactkit/cmd/internal/gateway/policy"
	"github.com/redactkit/redactkit/internal/dialect"
	"github.com/redactkit/redactkit/internal/httpserve"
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

// busy returns the refusal of a request that the gateway has no room for.
func busy(w http.ResponseWriter) dialect.Failure {
	w.Header().Set("Retry-After", "1")
	return dialect.Failure{
		Status:    http.StatusServiceUnavailable,
		Type:      "BUSY",
		Message:   "the gateway is at gateway.max_requests or gateway.max_bytes_in_flight; try again",
		Retryable: true,
	}
}

func (c *call) fail(err error) {
	if errors.Is(err, httpserve.ErrBusy) {
		err = new(busy(c.w))
	}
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
