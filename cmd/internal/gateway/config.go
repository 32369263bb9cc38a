package gateway

import (
	"cmp"
	"crypto/sha256"
	"maps"
	"net/url"
	"slices"
	"strings"

	"golang.org/x/time/rate"

	"github.com/redactkit/redactkit/cmd/internal/gateway/policy"
	"github.com/redactkit/redactkit/cmd/internal/secret"
	"github.com/redactkit/redactkit/internal/tomlfile"
	"github.com/redactkit/redactkit/redact"
	"github.com/redactkit/redactkit/redact/llmhttp"
)

// table is [gateway] as it is written.
type table struct {
	DefaultPolicy     *string `toml:"default_policy"`
	MaxBodyBytes      int     `toml:"max_body_bytes"`
	RequestsPerMinute int     `toml:"requests_per_minute"`
	Upstreams         map[string]struct {
		URL    string `toml:"url"`
		APIKey string `toml:"api_key"`
	} `toml:"upstreams"`
	Keys []struct {
		Tenant string `toml:"tenant"`
		Role   string `toml:"role"`
		Key    string `toml:"key"`
	} `toml:"keys"`
}

type config struct {
	defaultPolicy string
	maxBody       int64
	upstreams     map[string]upstream
	// callers are found by their key's hash, so a lookup's time says nothing of a key.
	callers   map[[sha256.Size]byte]caller
	anonymous caller
	model     *policy.Model
}

type upstream struct {
	url *url.URL
	key string
}

type caller struct {
	tenant  string
	isAdmin bool
	limiter *rate.Limiter
}

var root = tomlfile.Key{"gateway"}

func parseConfig(name string, data []byte, owner string) (*config, error) {
	var mistakes tomlfile.Mistakes
	var t table
	file := tomlfile.Parse(name, data, &mistakes)
	if value, ok := file.Root["gateway"]; ok {
		file.Decode(root, value, &t, &mistakes)
	}
	wrong := func(is bool, key tomlfile.Key, format string, args ...any) {
		if is {
			mistakes.Add(file, key, format, args...)
		}
	}
	resolve := func(key tomlfile.Key, reference string) string {
		value, err := secret.Resolve(reference)
		wrong(err != nil, key, "%v", err)
		return value
	}
	c := &config{defaultPolicy: policy.Reversible, maxBody: int64(cmp.Or(t.MaxBodyBytes, 32<<20)), callers: map[[sha256.Size]byte]caller{}}
	if t.DefaultPolicy != nil {
		c.defaultPolicy = *t.DefaultPolicy
	}
	wrong(c.maxBody < 0 || c.maxBody > llmhttp.MaxBodyBytes, root.With("max_body_bytes"), "must be from 1 to %d", llmhttp.MaxBodyBytes)
	wrong(t.RequestsPerMinute < 0, root.With("requests_per_minute"), "cannot be negative")

	c.upstreams = map[string]upstream{
		"openai": {url: &url.URL{Scheme: "https", Host: "api.openai.com"}}, "anthropic": {url: &url.URL{Scheme: "https", Host: "api.anthropic.com"}},
	}
	if len(t.Upstreams) > 0 { // an operator who names one provider has not chosen the other
		clear(c.upstreams)
	}
	for _, name := range slices.Sorted(maps.Keys(t.Upstreams)) {
		key, u := root.With("upstreams", name), upstream{}
		wrong(name != "openai" && name != "anthropic" && name != "agui", key, "must be openai, anthropic or agui")
		u.url, _ = url.Parse(t.Upstreams[name].URL)
		wrong(u.url == nil || u.url.Scheme != "http" && u.url.Scheme != "https" || u.url.Host == "" || u.url.User != nil,
			key.With("url"), "must be an http or https URL, with no password in it")
		if reference := t.Upstreams[name].APIKey; reference != "" {
			u.key = resolve(key.With("api_key"), reference)
		}
		c.upstreams[name] = u
	}

	perMinute := cmp.Or(t.RequestsPerMinute, 6000)
	limiters := map[string]*rate.Limiter{}
	newCaller := func(tenant string, isAdmin bool) caller {
		limiters[tenant] = cmp.Or(limiters[tenant], rate.NewLimiter(rate.Limit(perMinute)/60, perMinute))
		return caller{tenant, isAdmin, limiters[tenant]}
	}
	c.anonymous = newCaller(owner, false)
	for i, k := range t.Keys {
		key := root.With("keys")
		wrong(strings.TrimSpace(k.Tenant) == "" || k.Role != "all" && k.Role != "app", key, `entry %d needs a tenant, and a role of "all" or "app"`, i+1)
		hash := sha256.Sum256([]byte(resolve(key, k.Key)))
		wrong(c.callers[hash].tenant != "", key, "entry %d has the key of another", i+1)
		c.callers[hash] = newCaller(k.Tenant, k.Role == "all")
	}
	if cfg, _ := redact.ParseConfig(name, data); cfg.Models["local"].URL != "" { // its mistakes stop the manager
		c.model = policy.NewModel(cfg.Models["local"])
	}
	return c, mistakes.Err()
}
