package clients

import (
	"os"
	"path/filepath"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/redactkit/redactkit/cmd/internal/e2e"
)

// TestScripts runs the commands as a shell would. It is in this module because testscript requires
// golang.org/x/tools, whose version it would otherwise raise in users' builds.
func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: "../testdata/script",
		Setup: func(env *testscript.Env) error {
			env.Setenv("PATH", filepath.Dir(e2e.ProxyPath)+string(os.PathListSeparator)+env.Getenv("PATH"))
			env.Setenv("REDACTKIT_HOME", filepath.Join(env.WorkDir, "home"))
			return nil
		},
	})
}
