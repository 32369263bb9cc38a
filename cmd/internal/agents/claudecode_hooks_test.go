package agents

import (
	"encoding/json"
	"strings"
	"testing"

	"github.com/redactkit/redactkit/cmd/internal/hooks/shell"
	"github.com/redactkit/redactkit/internal/testutil/must"
)

const theirSettings = `{
	"n": 7300000000000000123,
	"hooks": {
		"PreToolUse": [{"matcher": "Bash", "hooks": [
			{"type": "command", "command": "lint <in"},
			{"type": "command", "command": "/old/redactkit hook agent-file-guard --agent mei"}
		]}],
		"Stop": []
	}
}`

func TestInstallMerges(t *testing.T) {
	for _, old := range []string{"", "{}", `{"hooks":{}}`, "// mine\n{\"a\": 1,}", theirSettings, "\ufeff" + strings.ReplaceAll(theirSettings, "\n", "\r\n")} {
		once := string(must.Get(installClaudeHooks([]byte(old), "/opt/redactkit", nil)))
		if twice := string(must.Get(installClaudeHooks([]byte(once), "/opt/redactkit", nil))); twice != once || strings.Count(once, "-file-guard") != 2 {
			t.Errorf("%q became\n%s\nand then\n%s", old, once, twice)
		}
		for _, kept := range []string{"// mine", "\t\"n\": 7300000000000000123,", "lint <in", "agent-file-guard --agent mei", `"Stop"`, "\r\n"} {
			if strings.Contains(old, kept) != strings.Contains(once, kept) {
				t.Errorf("%q: wrong about %q in\n%s", old, kept, once)
			}
		}
	}
	for _, old := range []string{"{", "[]", `{"hooks":[]}`, `{"hooks":{"PreToolUse":{}}}`, `{"a":1,"a":2}`} {
		if _, err := installClaudeHooks([]byte(old), "redactkit", nil); err == nil {
			t.Errorf("took %s", old)
		}
	}
}

func TestInstalledFlagsStayText(t *testing.T) {
	const program, home = "/my apps/redactkit", "/it's $(here); 家"
	var settings struct {
		Hooks struct{ PreToolUse []hookGroup }
	}
	must.Do(json.Unmarshal(must.Get(installClaudeHooks([]byte(theirSettings), program, []string{"--home", home})), &settings))
	commands := must.Get(shell.Bash(settings.Hooks.PreToolUse[1].Hooks[1].Command, "/", func(string) string { return "" }))
	if len(commands) != 1 || commands[0].Path != program || strings.Join(commands[0].Args, "|") != "hook|agent-file-guard|--home|"+home {
		t.Errorf("got %+v", commands)
	}
}

func FuzzInstall(f *testing.F) {
	f.Add(theirSettings)
	f.Fuzz(func(t *testing.T, old string) {
		if once, err := installClaudeHooks([]byte(old), "redactkit", nil); err == nil {
			if twice, err := installClaudeHooks(once, "redactkit", nil); string(twice) != string(once) {
				t.Fatalf("%s became %s, %v", once, twice, err)
			}
		}
	})
}
