package agents

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

var options = Options{Proxy: "/opt/mcp-proxy", Flags: []string{"--owner", "alice"}}

// apply edits a text as if it were a file of that name.
func apply(t testing.TB, name, text string, edit func(string) (Result, error)) (Result, error) {
	t.Helper()
	path := filepath.Join(t.TempDir(), name)
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return edit(path)
}

func edited(t *testing.T, name, text string, edit func(string) (Result, error)) string {
	t.Helper()
	result, err := apply(t, name, text, edit)
	if err != nil || result.Problems != nil {
		t.Fatal(err, result.Problems)
	}
	return string(result.Text)
}

func wrapWith(opts Options) func(string) (Result, error) {
	return func(path string) (Result, error) { return Wrap(path, opts) }
}

func sample(t testing.TB, name string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join("testdata", name))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

var samples = []string{"claude-code.json", "vscode.json", "others.json", "opencode.json", "codex.toml"}

func TestUnwrapIsTheInverseOfWrap(t *testing.T) {
	for _, name := range samples {
		clean := sample(t, name)
		if got := edited(t, name, clean, wrapWith(options)); got != sample(t, "wrapped-"+name) {
			t.Errorf("%s wrapped is\n%s", name, got)
		}
		for _, text := range []string{clean, strings.TrimSpace(clean), bom + strings.ReplaceAll(clean, "\n", "\r\n")} {
			wrapped := edited(t, name, text, wrapWith(options))
			if again := edited(t, name, wrapped, wrapWith(options)); again != wrapped {
				t.Errorf("%s wrapped twice is\n%s", name, again)
			}
			for range 2 {
				if wrapped = edited(t, name, wrapped, Unwrap); wrapped != text {
					t.Errorf("%s unwrapped is\n%s", name, wrapped)
				}
			}
		}
	}
}

func TestCredentialsStayOutOfArgs(t *testing.T) {
	for _, name := range samples {
		doc, _ := parse(name, []byte(edited(t, name, sample(t, name), wrapWith(options))))
		for _, e := range doc.entries() {
			command, args, _ := e.launch()
			if text := strings.Join(args, " "); command != options.Proxy || strings.Contains(text, "hunter2") || strings.Contains(text, "${input") || strings.Contains(text, "Bearer") {
				t.Errorf("%s runs %s %s", e.name(), command, text)
			}
		}
	}
}

func TestWrappingAgainChangesOnlyTheFlagsGiven(t *testing.T) {
	for _, name := range []string{"claude-code.json", "codex.toml"} {
		text := edited(t, name, sample(t, "wrapped-"+name), wrapWith(Options{Flags: []string{"--session", "s"}, WriteBack: []string{"files"}}))
		doc, _ := parse(name, []byte(text))
		for _, e := range doc.entries() {
			command, args, _ := e.launch()
			if w, _ := parseProxyArgs(command, args); w.value("--owner") != "alice" || w.value("--session") != "s" || slices.Contains(args, writeBackFlag) != (e.name() == "files") {
				t.Errorf("%s has %q", e.name(), args)
			}
		}
		if back := edited(t, name, text, Unwrap); back != sample(t, name) {
			t.Errorf("unwrapped:\n%s", back)
		}
	}
}

func TestWhatCannotBeWrappedIsNamedAndLeft(t *testing.T) {
	const text = `{"mcpServers":{"a":{"type":"ws","url":"wss://x"},"b":{"url":"https://x","oauth":{"audiences":["a"]}},"c":{},"d":{"command":"x","args":[1]},"e":1,
"f":{"url":"unix:///run/a.sock"},"g":{"command":"npx -y server"},
"own":{"command":"/bin/redactkit","args":["mcp-server"]}}}`
	result, err := apply(t, "c.json", text, wrapWith(options))
	if err != nil || string(result.Text) != text || len(result.Problems) != 7 {
		t.Error(err, result.Problems)
	}
	for text, want := range map[string]string{`{"mcpServers":{"a":hunter2}}`: "line 1", `{}`: "no MCP servers"} {
		if _, err := apply(t, "c.json", text, wrapWith(options)); err == nil || !strings.Contains(err.Error(), want) || strings.Contains(err.Error(), "hunter2") {
			t.Error(err)
		}
	}
}

func TestCodexEntriesThatSignInAreLeft(t *testing.T) {
	for _, key := range []string{`auth = "chatgpt"`, `http_headers_helper = "get-token"`} {
		result, err := apply(t, "c.toml", "[mcp_servers.a]\nurl = \"https://a.example\"\n"+key+"\n", wrapWith(options))
		if err != nil || len(result.Problems) != 1 || result.Changed != nil {
			t.Errorf("%s: %v, %+v", key, err, result)
		}
	}
}

func TestRemoteEntriesKeepTheirMeaning(t *testing.T) {
	const text = `{"mcpServers": {"bare": {"url": "https://a.example/mcp", "oauth": {"enabled": false}},
		"keyed": {"url": "https://a.example/mcp", "headers": {"X-Key": "${KEY:-}"}}}}`
	result, err := apply(t, "c.json", text, wrapWith(options))
	if err != nil || result.Problems != nil || !slices.Equal(result.Anonymous, []string{"bare"}) {
		t.Errorf("%v, %+v", err, result)
	}
	if wrapped := string(result.Text); !strings.Contains(wrapped, `"--optional-header", "X-Key=`) || edited(t, "c.json", wrapped, Unwrap) != text {
		t.Error(wrapped)
	}
}

func TestTheConfigsVariablesAreNamedWhereAClientWithholdsThem(t *testing.T) {
	opts := Options{Proxy: options.Proxy, Variables: []string{"MASTER_KEY", "VAULT_URL"}}
	for name, text := range map[string]string{
		"c.toml":                sample(t, "codex.toml") + "\n[mcp_servers.more]\ncommand = \"x\"\nenv_vars = [\"OWN\"]\n",
		"gemini-extension.json": sample(t, "others.json"),
	} {
		wrapped := edited(t, name, text, wrapWith(opts))
		servers := strings.Count(wrapped, `"--server"`)
		if strings.Count(wrapped, "MASTER_KEY\"") < 2*servers || edited(t, name, wrapped, wrapWith(opts)) != wrapped {
			t.Errorf("%s wrapped is\n%s", name, wrapped)
		}
		if back := edited(t, name, wrapped, Unwrap); back != text {
			t.Errorf("%s unwrapped is\n%s", name, back)
		}
	}
}

func FuzzWrappingCanBeUndone(f *testing.F) {
	for _, name := range samples {
		f.Add(sample(f, name), name == "codex.toml")
	}
	f.Fuzz(func(t *testing.T, text string, isTOML bool) {
		name := map[bool]string{true: "c.toml", false: "c.json"}[isTOML]
		wrapped, err := apply(t, name, text, wrapWith(options))
		if err != nil || strings.Contains(text, "mcp-proxy") {
			return
		}
		if back, err := apply(t, name, string(wrapped.Text), Unwrap); err != nil || len(back.Changed) != len(wrapped.Changed) {
			t.Fatal(err, back.Problems)
		}
	})
}
