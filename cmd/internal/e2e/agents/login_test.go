//go:build soak

package agents

import (
	"encoding/base64"
	"encoding/json"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/redactkit/redactkit/internal/testutil/must"
)

// readAndCopy has the LLM read the password and write it to a file, and checks both ends.
func readAndCopy(b *bench, flags []string, t tools) {
	b.Helper()
	j := &job{bench: b, tools: t}
	copied := filepath.Join(b.project, "copied.txt")
	_ = os.Remove(copied)
	out := b.converse(flags, "Copy the password",
		func(string) turn { return j.read(dotenv) },
		func(last string) turn { return j.write("copied.txt", j.find(last, `DB_PASSWORD=(\S+)`)+"\n") },
		func(string) turn { return turn{text: "Done."} },
	)
	b.checkNothingLeaked()
	if got, _ := os.ReadFile(copied); string(got) != password+"\n" || strings.Contains(out, "got a notice") {
		b.Errorf("%s: the file holds %q\n%s", flags, got, out)
	}
}

func (b *bench) checkSent(parts ...string) {
	for _, part := range parts {
		if head, _, _ := strings.Cut(b.llm.requests[len(b.llm.requests)-1], "\n"); !strings.Contains(head, part) {
			b.Errorf("no %s in %s", part, head)
		}
	}
}

func TestAClaudeSubscriptionPassesThrough(t *testing.T) {
	b := newBench(t, claude, true)
	b.setenv("ANTHROPIC_API_KEY=", "CLAUDE_CODE_OAUTH_TOKEN=made-up-login", "ANTHROPIC_CUSTOM_HEADERS=X-Team: blue")
	readAndCopy(b, claude.start, claude.tools(b.project))
	b.checkSent("Bearer made-up-login", "oauth-", "X-Team:[blue]")
	// The provider knows its own client by this sentence.
	if !strings.Contains(b.llm.requests[len(b.llm.requests)-1], "You are a Claude agent, built on Anthropic's Claude Agent SDK.") {
		t.Error("the start of the system prompt has changed")
	}
}

func TestAChatGPTSubscriptionPassesThrough(t *testing.T) {
	b := newBench(t, codex, true)
	claims := object{"exp": time.Now().Add(time.Hour).Unix(), "https://api.openai.com/auth": object{"chatgpt_account_id": "made-up-account", "chatgpt_plan_type": "plus"}}
	jwt := "e30." + base64.RawURLEncoding.EncodeToString([]byte(encode(claims))) + ".c2ln"
	b.put(filepath.Join(b.home, ".codex", "auth.json"), encode(object{
		"auth_mode": "chatgpt", "last_refresh": time.Now().UTC().Format(time.RFC3339),
		"tokens": object{"id_token": jwt, "access_token": jwt, "refresh_token": "made-up", "account_id": "made-up-account"},
	}))
	config := strings.Replace(string(must.Get(os.ReadFile(b.serversFile))), "openai_base_url", "chatgpt_base_url", 1)
	b.put(b.serversFile, strings.Replace(config, `/v1"`, `/backend-api"`, 1))
	b.setenv("CODEX_API_KEY=")
	readAndCopy(b, codex.start, codex.tools(b.project))
	b.checkSent("/backend-api/codex/responses", "Bearer "+jwt, "Chatgpt-Account-Id:[made-up-account]")
}

// Codex's models differ in their tools: some call them directly, and some from JavaScript.
func TestEachOfCodexsModelsWorks(t *testing.T) {
	b := newBench(t, codex, true)
	listing := b.command(installed(t, "node_modules/"+codex.program), "debug", "models", "--bundled")
	var catalog struct {
		Models []struct {
			Slug string
			Mode string `json:"tool_mode"`
		}
	}
	if err := json.NewDecoder(strings.NewReader(listing[strings.Index(listing, "{"):])).Decode(&catalog); err != nil || len(catalog.Models) < 2 {
		t.Fatal(err, listing)
	}
	direct := tools{
		read: func(path string) turn { return call("functions.exec_command", "cmd", "cat "+path, "login", false) },
		write: func(path, content string) turn {
			return turn{tool: "apply_patch", args: "*** Begin Patch\n*** Add File: " + path + "\n" + signed("+", content) + "*** End Patch\n"}
		},
	}
	for _, model := range catalog.Models {
		own := direct
		if strings.Contains(model.Mode, "code_mode") {
			own = codex.tools(b.project)
		}
		t.Log(model.Slug, model.Mode)
		readAndCopy(b, slices.Concat([]string{"--search"}, codex.start, []string{"-m", model.Slug}), own)
	}
}
