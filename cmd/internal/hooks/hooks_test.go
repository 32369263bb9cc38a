package hooks

import (
	"encoding/json"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/redactkit/redactkit/internal/testutil/must"
)

const (
	agentFile = "[agent]\r\nname = \"mei\"\r\nreports_to = \"lead\" # by the operator\r\nrole = \"clerk\"\r\n\r\n[capabilities]\r\ndb_sources = [\"crm\"]\r\n"
	mcpFile   = `{"mcpServers": {
  "crm": {"command": "/opt/mcp-proxy", "args": ["--server", "crm", "--", "crm"]},
  "own": {"command": "redactkit", "args": ["mcp-server", "--agent", "mei"]},
  "time": {"command": "clock"}
}}`
	someToken = "<REDACT:EMAIL:0123456789abcdef>"
)

// A world is a user's folder with a home in it. Commands are only ever given to the guards as JSON.
type world struct {
	t         testing.TB
	root, cwd string
}

func newWorld(t testing.TB) world {
	w := world{t: t, root: must.Get(filepath.EvalSymlinks(t.TempDir()))}
	w.cwd = filepath.Join(w.root, "home/agents/mei")
	for name, text := range map[string]string{
		"agent.toml": agentFile, ".mcp.json": mcpFile, "SOUL.md": "", ".claude/settings.json": "{}", "notes/a.tmp": "", "notes/fixture.md": someToken,
		"data/customers.csv": "name,note\r\nMei,paid\r\n", "data/売上 2024.XLSX": "", "data/readme.md": "", "src/main.go": "", "src/x.csv/y.go": "",
		"../ken/SOUL.md": "", "../ken/agent.toml": "", "../mei-2/a": "", "../../org.toml": "", "../../identity.key": "", "../../redaction/master.key": "",
		"../../config.toml": "[delegation]\npolicy = 'hierarchy'\n[host]\nx = 1\n", "../../../elsewhere/yui/memory.md": "",
	} {
		path := filepath.Join(w.cwd, name)
		must.Do(os.MkdirAll(filepath.Dir(path), 0o700))
		must.Do(os.WriteFile(path, []byte(text), 0o600))
	}
	for link, target := range map[string]string{
		"notes/link.txt": "../data/customers.csv", "notes/peer": "../../ken", "notes/me.txt": "../agent.toml", "notes/later": "../../../.org-seeded",
		"notes/loop": "loop", "../yui": "../../elsewhere/yui",
	} {
		if os.Symlink(target, filepath.Join(w.cwd, link)) != nil {
			t.Skip("no symbolic links here")
		}
	}
	must.Do(os.Link(filepath.Join(w.root, "home/org.toml"), filepath.Join(w.cwd, "notes/hard")))
	return w
}

func (w world) getenv(name string) string {
	return map[string]string{"HOME": w.root, "REDACTKIT_HOME": filepath.Join(w.root, "home")}[name]
}

func (w world) event(tool string, input any) *Event {
	data := must.Get(json.Marshal(map[string]any{"tool_name": tool, "tool_input": input, "cwd": w.cwd, "session_id": "s"}))
	return must.Get(ReadEvent(strings.NewReader(string(data)), w.getenv))
}

func (w world) guard(agent string) func(*Event) error {
	return AgentGuard{filepath.Join(w.root, "home"), filepath.Join(w.root, "home/config.toml"), agent}.Check
}

// expect takes "" for a call that passes, and otherwise a part of the reason.
func (w world) expect(guard func(*Event) error, tool string, input any, want string) {
	w.t.Helper()
	if err := guard(w.event(tool, input)); (err == nil) != (want == "") || err != nil && !strings.Contains(err.Error(), want) {
		w.t.Errorf("%s %v: got %v, want %q", tool, input, err, want)
	}
}

// commands takes one to a line, with \n for a line break inside it.
func (w world) commands(guard func(*Event) error, tool, want, lines string) {
	w.t.Helper()
	for line := range strings.Lines(strings.TrimSpace(lines)) {
		w.expect(guard, tool, object{"command": strings.ReplaceAll(strings.TrimSpace(line), ` \n `, "\n")}, want)
	}
}

type object = map[string]any

func TestInputThatCannotBeRead(t *testing.T) {
	for _, text := range []string{
		``, `[]`, `null`, `{}`, `{"tool_name":"Read"`, `{"tool_name":"Read"}`, `{"tool_name":"Read","tool_input":{}}`, `{"tool_name":"Grep","tool_input":null}`,
		`{"tool_name":"Bash","tool_input":{"command":["hunter2"]}}`, `{"tool_name":"Bash","tool_input":{"command":"ls","command":"hunter2"}}`,
		`{"tool_name":"Write","tool_input":{"file_path":"a\u0000b"}}`, `{"tool_name":"x"} {}`,
	} {
		if _, err := ReadEvent(strings.NewReader(text), os.Getenv); err == nil || strings.Contains(err.Error(), "hunter2") {
			t.Errorf("%s: %v", text, err)
		}
	}
	w := newWorld(t)
	for _, guard := range []func(*Event) error{dataOn, w.guard("mei")} {
		w.expect(guard, "mcp__files__read", object{"file_path": 1}, "")
		w.commands(guard, "Bash", "does not parse", "echo 'open\nif true; then\nbash -c 'echo (('")
		w.commands(guard, "PowerShell", "does not parse", "echo 'open\necho (a")
		w.commands(guard, "Bash", "split it", "echo "+strings.Repeat("a", 1<<20)+"\necho "+strings.Repeat("$(echo ", 200)+strings.Repeat(")", 200)+
			"\nfor a in {1..999}; do for b in {1..999}; do :; done; done\n"+`x='eval $x'; eval $x`)
	}
}

func FuzzEvent(f *testing.F) {
	f.Add(`{"tool_name":"Edit","tool_input":{"file_path":"agent.toml","old_string":"a","new_string":"b"}}`)
	f.Add(`{"tool_name":"Grep","tool_input":{"glob":"*.{a,b}","path":"missing","output_mode":"content"}}`)
	f.Fuzz(func(t *testing.T, text string) {
		if e, err := ReadEvent(strings.NewReader(text), os.Getenv); err == nil {
			_, _ = e.result(agentFile)
			if e.search().reaches("a.csv"); !json.Valid([]byte(text)) || GuardData(e, "off") != nil {
				t.Fatal("took what is not JSON")
			}
		}
		_, _ = frozenAgent(text)
		_, _ = clientFiles[".mcp.json"].frozen(text)
	})
}

// Whatever follows it, a first line that reads a table and a key is blocked by both guards.
func FuzzCommand(f *testing.F) {
	for _, lines := range []string{harmlessToData, readsData, harmlessToAgents, reachesOut} {
		for line := range strings.Lines(lines) {
			f.Add(strings.TrimSpace(line))
		}
	}
	w := newWorld(f)
	f.Fuzz(func(t *testing.T, rest string) {
		// Folders outside the test's own are left unread.
		if strings.ContainsAny(rest, `/\~`) || strings.Contains(rest, "..") || !utf8.ValidString(rest) {
			t.Skip()
		}
		for _, tool := range []string{"Bash", "PowerShell"} {
			e := w.event(tool, object{"command": "cat a.csv ../../identity.key\n" + rest})
			if dataOn(e) == nil || w.guard("mei")(e) == nil {
				t.Fatalf("%s passed", tool)
			}
			commands, _ := e.commands()
			for _, c := range commands {
				effectOf(c)
				searchOf(c)
				destination(c)
			}
		}
	})
}
