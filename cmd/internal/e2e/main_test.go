package e2e

import (
	"os"
	"regexp"
	"testing"

	"github.com/redactkit/redactkit/internal/testutil/testenv"
)

// TestMain builds the binaries. Started with "serve", the test binary is a server instead.
func TestMain(m *testing.M) {
	if len(os.Args) > 2 && os.Args[1] == "serve" {
		serve(os.Args[2], os.Args[3:])
		return
	}
	Main(m)
}

type object = map[string]any

var anyToken = regexp.MustCompile(`<REDACT:\w+:[0-9a-f]{16}>`)

func npmServer(t testing.TB, name string, args ...string) []string {
	t.Helper()
	path := testenv.Path(t, "testdata/node/node_modules/@modelcontextprotocol/"+name+"/dist/index.js", "npm ci --prefix cmd/internal/e2e/testdata/node")
	return append([]string{"node", path}, args...)
}

func ownServer(args ...string) []string {
	return append([]string{must(os.Executable()), "serve"}, args...)
}

func proxy(server string, rest ...string) []string {
	return append([]string{ProxyPath, "--server", server}, rest...)
}

func proxyFor(server string, command []string) []string {
	return proxy(server, append([]string{"--"}, command...)...)
}
