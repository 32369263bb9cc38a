//go:build soak

package release

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/redactkit/redactkit/internal/testutil/must"
)

// TestInstall runs the README's own lines against a git repository on disk.
func TestInstall(t *testing.T) {
	repo, project, bin, root := t.TempDir(), t.TempDir(), t.TempDir(), must.Get(filepath.Abs("../../.."))
	env := append(os.Environ(), "GOPRIVATE="+module, "GOFLAGS=-mod=mod", "GOBIN="+bin, "PATH="+bin+":"+os.Getenv("PATH"), "REDACTKIT_HOME="+t.TempDir(),
		"GIT_ALLOW_PROTOCOL=file", "GIT_CONFIG_COUNT=1", "GIT_CONFIG_KEY_0=url.file://"+repo+".insteadOf", "GIT_CONFIG_VALUE_0=https://"+module)
	run := func(dir, script string) string {
		t.Helper()
		cmd := exec.Command("bash", "-euo", "pipefail", "-c", script)
		cmd.Dir, cmd.Env = dir, env
		out, err := cmd.CombinedOutput()
		if err != nil {
			t.Fatalf("%s: %v\n%s", script, err, out)
		}
		return string(out)
	}
	run(repo, "git init -q -b main && git --work-tree='"+root+"' add -A && git -c user.name=test -c user.email=test@example.org commit -qm test")
	t.Cleanup(func() { // or the next run would find this commit as the latest
		cache := strings.TrimSpace(run(project, "go env GOMODCACHE"))
		for _, path := range []string{module + "@*", "cache/download/" + module} {
			run(cache, "chmod -R u+w "+path+" && rm -r "+path)
		}
		run(cache, "for info in $(grep -l '"+module+"' cache/vcs/*.info); do rm -rf ${info%.info} $info; done")
	})
	readme := string(must.Get(os.ReadFile(filepath.Join(root, "README.md"))))
	line := func(start string) string {
		return regexp.MustCompile(`(?m)^` + start + ` ` + regexp.QuoteMeta(module) + `.*$`).FindString(readme)
	}
	for script, want := range map[string]string{
		"go mod init example.test/app\ncp '" + root + "/examples/quickstart/main.go' .\n" + line("go get") + "\nCGO_ENABLED=0 go run .": "I wrote to 林雅婷",
		line("go install") + `
			echo kai@example.org | redactkit redact | grep REDACT | redactkit restore
			echo '{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"a"}}' |
				mcp-proxy --server s -- sh -c 'read x; echo "{\"jsonrpc\":\"2.0\",\"id\":1,\"result\":{\"to\":\"mei@example.org\"}}"; cat' | grep REDACT | redactkit restore`: `"to":"mei@example.org"`,
	} {
		if out := run(t.TempDir(), script); !strings.Contains(out, want) {
			t.Errorf("%s\n%s", script, out)
		}
	}
}
