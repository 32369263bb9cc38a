package gateway

import (
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"

	"github.com/redactkit/redactkit/cmd/internal/gateway/policy"
	"github.com/redactkit/redactkit/internal/envelope"
	"github.com/redactkit/redactkit/internal/httpserve"
)

// A call is one request from a known caller.
type call struct {
	*Gateway
	*config
	caller
	w http.ResponseWriter
	r *http.Request
}

func refuse(status int, kind, message string) error {
	return &policy.Error{Status: status, Type: kind, Message: message}
}

func (g *Gateway) admit(serve func(*call) error) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		c := &call{Gateway: g, w: w, r: r}
		var err error
		if c.config, err = g.config(); err == nil {
			err = c.authenticate()
		}
		if err == nil && !c.limiter.Allow() {
			w.Header().Set("Retry-After", strconv.Itoa(int(1/c.limiter.Limit())+1))
			err = refuse(http.StatusTooManyRequests, "RATE_LIMITED", "the tenant is past gateway.requests_per_minute")
		}
		if err == nil {
			err = serve(c)
		}
		if _, isRefusal := errors.AsType[*policy.Error](err); err != nil && !isRefusal {
			g.logf("%v", err) // it names the host's files, which are not the caller's business
			err = errors.New("the gateway's config or storage is broken; its log says how")
		}
		if err != nil {
			fail(w, err)
		}
	}
}

// authenticate removes the gateway's key, so that any other credential is the client's own.
func (c *call) authenticate() error {
	if len(c.callers) == 0 {
		// Host and Origin keep a web page from using it, by a name that it has pointed at loopback.
		if c.caller = c.anonymous; !httpserve.IsLoopback(c.r.RemoteAddr) || !httpserve.IsLoopback(c.r.Host) || c.r.Header.Get("Origin") != "" {
			return refuse(http.StatusForbidden, "FORBIDDEN", "without [[gateway.keys]] only programs on loopback are served")
		}
		return nil
	}
	for _, header := range []string{"X-Api-Key", "Authorization"} {
		fields := strings.Fields(c.r.Header.Get(header))
		if len(fields) == 0 {
			continue
		}
		if found, ok := c.callers[sha256.Sum256([]byte(fields[len(fields)-1]))]; ok {
			c.caller = found
			c.r.Header.Del(header)
		}
	}
	if c.tenant == "" {
		return refuse(http.StatusUnauthorized, "UNAUTHORIZED", "send a key of [[gateway.keys]] as a bearer token or x-api-key")
	}
	return nil
}

func (c *call) body(limit int64) ([]byte, error) {
	tooLarge := refuse(http.StatusRequestEntityTooLarge, "REQUEST_TOO_LARGE", fmt.Sprintf("the body is larger than %d bytes", limit))
	if c.r.ContentLength > limit {
		return nil, tooLarge
	}
	data, err := io.ReadAll(io.LimitReader(c.r.Body, limit+1))
	switch {
	case int64(len(data)) > limit:
		return nil, tooLarge
	case err != nil:
		return nil, refuse(http.StatusBadRequest, "INVALID_REQUEST", "the body broke off")
	}
	return data, nil
}

func fail(w http.ResponseWriter, err error) {
	refusal, ok := errors.AsType[*policy.Error](err)
	if !ok {
		refusal = &policy.Error{Status: http.StatusServiceUnavailable, Type: "REDACTION_UNAVAILABLE", Message: "redaction is unavailable: " + err.Error()}
	}
	if refusal.Status == http.StatusConflict || refusal.Status == http.StatusUnprocessableEntity {
		w.Header().Set("X-Should-Retry", "false")
	}
	writeJSON(w, refusal.Status, envelope.ErrorBody(refusal.Type, refusal.Message))
}

func writeJSON(w http.ResponseWriter, status int, body []byte) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.WriteHeader(status)
	_, _ = w.Write(append(body, '\n')) // the client has gone
}
