package gateway

import (
	"cmp"
	"maps"
	"net/http"
	"net/url"
	"slices"
	"strings"

	"github.com/redactkit/redactkit/internal/dialect"
	"github.com/redactkit/redactkit/internal/names"
	"github.com/redactkit/redactkit/internal/tomlfile"
)

// upstreamTable is [gateway.upstreams.NAME] as it is written.
type upstreamTable struct {
	URL          string   `toml:"url"`
	BaseURL      string   `toml:"base_url"`
	APIKey       string   `toml:"api_key"`
	APIKeyHeader string   `toml:"api_key_header"`
	PassHeaders  []string `toml:"pass_headers"`
	Allow        []string `toml:"allow"`
	Instructions *bool    `toml:"instructions"`

	Region          string `toml:"region"`
	AccessKeyID     string `toml:"access_key_id"`
	SecretAccessKey string `toml:"secret_access_key"`
	SessionToken    string `toml:"session_token"`
}

// An upstream is a provider that requests are sent to.
type upstream struct {
	dialect *dialect.Dialect
	url     *url.URL
	// isBaseURL is set if url is what the provider's own SDK would be given.
	isBaseURL bool

	key, keyHeader string
	aws            awsAccount

	passHeaders  []string
	allow        []string
	instructions bool
}

func (r *configReader) readUpstreams() {
	tables := maps.Clone(r.table.Upstreams)
	if tables == nil {
		tables = map[string]upstreamTable{}
	}
	for name, baseURL := range r.options.Upstreams {
		if t := tables[name]; t.URL == "" && t.BaseURL == "" {
			t.BaseURL = baseURL
			tables[name] = t
		}
	}
	// An operator who names one provider has not chosen the others.
	if len(r.table.Upstreams) == 0 {
		for _, d := range dialect.All {
			if _, isNamed := tables[d.Name]; !isNamed && d.DefaultURL != "" {
				tables[d.Name] = upstreamTable{}
			}
		}
	}
	r.checkAllow(root, r.table.Allow)
	r.upstreams = map[string]*upstream{}
	for _, name := range slices.Sorted(maps.Keys(tables)) {
		key := root.With("upstreams", name)
		if d := dialect.Named(name); d != nil {
			r.upstreams[name] = r.readUpstream(key, d, tables[name])
		} else {
			r.mistakef(key, "must be one of %s", dialectNames())
		}
	}
}

func dialectNames() string {
	var all []string
	for _, d := range dialect.All {
		all = append(all, d.Name)
	}
	return strings.Join(all, ", ")
}

func (r *configReader) readUpstream(key tomlfile.Key, d *dialect.Dialect, t upstreamTable) *upstream {
	u := &upstream{
		dialect:      d,
		isBaseURL:    t.BaseURL != "",
		keyHeader:    http.CanonicalHeaderKey(t.APIKeyHeader),
		allow:        slices.Concat(r.table.Allow, t.Allow),
		instructions: *cmp.Or(t.Instructions, r.table.Instructions, &d.Instructions),
	}
	r.checkAllow(key, t.Allow)
	for _, name := range slices.Concat(t.PassHeaders, r.options.PassHeaders) {
		u.passHeaders = append(u.passHeaders, http.CanonicalHeaderKey(name))
	}
	if t.APIKey != "" {
		u.key = r.secret(key.With("api_key"), t.APIKey)
	}
	u.aws = r.readAWSAccount(key, d, t)

	urlKey := key.With("url")
	if u.isBaseURL {
		urlKey = key.With("base_url")
	}
	var err error
	u.url, err = url.Parse(cmp.Or(t.BaseURL, t.URL, d.DefaultURL, u.aws.defaultURL()))
	switch {
	case t.URL != "" && t.BaseURL != "":
		r.mistakef(urlKey, "cannot stand beside url; keep one of them")
	case err != nil || u.url.Scheme != "http" && u.url.Scheme != "https" || u.url.Host == "" || u.url.User != nil:
		r.mistakef(urlKey, "must be an http or https URL, with no password in it")
	}
	return u
}

