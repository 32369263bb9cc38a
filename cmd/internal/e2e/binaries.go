package e2e

import (
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"testing"

	"github.com/redactkit/redactkit/cmd/internal/cli"
)

// ProxyPath and RedactkitPath are the binaries that [Main] built.
var ProxyPath, RedactkitPath string

// Main builds the binaries, runs a package's tests and removes the binaries again. Call it from TestMain.
func Main(m *testing.M) {
	// go test knows nothing of the build below. Linking the command into the test binary
	// makes it drop its cached results when the product changes.
	runtime.KeepAlive(cli.Redactkit)

	if dir := os.Getenv("REDACTKIT_TEST_BINARIES"); dir != "" { // such as those of another release
		runWithBinaries(m, dir)
		return
	}
	dir := must(os.MkdirTemp("", "redactkit-e2e"))
	defer func() { _ = os.RemoveAll(dir) }()

	const commands = "github.com/redactkit/redactkit/cmd/"
	build := exec.Command("go", "build", "-o", dir, commands+"mcp-proxy", commands+"redactkit")
	build.Stderr = os.Stderr
	must(0, build.Run())
	runWithBinaries(m, dir)
}

func runWithBinaries(m *testing.M, dir string) {
	ProxyPath = filepath.Join(dir, "mcp-proxy")
	RedactkitPath = filepath.Join(dir, "redactkit")
	m.Run()
}
