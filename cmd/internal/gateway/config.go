package gateway

import (
	"cmp"
	"crypto/sha256"
	"math"
	"strings"
	"time"

	"golang.org/x/time/rate"

	"github.com/redactkit/redactkit/cmd/internal/gateway/policy"
	"github.com/redactkit/redactkit/internal/home"
	"github.com/redactkit/redactkit/internal/httpserve"
	"github.com/redactkit/redactkit/internal/llmproxy"
	"github.com/redactkit/redactkit/internal/tomlfile"
)

const (
	defaultMaxBodyBytes      = 32 << 20
	defaultRequestsPerMinute = 6000
	// The providers' own clients wait as long for a reply.
	defaultUpstreamTimeoutSeconds = 600
)

// table is [gateway] as it is written.
type table struct {
	DefaultPolicy          *string                  `toml:"default_policy"`
	MaxBodyBytes           int                      `toml:"max_body_bytes"`
	RequestsPerMinute      int                      `toml:"requests_per_minute"`
	MaxRequests            int                      `toml:"max_requests"`
	MaxBytesInFlight       int                      `toml:"max_bytes_in_flight"`
	UpstreamTimeoutSeconds int                      `toml:"upstream_timeout_seconds"`
	Allow                  []string                 `toml:"allow"`
	Instructions           *bool                    `toml:"instructions"`
	Upstreams              map[string]upstreamTable `toml:"upstreams"`
	Keys                   []struct {
		Tenant string `toml:"tenant"`
		Role   string `toml:"role"`
		Key    string `toml:"key"`
	} `toml:"keys"`
}

// A config is [gateway] in one snapshot of the home, with its secrets resolved.
type config struct {
	snapshot        *home.Snapshot
	defaultPolicy   string
	maxBody         int64
	limits          httpserve.Limits
	upstreamTimeout time.Duration
	upstreams       map[string]*upstream
	// callers are found by their key's hash, so a lookup's time says nothing of a key.
	callers   map[[sha256.Size]byte]caller
	anonymous caller
	limiters  map[string]*rate.Limiter // by tenant
	localLLM  *policy.LLM              // nil if there is none
}

type caller struct {
	tenant  string
	isAdmin bool
	limiter *rate.Limiter
}

var root = tomlfile.Key{"gateway"}

// A configReader turns a table into a config, and gathers all of its mistakes.
type configReader struct {
	*config
	table    table
	options  *Options
	previous *config
	mistakes tomlfile.Mistakes
}

// readConfig keeps what the previous config, which may be nil, has counted and cached.
func readConfig(snapshot *home.Snapshot, options *Options, previous *config) (*config, error) {
	r := configReader{config: &config{snapshot: snapshot}, options: options, previous: cmp.Or(previous, &config{})}
	r.mistakes = snapshot.Decode("gateway", &r.table)

	r.defaultPolicy = policy.Reversible
	if r.table.DefaultPolicy != nil && !options.Private {
		r.defaultPolicy = *r.table.DefaultPolicy
	}
	r.maxBody = int64(cmp.Or(r.table.MaxBodyBytes, defaultMaxBodyBytes))
	if r.maxBody < 0 || r.maxBody > llmproxy.MaxBodyBytes {
		r.mistakef(root.With("max_body_bytes"), "must be from 1 to %d", llmproxy.MaxBodyBytes)
	}
	if r.table.RequestsPerMinute < 0 {
		r.mistakef(root.With("requests_per_minute"), "cannot be negative")
	}
	r.readLimits()
	r.readUpstreams()
	r.readCallers()
	r.readLocalLLM()
	return r.config, r.mistakes.Err()
}

func (r *configReader) readLimits() {
	bounded := func(key string, value, fallback, most int) int {
		if value < 0 || value > most {
			r.mistakef(root.With(key), "must be from 1 to %d", most)
		}
		return cmp.Or(value, fallback)
	}
	defaults := httpserve.DefaultLimits
	r.limits.Requests = bounded("max_requests", r.table.MaxRequests, defaults.Requests, httpserve.MaxConnections/2)
	r.limits.Bytes = int64(bounded("max_bytes_in_flight", r.table.MaxBytesInFlight, int(defaults.Bytes), math.MaxInt))
	seconds := bounded("upstream_timeout_seconds", r.table.UpstreamTimeoutSeconds, defaultUpstreamTimeoutSeconds, 86400)
	r.upstreamTimeout = time.Duration(seconds) * time.Second
}

func (r *configReader) mistakef(key tomlfile.Key, format string, args ...any) {
	r.mistakes.Add(r.snapshot.File(), key, format, args...)
}

func (r *configReader) secret(key tomlfile.Key, reference string) string {
	value, err := r.snapshot.Secret(reference)
	if err != nil {
		r.mistakef(key, "%v", err)
	}
	return value
}

func (r *configReader) readCallers() {
	r.callers = map[[sha256.Size]byte]caller{}
	r.limiters = map[string]*rate.Limiter{}
	r.anonymous = caller{tenant: r.options.Owner, limiter: r.limiterFor(r.options.Owner)}
	if r.options.Private {
		return
	}
	key := root.With("keys")
	for i, entry := range r.table.Keys {
		if strings.TrimSpace(entry.Tenant) == "" || entry.Role != "all" && entry.Role != "app" {
			r.mistakef(key, `entry %d needs a tenant, and a role of "all" or "app"`, i+1)
		}
		hash := sha256.Sum256([]byte(r.secret(key, entry.Key)))
		if _, isTaken := r.callers[hash]; isTaken {
			r.mistakef(key, "entry %d has the key of another", i+1)
		}
		r.callers[hash] = caller{tenant: entry.Tenant, isAdmin: entry.Role == "all", limiter: r.limiterFor(entry.Tenant)}
	}
}

func (r *configReader) limiterFor(tenant string) *rate.Limiter {
	perMinute := cmp.Or(r.table.RequestsPerMinute, defaultRequestsPerMinute)
	limiter := cmp.Or(r.limiters[tenant], r.previous.limiters[tenant])
	if limiter == nil || limiter.Burst() != perMinute {
		limiter = rate.NewLimiter(rate.Limit(perMinute)/60, perMinute)
	}
	r.limiters[tenant] = limiter
	return limiter
}

func (r *configReader) readLocalLLM() {
	redaction, _ := r.snapshot.Redaction() // its mistakes stop the manager
	endpoint := redaction.Models["local"]
	switch old := r.previous.localLLM; {
	case endpoint.URL == "":
	case old != nil && old.Endpoint == endpoint:
		r.localLLM = old
	default:
		r.localLLM = policy.NewLLM(endpoint)
	}
}
