package llmproxy

import (
	"bytes"
	"errors"
	"fmt"
	"io"
	"net/http"

	"github.com/redactkit/redactkit/internal/dialect"
	"github.com/redactkit/redactkit/internal/safeerr"
	"github.com/redactkit/redactkit/internal/shape"
	"github.com/redactkit/redactkit/redact"
)

// refuse answers in place of the provider, which was not called.
func (x *exchange) refuse(err error) (*http.Response, error) {
	if err := x.ctx.Err(); err != nil {
		return nil, err
	}
	failure := FailureOf(err)
	if failure.Type != dialect.TypeUnavailable {
		return x.failureResponse(failure, err)
	}
	x.logFailure(err)
	if errors.Is(err, dialect.ErrUnusableAnswer) && x.reply != nil && x.reply.IsStream("", x.request, x.body) {
		stream := x.reply.FailedStream(dialect.Failure{
			Status:  http.StatusBadGateway,
			Type:    dialect.TypeFailed,
			Message: safeerr.Message(err),
		})
		return x.response(http.StatusOK, http.Header{"Content-Type": {x.reply.StreamType()}}, stream), nil
	}
	return x.failureResponse(failure, err)
}

// FailureOf returns what a client is told of the error that kept its request from being sent.
// An error that is the host's, and not the request's, gives [dialect.TypeUnavailable].
func FailureOf(err error) dialect.Failure {
	if failure, ok := errors.AsType[*dialect.Failure](err); ok {
		return *failure
	}
	failure := dialect.Failure{Status: http.StatusUnprocessableEntity, Message: safeerr.Message(err)}
	part, isUnsupported := errors.AsType[*shape.Unsupported](err)
	_, isOverServerLimit := errors.AsType[*http.MaxBytesError](err)
	switch {
	case isUnsupported:
		failure.Type = dialect.TypeUnsupported
		failure.Position = part.Pointer
	case errors.Is(err, redact.ErrInvalidInput):
		failure.Type = dialect.TypeUnsupported
	case errors.Is(err, redact.ErrBlocked):
		failure.Type = dialect.TypeBlocked
	case errors.Is(err, redact.ErrSessionFull):
		failure.Type = dialect.TypeSessionFull
	case errors.Is(err, redact.ErrTooLarge):
		failure.Status = http.StatusRequestEntityTooLarge
		failure.Type = dialect.TypeTooLarge
	case isOverServerLimit:
		failure.Status = http.StatusRequestEntityTooLarge
		failure.Type = dialect.TypeTooLarge
		failure.Message = "the body is too large"
	default:
		failure.Status = http.StatusServiceUnavailable
		failure.Type = dialect.TypeUnavailable
		failure.Message = "redaction is unavailable: " + failure.Message
		failure.Retryable = redact.Retryable(err)
	}
	return failure
}

// replyFailure returns what a client is told of the error that kept a reply from being restored.
func (x *exchange) replyFailure(err error) dialect.Failure {
	if denial, ok := errors.AsType[*redact.EgressError](err); ok {
		return dialect.Failure{Status: http.StatusUnprocessableEntity, Type: dialect.TypeDenied, Message: denial.Error()}
	}
	x.logFailure(err)
	return dialect.Failure{Status: http.StatusBadGateway, Type: dialect.TypeFailed, Message: safeerr.Message(err)}
}

func (x *exchange) logFailure(err error) {
	if x.Logger != nil && x.ctx.Err() == nil {
		x.Logger.ErrorContext(x.ctx, "redaction failed", "error", err)
	}
}

func (x *exchange) failureResponse(failure dialect.Failure, cause error) (*http.Response, error) {
	header := http.Header{}
	body := x.endpoint.SpellError(failure, header)
	resp := x.response(failure.Status, header, body)
	if _, isUnsupported := errors.AsType[*shape.Unsupported](cause); !x.ReturnErrors || isUnsupported {
		return resp, nil
	}
	err := &responseError{failure: failure, cause: cause, response: resp, body: body}
	if x.endpoint.IgnoresBodyErrors {
		return nil, err
	}
	resp.Body = io.NopCloser(io.MultiReader(resp.Body, err))
	return resp, nil
}

func (x *exchange) response(status int, header http.Header, body []byte) *http.Response {
	return &http.Response{
		StatusCode:    status,
		Status:        fmt.Sprintf("%d %s", status, http.StatusText(status)),
		Proto:         "HTTP/1.1",
		ProtoMajor:    1,
		ProtoMinor:    1,
		Header:        header,
		Body:          io.NopCloser(bytes.NewReader(body)),
		ContentLength: int64(len(body)),
		Request:       x.request,
	}
}
