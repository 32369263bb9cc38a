// Package gateway is package llmhttp as a server, with tenants and their policies.
package gateway

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"sync"

	"github.com/prometheus/client_golang/prometheus"
	"github.com/prometheus/client_golang/prometheus/promhttp"

	"github.com/redactkit/redactkit/cmd/internal/gateway/policy"
	"github.com/redactkit/redactkit/cmd/internal/home"
)

// Options are what the command's flags say.
type Options struct {
	// Owner is the tenant while there are no keys. Session, if set, serves the requests that name none.
	Owner, Session string
	Scopes         []string
	Log            io.Writer
}

// A Gateway is an [http.Handler]. An edit of the config applies to the next request.
type Gateway struct {
	http.Handler
	Options
	home      home.Home
	runtime   *home.Runtime
	store     *policy.Store
	closer    io.Closer
	transport *http.Transport

	mu      sync.Mutex
	text    []byte
	current *config
}

// Open checks the config, and opens the policy store beside the runtime's vault.
func Open(ctx context.Context, h home.Home, runtime *home.Runtime, opts Options) (*Gateway, error) {
	g := &Gateway{Options: opts, home: h, runtime: runtime, transport: http.DefaultTransport.(*http.Transport).Clone()}
	g.transport.MaxIdleConnsPerHost = 64
	c, err := g.config()
	if err != nil {
		return nil, err
	}
	if c.defaultPolicy == "" {
		g.logf("gateway.default_policy is empty: a request that names no policy passes through unmasked")
	}
	db, isPostgres, err := h.OpenDatabase()
	if err != nil {
		return nil, err
	}
	if g.store, err = policy.Open(ctx, db, isPostgres); err != nil {
		return nil, errors.Join(err, db.Close())
	}
	g.closer, g.Handler = db, g.routes()
	return g, nil
}

// Close closes the policy store.
func (g *Gateway) Close() error {
	g.transport.CloseIdleConnections()
	return g.closer.Close()
}

// HasKeys reports whether callers must authenticate, so that it can listen beyond loopback.
func (g *Gateway) HasKeys() bool {
	c, err := g.config()
	return err == nil && len(c.callers) > 0
}

func (g *Gateway) logf(format string, args ...any) {
	_, _ = fmt.Fprintf(g.Log, "redactkit: "+format+"\n", args...)
}

func (g *Gateway) config() (*config, error) {
	data, err := g.home.ReadConfig()
	if err != nil {
		return nil, err
	}
	g.mu.Lock()
	defer g.mu.Unlock()
	if g.current == nil || !bytes.Equal(data, g.text) {
		c, err := parseConfig(g.home.ConfigPath(), data, g.Owner)
		if err != nil {
			return nil, err
		}
		g.current, g.text = c, data
	}
	return g.current, nil
}

func (g *Gateway) routes() http.Handler {
	requests := prometheus.NewCounterVec(prometheus.CounterOpts{
		Name: "redactkit_gateway_requests_total", Help: "Requests, by route and status.",
	}, []string{"route", "code"})
	seconds := prometheus.NewHistogramVec(prometheus.HistogramOpts{
		Name: "redactkit_gateway_first_byte_seconds", Help: "Time until the response's header: masking, and the provider's first answer.",
		Buckets: prometheus.ExponentialBuckets(0.001, 4, 9),
	}, []string{"route"})
	registry := prometheus.NewRegistry()
	registry.MustRegister(requests, seconds)

	mux := http.NewServeMux()
	// The label is the pattern, never the path, which is the client's text.
	handle := func(pattern string, serve func(*call) error) {
		labels := prometheus.Labels{"route": pattern}
		mux.Handle(pattern, promhttp.InstrumentHandlerCounter(requests.MustCurryWith(labels),
			promhttp.InstrumentHandlerTimeToWriteHeader(seconds.MustCurryWith(labels), g.admit(serve))))
	}
	for pattern, upstream := range map[string]string{
		"/v1/chat/completions": "openai", "/v1/responses": "openai", "/v1/embeddings": "openai",
		"/v1/responses/compact": "openai", "/v1/responses/input_tokens": "openai",
		"/v1/messages": "anthropic", "/v1/messages/count_tokens": "anthropic", "/agent/run": "agui",
	} {
		handle("POST "+pattern, func(c *call) error { return c.forward(upstream) })
	}
	handle("/", (*call).forwardOther)
	for pattern, serve := range policyRoutes {
		handle(pattern, func(c *call) error { return c.manage(serve) })
	}
	mux.Handle("GET /metrics", promhttp.HandlerFor(registry, promhttp.HandlerOpts{}))
	mux.HandleFunc("GET /healthz", g.health)
	mux.HandleFunc("GET /health", g.health)
	return mux
}

// health does not say what is wrong, since anyone may ask.
func (g *Gateway) health(w http.ResponseWriter, r *http.Request) {
	_, err := g.config()
	_, broken := g.runtime.Manager(r.Context())
	if _, unreachable := g.store.All(r.Context(), ""); errors.Join(err, broken, unreachable) != nil {
		fail(w, errors.New("run 'redactkit doctor' on the gateway's host"))
		return
	}
	writeJSON(w, http.StatusOK, []byte(`{"status":"ok"}`))
}
