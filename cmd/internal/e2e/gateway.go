package e2e

import (
	"fmt"
	"testing"

	"github.com/redactkit/redactkit/internal/testutil/fakeprovider"
)

// A Gateway is a running "redactkit gateway" whose upstreams are all one fake provider.
type Gateway struct {
	*Home
	URL      string
	Stderr   *SyncBuffer
	Provider *fakeprovider.Server
	// Upstreams is the part of config.toml that names Provider. A test that replaces the config appends it again.
	Upstreams string
}

// NewGateway starts a gateway in a new home. The config may refer to the secrets ADMIN, APP, OTHER and UPSTREAM
// in the environment, whose values are "admin-key", "app-key" and so on.
func NewGateway(t testing.TB, config string, env ...string) *Gateway {
	g := &Gateway{Provider: fakeprovider.New(t)}
	g.Upstreams = Upstreams(g.Provider.URL)
	g.Home = NewHome(t, config+g.Upstreams, env...)
	g.Env = append(g.Env, "ADMIN=admin-key", "APP=app-key", "OTHER=other-key", "UPSTREAM=upstream-key")
	g.URL, g.Stderr = g.Listen(RedactkitPath, "gateway", "--listen", "127.0.0.1:0")
	g.Env = append(g.Env, "REDACTKIT_GATEWAY_URL="+g.URL, "REDACTKIT_API_KEY=admin-key")
	return g
}

// Upstreams returns the config that sends every provider's requests to url.
// OpenAI's table is the last, so that a test can append keys to it.
func Upstreams(url string) (config string) {
	for _, name := range []string{"anthropic", "agui", "openai"} {
		config += fmt.Sprintf("\n[gateway.upstreams.%s]\nurl = %q\n", name, url)
	}
	return config
}
