//go:build soak

package agents

import (
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"testing"

	"github.com/redactkit/redactkit/cmd/internal/e2e"
	"github.com/redactkit/redactkit/internal/testutil/must"
	"github.com/redactkit/redactkit/internal/testutil/testenv"
)

var shellBlock = regexp.MustCompile("(?ms)^```sh\n(.*?)^```$")

// TestTheGuide runs the guide's commands. The binaries that are already built stand in for go install.
func TestTheGuide(t *testing.T) {
	b := newBench(t, claude, true)
	b.project = b.home
	project := filepath.Join(b.home, "shop")
	j := &job{bench: b, tools: claude.tools(project)}
	must.Do(os.CopyFS(filepath.Join(b.home, "go", "bin"), os.DirFS(filepath.Dir(e2e.RedactkitPath))))
	must.Do(os.Symlink(installed(t, "node_modules/"+claude.program), filepath.Join(b.home, "go", "bin", "claude")))

	script := `go() { [ "$1" = install ] || echo ~/go; }` + "\n"
	guide := must.Get(os.ReadFile(filepath.Join(testenv.Root(t), "docs", "guides", "coding-agent.md")))
	for _, block := range shellBlock.FindAllStringSubmatch(string(guide), -1) {
		script += block[1]
	}
	b.llm.script(
		func(string) turn { return j.read(".env") },
		func(last string) turn { return turn{text: "They are " + j.find(last, `DB_PASSWORD=(....)`) + "."} },
		func(string) turn { return j.read(".env") },
		func(last string) turn {
			return j.write("staging.env", j.find(lineNumber.ReplaceAllString(last, ""), `(?s)PORT.*SUPPORT=\S+\n`))
		},
	)
	out := b.command("bash", "-euo", "pipefail", "-c", script)
	for _, want := range []string{"They are MASK.", "redactkit: masked", "\nsame\n", "builtin.Write", "EMAIL"} {
		if !strings.Contains(out, want) {
			t.Errorf("no %q in\n%s", want, out)
		}
	}
	b.checkNothingLeaked()
}
