package agents

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// point runs Point in an empty account that has some files, and spells each gateway address as GATEWAY(upstream).
func point(t *testing.T, command string, env, files map[string]string) (*Launch, error) {
	t.Helper()
	home := t.TempDir()
	l := &Launch{Args: strings.Fields(command), Env: map[string]string{"HOME": home}, Dir: filepath.Join(home, "shop")}
	l.Shared = map[string]string{"REDACTKIT_SESSION": "s"}
	l.Serve = func(to Upstream) string {
		return fmt.Sprintf("GATEWAY(%s%s%s)", to.BaseURL, to.ChatGPTURL, strings.Join(to.Headers, ""))
	}
	for name, value := range env {
		l.Env[name] = value
	}
	for name, text := range files {
		path := filepath.Join(home, name)
		if os.MkdirAll(filepath.Dir(path), 0o700) != nil || os.WriteFile(path, []byte(text), 0o600) != nil {
			t.Fatal("cannot write", path)
		}
	}
	return l, l.Point()
}

type texts = map[string]string

func TestEachAgentIsPointedAtItsOwnUpstream(t *testing.T) {
	for _, c := range []struct {
		command    string
		env, files texts
		want       string
	}{
		{"claude", nil, nil, "ANTHROPIC_BASE_URL:GATEWAY()"},
		{"claude", texts{"no_proxy": "corp"}, nil, "NO_PROXY:corp,127.0.0.1"},
		{"claude", texts{"ANTHROPIC_BASE_URL": "https://corp"}, texts{".claude/settings.json": `{"env": {"ANTHROPIC_CUSTOM_HEADERS": "X-Team: a"}}`},
			"ANTHROPIC_BASE_URL:GATEWAY(https://corpX-Team)"},
		{"npx -y @openai/codex@latest exec hi", nil, nil, `latest -c openai_base_url="GATEWAY(https://chatgpt.com/backend-api/codex)/v1" exec hi`},
		{"codex exec -cmodel_provider=p -c model_providers.p={base_url='https://p/v2'} hi", nil, nil,
			`-c model_providers.p.base_url="GATEWAY(https://p/v2)/v1" hi`},
		{"codex -p work", nil, texts{".codex/work.config.toml": `openai_base_url = "https://corp"`}, `openai_base_url="GATEWAY(https://corp)/v1"`},
		{"codex", nil, texts{".codex/config.toml": "[mcp_servers.a]\ncommand = 'mcp-proxy'\nargs = ['--server', 'a', '--', 'a']"},
			`-c mcp_servers.a.env.REDACTKIT_SESSION="s"`},
		{"gemini", texts{"GOOGLE_CLOUD_LOCATION": "asia-east1"}, nil, "GOOGLE_VERTEX_BASE_URL:GATEWAY(https://asia-east1-aiplatform.googleapis.com)"},
		{"gemini", nil, texts{".gemini/.env": "CODE_ASSIST_ENDPOINT=https://corp"}, "CODE_ASSIST_ENDPOINT:GATEWAY(https://corp)"},
		{"opencode", texts{"URL": "https://corp/v1"}, texts{"shop/opencode.jsonc": `{"provider": {"own": {"options": {"baseURL": "{env:URL}"}}}}`},
			`"own":{"options":{"baseURL":"GATEWAY(https://corp/v1)/v1"}}`},
		{"opencode", nil, texts{".local/share/opencode/auth.json": `{"openai": {"type": "oauth"}}`},
			`"enabled_providers":["anthropic","google","opencode","openrouter"]`},
		{"python agent.py codex", texts{"OPENAI_BASE_URL": "https://corp/v1"}, nil, "OPENAI_BASE_URL:GATEWAY(https://corp/v1)/v1"},
	} {
		l, err := point(t, c.command, c.env, c.files)
		if got := fmt.Sprint(l.Args, l.Env); err != nil || !strings.Contains(got, c.want) {
			t.Errorf("%s: %v\n%s\nlacks %s", c.command, err, got, c.want)
		}
	}
}

func TestAnAgentThatWouldBypassTheGatewayIsNotStarted(t *testing.T) {
	for _, c := range []struct {
		command    string
		env, files texts
		names      string
	}{
		{"claude", texts{"CLAUDE_CODE_USE_BEDROCK": "1"}, nil, "CLAUDE_CODE_USE_BEDROCK"},
		{"claude", nil, texts{"shop/.claude/settings.local.json": `{"env": {"ANTHROPIC_BASE_URL": "https://corp"}}`}, "settings.local.json"},
		{"claude", nil, texts{".claude/settings.json": `{"env": `}, "does not parse"},
		{`claude --settings {"env":{"CLAUDE_CODE_USE_VERTEX":true}}`, nil, nil, "--settings"},
		{"codex --oss", nil, nil, "--oss"},
		{"codex cloud", nil, nil, "cloud"},
		{"codex", nil, texts{".codex/config.toml": `model_provider = "amazon-bedrock"`}, "amazon-bedrock"},
		{"gemini", nil, texts{"shop/.env": "GOOGLE_GEMINI_BASE_URL=https://corp"}, "GOOGLE_GEMINI_BASE_URL"},
		{"gemini -p hi", texts{"GEMINI_API_KEY": "made-up"}, nil, "selectedType"},
		{"opencode run -m github-copilot/gpt hi", nil, nil, "github-copilot"},
		{"opencode run --attach http://localhost:1", nil, nil, "--attach"},
	} {
		if _, err := point(t, c.command, c.env, c.files); err == nil || !strings.Contains(err.Error(), c.names) {
			t.Errorf("%s: %v", c.command, err)
		}
	}
}

func TestARosterKnowsEachClientsNames(t *testing.T) {
	roster := Roster(t.TempDir())
	if roster.AddServer("my-crm") != nil || roster.AddTool("db_select") != nil {
		t.Fatal("cannot sign in")
	}
	for tool, want := range map[string]bool{
		"my-crm.send": true, "mcp__my_crm__send": true, "mcp_my-crm_send": true, "my-crm_send": true, "data.db_select": true,
		"crm.send": false, "my-crm2.send": false, "db_select": false,
	} {
		if roster.Has(tool) != want {
			t.Errorf("%s: not %v", tool, want)
		}
	}
}
