package agents

import (
	"strings"
	"testing"
)

func TestOAuthSettingsGoToTheProxy(t *testing.T) {
	for _, c := range []struct{ file, text, flags string }{{
		".mcp.json",
		`{"mcpServers": {"a": {"type": "http", "url": "https://a.example", "oauth": {"clientId": "id", "callbackPort": 8080, "scopes": "r w"}}}}`,
		"--oauth-client-id id --oauth-redirect http://localhost:8080/callback --oauth-scope r --oauth-scope w",
	}, {
		"opencode.json",
		`{"mcp": {"a": {"type": "remote", "url": "https://a.example", "oauth": {"clientId": "{env:ID}", "clientSecret": "hunter2"}}}}`,
		"--oauth-client-id {env:ID} --oauth-client-secret secret://env/REDACTKIT_OAUTH_SECRET --oauth-redirect http://127.0.0.1:19876/mcp/oauth/callback",
	}, {
		"geminis.json",
		`{"mcpServers": {"a": {"httpUrl": "https://a.example", "headers": {"X-Team": "7"}, "authProviderType": "dynamic_discovery",
			"oauth": {"enabled": true, /* ours */ "clientId": "id", "clientSecret": "hunter2", "redirectUri": "http://localhost:7777/back",}}}}`,
		"--oauth-client-id id --oauth-client-secret secret://env/REDACTKIT_OAUTH_SECRET --oauth-redirect http://localhost:7777/back",
	}, {
		"cursors.json",
		`{"mcpServers": {"a": {"url": "https://a.example", "env": {"A": "b"}, "auth": {"CLIENT_ID": "id", "CLIENT_SECRET": "hunter2", "scopes": ["r"]}}}}`,
		"--oauth-client-id id --oauth-client-secret secret://env/REDACTKIT_OAUTH_SECRET --oauth-redirect http://localhost:8787/callback --oauth-scope r",
	}, {
		"config.toml",
		"[mcp_servers.a]\nurl = \"https://a.example\"\nscopes = [\n  \"r\",\n]\n\n[mcp_servers.a.oauth]\nclient_id = \"id\"\n",
		"--oauth-client-id id --oauth-redirect http://127.0.0.1/callback --oauth-scope r",
	}, {
		"scopes.json",
		`{"mcpServers": {"a": {"url": "https://a.example", "oauth": {"scopes": ["r"]}}}}`,
		"--url https://a.example --oauth-scope r",
	}} {
		wrapped := edited(t, c.file, c.text, wrapWith(options))
		doc, _ := parse(c.file, []byte(wrapped))
		_, args, _ := doc.entries()[0].launch()
		if line := strings.Join(args, " "); !strings.Contains(line, c.flags) || strings.Contains(line, "hunter2") {
			t.Errorf("%s has the arguments %s", c.file, line)
		}
		if strings.Contains(c.text, "hunter2") != strings.Contains(wrapped, `"REDACTKIT_OAUTH_SECRET": "hunter2"`) {
			t.Errorf("%s has no secret in its env:\n%s", c.file, wrapped)
		}
		if entry, isTOML := doc.entries()[0].(tomlEntry); isTOML && entry.table()["oauth"] != nil {
			t.Errorf("Codex would refuse oauth beside a command:\n%s", wrapped)
		}
		if back := edited(t, c.file, wrapped, Unwrap); back != c.text {
			t.Errorf("%s unwrapped is\n%s", c.file, back)
		}
	}
}

func TestOAuthSettingsThatTheProxyCannotFollowAreNamed(t *testing.T) {
	for settings, want := range map[string]string{
		`"oauth": {"clientId": "id", "tokenUrl": "https://a.example/token"}`:       "(oauth.tokenUrl)",
		`"oauth": {"clientSecret": "hunter2", "redirectUri": "https://a.example"}`: "(oauth.redirectUri)",
		`"oauth": {"clientId": 7}`:                                                    "(oauth.clientId)",
		`"authProviderType": "google_credentials"`:                                    "(authProviderType)",
		`"headersHelper": "get-token"`:                                                "(headersHelper)",
		`"oauth": {"clientId": "id"}, "headers": {"authorization": "Bearer hunter2"}`: "remove one",
	} {
		text := `{"mcpServers": {"a": {"url": "https://a.example", ` + settings + `}}}`
		result, err := apply(t, "c.json", text, wrapWith(options))
		problems := strings.Join(result.Problems, "\n")
		if err != nil || string(result.Text) != text || !strings.Contains(problems, want) || strings.Contains(problems, "hunter2") {
			t.Errorf("%s: %v, %s", settings, err, problems)
		}
	}
}
