package dialect

import (
	"net/http"
	"strings"

	"github.com/redactkit/redactkit/internal/shape"
)

// A Route is one endpoint of a dialect.
type Route struct {
	// Path follows the dialect's BasePath. A segment may have one {variable},
	// alone or beside other text, as in "/models/{model}:generateContent".
	Path string
	// Request is the layout of the body that is posted. It is nil for a route that takes no body.
	Request *shape.Layout
	// Conversation is nil for a route whose requests do not repeat a history.
	Conversation *Conversation
	// Reply is nil for a route whose reply has no text to restore.
	Reply *Reply

	// IsCatalog is set for a route that tells only what the provider offers, such as its list of models.
	IsCatalog bool
	// Stores is set if the provider may keep the reply under its id. The routes that
	// then reach it have the variable {id} in their paths.
	Stores bool

	// isOnlyIfClaimed is set for a path that is another dialect's, unless this one claims the request.
	isOnlyIfClaimed bool
	// mendNames respells the masked names that the provider would refuse for their characters.
	mendNames func(body []byte) []byte
}

// An Endpoint is where one request goes. Its Route is zero for a path that no dialect has.
type Endpoint struct {
	*Dialect
	Route
	// Suffix is the end of the request's path that the route matched, as it was escaped.
	Suffix string
}

// Pattern returns the route's whole path at the provider's own host.
func (e Endpoint) Pattern() string { return e.BasePath + e.Path }

// StoredID returns the text that stands for {id} in the path, or "".
func (e Endpoint) StoredID() string {
	before, _, ok := strings.Cut(e.Path, "{id}")
	if !ok {
		return ""
	}
	return strings.Split(e.Suffix, "/")[strings.Count(before, "/")]
}

// Match finds the route that a provider's own host serves at a request's path. It
// forgives a trailing slash, and a BasePath that is left out.
func Match(r *http.Request) (Endpoint, bool) {
	return find(r, func(d *Dialect, base string) bool { return base == d.BasePath || base == "" })
}

// MatchUnderAnyBase is like [Match], but goes by the end of the path, since a base URL can be anything.
func MatchUnderAnyBase(r *http.Request) (Endpoint, bool) {
	return find(r, func(*Dialect, string) bool { return true })
}

// find takes the path as it is escaped, so that a variable can hold an escaped slash.
func find(r *http.Request, acceptsBase func(d *Dialect, base string) bool) (Endpoint, bool) {
	path := strings.TrimSuffix(r.URL.EscapedPath(), "/")
	best := Endpoint{Dialect: claiming(r.Header)}
	bestScore := 0
	for _, d := range All {
		for _, route := range d.Routes {
			if route.Request != nil && r.Method != http.MethodPost || route.isOnlyIfClaimed && !d.claims(r.Header) {
				continue
			}
			base, ok := cutPattern(path, route.Path)
			if !ok || !acceptsBase(d, base) || route.Path == "" && base != "" {
				continue
			}
			if score := d.score(route, r.Header); score > bestScore {
				best = Endpoint{Dialect: d, Route: route, Suffix: path[len(base):]}
				bestScore = score
			}
		}
	}
	return best, bestScore > 0
}

// score ranks the routes that match one path. One that takes a body comes first, so that
// /responses/compact is not the stored response "compact"; then one whose dialect claims
// the request; then the one that spells out more of the path.
func (d *Dialect) score(route Route, header http.Header) int {
	score := 2*strings.Count(route.Path, "/") - strings.Count(route.Path, "{") + 1
	if d.claims(header) {
		score += 100
	}
	if route.Request != nil {
		score += 1000
	}
	return score
}

// cutPattern matches a pattern against the last segments of a path, and returns what comes before them.
func cutPattern(path, pattern string) (before string, ok bool) {
	for pattern != "" {
		patternSlash := strings.LastIndexByte(pattern, '/')
		pathSlash := strings.LastIndexByte(path, '/')
		if pathSlash < 0 || !matchesSegment(pattern[patternSlash+1:], path[pathSlash+1:]) {
			return "", false
		}
		pattern = pattern[:patternSlash]
		path = path[:pathSlash]
	}
	return path, true
}

func matchesSegment(pattern, segment string) bool {
	segment = strings.ReplaceAll(segment, "%3A", ":")
	prefix, rest, hasVariable := strings.Cut(pattern, "{")
	if !hasVariable {
		return segment == pattern
	}
	_, suffix, _ := strings.Cut(rest, "}")
	return len(segment) > len(prefix)+len(suffix) &&
		strings.HasPrefix(segment, prefix) && strings.HasSuffix(segment, suffix)
}

// under returns copies of routes for each of some prefixes of their paths.
func under(routes []Route, prefixes ...string) []Route {
	var all []Route
	for _, prefix := range prefixes {
		for _, route := range routes {
			route.Path = prefix + route.Path
			all = append(all, route)
		}
	}
	return all
}

// catalog returns routes that take no body, and list what the provider offers.
func catalog(paths ...string) []Route {
	var routes []Route
	for _, path := range paths {
		routes = append(routes, Route{Path: path, IsCatalog: true})
	}
	return routes
}
