package llmhttp

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"unicode/utf8"

	"github.com/redactkit/redactkit/internal/envelope"
	"github.com/redactkit/redactkit/internal/rawjson"
	"github.com/redactkit/redactkit/internal/sse"
	"github.com/redactkit/redactkit/redact"
)

const (
	eventStream = "text/event-stream"
	failedType  = "REDACTION_FAILED"
)

func isJSON(data []byte) bool { return utf8.Valid(data) && json.Valid(data) }

// refusal answers for the provider, which was not called.
func refusal(req *http.Request, p *protocol, body []byte, err error) *http.Response {
	status, kind, message := http.StatusUnprocessableEntity, "REDACTION_UNSUPPORTED", err.Error()
	_, isUnsupported := errors.AsType[*envelope.Unsupported](err)
	_, overLimit := errors.AsType[*http.MaxBytesError](err)
	switch streams := p == agui || p != nil && string(rawjson.Get(body, "stream")) == "true"; {
	case isUnsupported:
	case errors.Is(err, redact.ErrBlocked):
		kind = "REDACTION_BLOCKED"
	case errors.Is(err, errTooLarge), overLimit:
		status, kind = http.StatusRequestEntityTooLarge, "REQUEST_TOO_LARGE"
	case errors.Is(err, envelope.ErrFailed) && streams:
		var event bytes.Buffer
		_ = sse.Write(&event, p.failure(message)) // a buffer takes anything
		return respond(req, http.StatusOK, eventStream, event.Bytes())
	default:
		status, kind, message = http.StatusServiceUnavailable, "REDACTION_UNAVAILABLE", "redaction is unavailable: "+message
	}
	return respond(req, status, "application/json", envelope.ErrorBody(kind, message))
}

func respond(req *http.Request, status int, contentType string, body []byte) *http.Response {
	return &http.Response{
		StatusCode: status, Status: fmt.Sprintf("%d %s", status, http.StatusText(status)), Proto: "HTTP/1.1", ProtoMajor: 1, ProtoMinor: 1,
		Header: http.Header{"Content-Type": {contentType}, "X-Should-Retry": {strconv.FormatBool(status == http.StatusServiceUnavailable)}},
		Body:   io.NopCloser(bytes.NewReader(body)), ContentLength: int64(len(body)), Request: req,
	}
}
