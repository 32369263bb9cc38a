// Package dialect describes each provider's API: its routes and headers, which
// parts of a request are data, and where a reply has text to restore. Package
// llmhttp and the gateway know providers only through [All].
//
// To add a provider, write a file that declares its [Dialect], and list that in All.
package dialect

import (
	"net/http"
	"slices"
	"strings"
)

// All lists the dialects. The first also serves the requests that no other one claims.
var All = []*Dialect{
	openAI,
	anthropic,
	azure,
	gemini,
	vertex,
	codeAssist,
	bedrock,
	ollama,
	cohere,
	agUI,
}

// A Dialect is one provider's API, which other servers may also speak.
type Dialect struct {
	// Name is the dialect's key under [gateway.upstreams].
	Name string
	// Fallbacks name the upstreams that serve this dialect when the config has none of its own.
	Fallbacks []string
	// DefaultURL is the provider's public host, if it has just one.
	DefaultURL string
	// BasePath is what the provider's own host has before each route's path, such as "/v1".
	BasePath string
	// BaseURLHasPath is set if the provider's SDK takes BasePath as part of its base URL.
	BaseURLHasPath bool
	Routes         []Route
	// Claims, if set, reports whether a request comes from one of this provider's clients. It
	// decides between dialects for a path that several have, such as /v1/models, or that none has.
	Claims func(http.Header) bool

	// Headers lists the request headers that the provider's clients need, in
	// canonical form. One * in a name stands for any text.
	Headers []string
	// TextHeaders lists, likewise, the needed headers whose values are free text, and are masked.
	TextHeaders []string
	// Credentials lists, likewise, the headers that choose the account that a request runs under.
	Credentials []string
	// KeyHeader is where an API key goes. In Authorization, it is a bearer token.
	KeyHeader string
	// AWSService is set if requests can be signed with AWS credentials, in place of a key.
	AWSService string

	// Instructions says whether an upstream's requests explain tokens to the LLM, unless its config says otherwise.
	Instructions bool
	// IgnoresBodyErrors is set if the provider's Go client drops an error that ends a refusal's
	// body. It must also never retry an error of its HTTP client.
	IgnoresBodyErrors bool
	// spellError spells one of our own errors so that the provider's SDKs can read it.
	spellError func(Failure, http.Header) []byte
}

// Named returns the dialect with a name, or nil.
func Named(name string) *Dialect {
	for _, d := range All {
		if d.Name == name {
			return d
		}
	}
	return nil
}

// claiming returns the dialect for a request whose path matches no route.
func claiming(header http.Header) *Dialect {
	for _, d := range All {
		if d.claims(header) {
			return d
		}
	}
	return All[0]
}

func (d *Dialect) claims(header http.Header) bool { return d.Claims != nil && d.Claims(header) }

// commonHeaders are needed whatever the provider.
var commonHeaders = []string{"Accept", "Content-Type", "User-Agent", "Idempotency-Key", "Traceparent"}

// IsNeededHeader reports whether any provider's client needs a request header.
// The answer does not depend on the route, because a compatible server may
// serve one provider's route and read another's headers.
func IsNeededHeader(name string) bool {
	if slices.Contains(commonHeaders, name) || IsCredentialHeader(name) || IsTextHeader(name) {
		return true
	}
	return slices.ContainsFunc(All, func(d *Dialect) bool { return matchesHeader(d.Headers, name) })
}

// IsTextHeader reports whether a request header holds free text at any provider.
func IsTextHeader(name string) bool {
	return slices.ContainsFunc(All, func(d *Dialect) bool { return matchesHeader(d.TextHeaders, name) })
}

// IsCredentialHeader reports whether a request header chooses an account at any provider.
func IsCredentialHeader(name string) bool {
	return slices.ContainsFunc(All, func(d *Dialect) bool { return matchesHeader(d.Credentials, name) })
}

// KeyParameter is the query parameter in which Google's APIs also take a key.
const KeyParameter = "key"

// IsSettingParameter reports whether a query parameter is one of a protocol's own, and holds no data.
func IsSettingParameter(name string) bool {
	return slices.Contains([]string{KeyParameter, "alt", "api-version", "beta", "stream", resumeParameter}, name)
}

func matchesHeader(patterns []string, name string) bool {
	return slices.ContainsFunc(patterns, func(pattern string) bool { return matchesWildcard(pattern, name) })
}

// matchesWildcard matches a name against a pattern that has at most one *.
func matchesWildcard(pattern, name string) bool {
	prefix, suffix, hasWildcard := strings.Cut(pattern, "*")
	if !hasWildcard {
		return name == pattern
	}
	rest, ok := strings.CutPrefix(name, prefix)
	return ok && strings.HasSuffix(rest, suffix)
}
