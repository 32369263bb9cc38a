package e2e

import (
	"strings"
	"testing"
)

// A client lets a call through on any exit but 2.
func TestHooksBlockWithExitTwo(t *testing.T) {
	const list = `{"tool_name":"Bash","tool_input":{"command":"ls"}}`
	for _, c := range []struct {
		guard, config, input string
		want                 int
	}{
		{"data-file-guard", "", "\ufeff" + list + "\r\n", 0},
		{"agent-file-guard", "", list, 0},
		{"data-file-guard", "", "{", 2},
		{"agent-file-guard", "", "", 2},
		{"data-file-guard", "[redaction", list, 2},
		{"data-file-guard", "redaction.data_file_guard = 'of'", list, 2},
		{"data-file-guard", "redaction.enabled = false", strings.Replace(list, "ls", "cat a.csv", 1), 0},
		{"data-guard", "", list, 2},
	} {
		cmd := NewHome(t, c.config).Command(RedactkitPath, "hook", c.guard)
		cmd.Stdin = strings.NewReader(c.input)
		if out, _ := cmd.CombinedOutput(); cmd.ProcessState.ExitCode() != c.want || (len(out) == 0) != (c.want == 0) {
			t.Errorf("%+v: exit %d, %s", c, cmd.ProcessState.ExitCode(), out)
		}
	}
}
