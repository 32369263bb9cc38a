// Package gateway is a server that masks requests to LLMs' APIs, for tenants and by their policies.
package gateway

import (
	"context"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"net/http"
	"sync"
	"sync/atomic"
	"time"

	"github.com/redactkit/redactkit/internal/dialect"
	"github.com/redactkit/redactkit/internal/home"
	"github.com/redactkit/redactkit/internal/httpserve"
	"github.com/redactkit/redactkit/internal/llmproxy"
)

// Options are what a command adds to the config.
type Options struct {
	// Owner is the tenant while there are no keys.
	Owner string
	// Session, if set, serves the requests that name none.
	Session string
	Scopes  []string
	Log     io.Writer

	// Upstreams gives a base_url, by a dialect's name, for the upstreams that the config does not name.
	Upstreams map[string]string
	// Private is for a gateway that serves one program, and that the caller guards. It has no keys,
	// rate limit or tenants' policies, and masks reversibly whatever default_policy says.
	Private bool
	// PassHeaders names request headers that every upstream gets, beside those of its pass_headers.
	PassHeaders []string
	// Tune, if set, may change how each request is masked. The session is "" if it stores nothing.
	Tune func(options *llmproxy.Options, session string)
}

// A Gateway is an [http.Handler]. An edit of the config, or of a secret's file, applies to the next request.
type Gateway struct {
	http.Handler
	Options
	runtime   *home.Runtime
	logger    *slog.Logger
	transport *http.Transport

	load   httpserve.Load
	opened atomic.Pointer[tables]

	mu      sync.Mutex
	current *config
}

// Open checks the config, and opens the gateway's tables beside the runtime's vault.
func Open(ctx context.Context, _ home.Home, runtime *home.Runtime, options Options) (*Gateway, error) {
	g := &Gateway{
		Options:   options,
		runtime:   runtime,
		logger:    slog.New(slog.NewTextHandler(options.Log, nil)),
		transport: http.DefaultTransport.(*http.Transport).Clone(),
	}
	g.transport.MaxIdleConnsPerHost = 64
	c, err := g.config(ctx)
	if err != nil {
		return nil, err
	}
	if c.defaultPolicy == "" {
		const warning = "gateway.default_policy is empty: a request that names no policy passes through unmasked"
		_, _ = fmt.Fprintln(g.Log, "redactkit:", warning)
	}
	if _, err := g.currentTables(ctx); err != nil {
		return nil, err
	}
	g.Handler = g.routes()
	return g, nil
}

// CheckConfig returns the mistakes in [gateway], with its secrets resolved.
func CheckConfig(snapshot *home.Snapshot) error {
	_, err := readConfig(snapshot, &Options{}, nil)
	return err
}

// Close closes the gateway's idle connections.
func (g *Gateway) Close() error {
	g.transport.CloseIdleConnections()
	return nil
}

// HasKeys reports whether callers must authenticate, so that it can listen beyond loopback.
func (g *Gateway) HasKeys() bool {
	c, err := g.config(context.Background())
	return err == nil && len(c.callers) > 0
}

// config returns [gateway] as it is now.
func (g *Gateway) config(ctx context.Context) (*config, error) {
	snapshot := g.runtime.Snapshot(ctx)
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.current == nil || g.current.snapshot != snapshot {
		next, err := readConfig(snapshot, &g.Options, g.current)
		if err != nil {
			return nil, err
		}
		g.current = next
	}
	return g.current, nil
}

func (g *Gateway) routes() http.Handler {
	metrics := newMetrics()
	mux := http.NewServeMux()
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		endpoint, isKnown := dialect.Match(r)
		route := "/"
		if isKnown && endpoint.Path != "" {
			route = methodLabel(r.Method) + " " + endpoint.Pattern()
		}
		metrics.measure(route, g.admit(endpoint, (*call).forward)).ServeHTTP(w, r)
	})
	ownAPI := dialect.Endpoint{Dialect: dialect.Own}
	for pattern, serve := range policyRoutes {
		mux.Handle(pattern, metrics.measure(pattern, g.admit(ownAPI, func(c *call) error { return c.manage(serve) })))
	}
	mux.Handle("GET /metrics", metrics.handler())
	mux.HandleFunc("GET /healthz", g.health)
	mux.HandleFunc("GET /health", g.health)
	return mux
}

// health does not say what is wrong, since anyone may ask.
func (g *Gateway) health(w http.ResponseWriter, r *http.Request) {
	err := g.check(r.Context())
	if errors.Is(err, httpserve.ErrBusy) {
		writeFailure(w, dialect.Own, busy(w))
		return
	}
	if err != nil {
		writeFailure(w, dialect.Own, dialect.Failure{
			Status:    http.StatusServiceUnavailable,
			Type:      dialect.TypeUnavailable,
			Message:   "redaction is unavailable: run 'redactkit doctor' on the gateway's host",
			Retryable: true,
		})
		return
	}
	writeJSON(w, http.StatusOK, []byte(`{"status":"ok"}`))
}

func (g *Gateway) check(ctx context.Context) error {
	const timeout = 3 * time.Second // a load balancer does not wait long
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	c, err := g.config(ctx)
	if err != nil {
		return err
	}
	if g.load.IsFull(c.limits) {
		return httpserve.ErrBusy
	}
	return g.runtime.Health(ctx)
}
