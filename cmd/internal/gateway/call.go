package gateway

import (
	"crypto/sha256"
	"net/http"
	"strconv"
	"strings"

	"github.com/redactkit/redactkit/internal/dialect"
	"github.com/redactkit/redactkit/internal/httpserve"
	"github.com/redactkit/redactkit/internal/llmproxy"
)

// A call is one request from a known caller.
type call struct {
	*Gateway
	*config
	caller
	*tables
	share    *httpserve.Share
	w        http.ResponseWriter
	r        *http.Request
	endpoint dialect.Endpoint
}

// admit returns a handler that serves the callers who may be served, and tells them of any error.
func (g *Gateway) admit(endpoint dialect.Endpoint, serve func(*call) error) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		c := &call{Gateway: g, w: w, r: r, endpoint: endpoint}
		err := c.begin()
		if err == nil {
			c.share, err = g.load.Admit(c.limits)
		}
		if err == nil {
			defer c.share.Release()
			c.tables, err = g.currentTables(r.Context())
		}
		if err == nil {
			err = serve(c)
		}
		if err != nil {
			c.fail(err)
		}
	}
}

func (c *call) begin() error {
	var err error
	if c.config, err = c.Gateway.config(c.r.Context()); err != nil {
		return err
	}
	if c.Private {
		c.caller = c.anonymous
		return nil
	}
	if err := c.authenticate(); err != nil {
		return err
	}
	if !c.limiter.Allow() {
		c.w.Header().Set("Retry-After", strconv.Itoa(int(1/c.limiter.Limit())+1))
		return refuse(http.StatusTooManyRequests, "RATE_LIMITED", "the tenant is past gateway.requests_per_minute")
	}
	return nil
}

// keyHeaders are where the providers' clients put a key.
var keyHeaders = []string{"X-Api-Key", "Api-Key", "X-Goog-Api-Key", "Authorization"}

// authenticate removes the gateway's key, so that any other credential is the client's own.
func (c *call) authenticate() error {
	if len(c.callers) == 0 {
		c.caller = c.anonymous
		// Host and Origin keep a web page from using the gateway, by a name that it has pointed at loopback.
		if !httpserve.IsLoopback(c.r.RemoteAddr) || !httpserve.IsLoopback(c.r.Host) || c.r.Header.Get("Origin") != "" {
			return refuse(http.StatusForbidden, "FORBIDDEN", "without [[gateway.keys]] only programs on loopback are served")
		}
		return nil
	}
	if query := c.r.URL.Query(); c.acceptKey(query.Get(dialect.KeyParameter)) {
		query.Del(dialect.KeyParameter)
		c.r.URL.RawQuery = query.Encode()
	}
	for _, name := range keyHeaders {
		if c.acceptKey(keyIn(c.r.Header, name)) {
			c.r.Header.Del(name)
		}
	}
	if c.tenant == "" {
		return refuse(http.StatusUnauthorized, "UNAUTHORIZED", "send a key of [[gateway.keys]] as a bearer token or x-api-key")
	}
	return nil
}

func (c *call) acceptKey(key string) bool {
	found, ok := c.callers[sha256.Sum256([]byte(key))]
	if ok && key != "" {
		c.caller = found
	}
	return ok && key != ""
}

// keyIn returns a header's key, without its scheme. Of an AWS signature, that is the access key id.
func keyIn(header http.Header, name string) string {
	if name == "Authorization" && llmproxy.HasAWSSignature(header) {
		return awsScope(header)[0]
	}
	value := strings.TrimSpace(header.Get(name))
	return value[strings.LastIndexAny(value, " \t")+1:]
}