func (r *configReader) checkAllow(table tomlfile.Key, kinds []string) {
	for _, kind := range kinds {
		if !names.ValidGlob(kind) || kind == "*" {
			r.mistakef(table.With("allow"), `must name kinds of block or tool, such as "image" or "web_search*"`)
		}
	}
}

// upstreamFor returns nil if the config has no upstream that serves a dialect.
func (c *config) upstreamFor(d *dialect.Dialect) *upstream {
	for _, name := range slices.Concat([]string{d.Name}, d.Fallbacks) {
		if u := c.upstreams[name]; u != nil {
			return u
		}
	}
	return nil
}

// address returns the URL of a request at the upstream.
func (u *upstream) address(requested *url.URL, endpoint dialect.Endpoint) *url.URL {
	path := requested.EscapedPath()
	if endpoint.Path != "" {
		path = endpoint.BasePath + endpoint.Suffix
	}
	base := strings.TrimRight(u.url.EscapedPath(), "/")
	if u.isBaseURL && endpoint.BaseURLHasPath && (base != "" || u.dialect == endpoint.Dialect) {
		path = strings.TrimPrefix(path, endpoint.BasePath)
	} else {
		path = withoutOverlap(base, path)
	}
	address := *u.url
	address.RawPath = base + path
	address.Path, _ = url.PathUnescape(address.RawPath) // both halves were escaped by package url
	address.RawQuery = requested.RawQuery
	if u.url.RawQuery != "" {
		query := requested.Query()
		maps.Copy(query, u.url.Query())
		address.RawQuery = query.Encode()
	}
	return &address
}

// withoutOverlap drops the first segments of a path if the base ends with them, so that /v1 is never doubled.
func withoutOverlap(base, path string) string {
	for end := strings.LastIndexByte(path, '/'); end > 0; end = strings.LastIndexByte(path[:end], '/') {
		if strings.HasSuffix(base, path[:end]) {
			return path[end:]
		}
	}
	return path
}

// prepare leaves a request only the headers that the provider needs, since any other could
// say who the user is. Under the operator's credential, the client cannot choose the account.
func (u *upstream) prepare(out *http.Request, endpoint dialect.Endpoint, isOperators bool) {
	for name := range out.Header {
		isPassed := slices.ContainsFunc(u.passHeaders, func(pattern string) bool { return names.Glob(pattern, name) })
		isNeeded := dialect.IsNeededHeader(name) && (!isOperators || !dialect.IsCredentialHeader(name))
		if !isNeeded && !isPassed || strings.HasPrefix(name, "X-Redaction-") {
			out.Header.Del(name)
		}
	}
	if u.key == "" {
		return
	}
	if query := out.URL.Query(); query.Has(dialect.KeyParameter) && !u.url.Query().Has(dialect.KeyParameter) {
		query.Del(dialect.KeyParameter)
		out.URL.RawQuery = query.Encode()
	}
	if header := u.headerForKey(endpoint); header == "Authorization" {
		out.Header.Set(header, "Bearer "+u.key)
	} else {
		out.Header.Set(header, u.key)
	}
}

func (u *upstream) headerForKey(endpoint dialect.Endpoint) string {
	azure := dialect.Named("azure")
	isAzure := u.dialect == azure ||
		strings.HasSuffix(u.url.Hostname(), ".azure.com") || strings.Contains(u.url.Path, "/openai/deployments")
	switch {
	case u.keyHeader != "":
		return u.keyHeader
	case isAzure && endpoint.KeyHeader == "Authorization":
		return azure.KeyHeader
	case strings.HasPrefix(u.key, "ya29."): // one of Google's OAuth tokens
		return "Authorization"
	}
	return endpoint.KeyHeader
}
