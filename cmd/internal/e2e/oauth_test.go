package e2e

import (
	"context"
	"crypto/rand"
	"crypto/sha256"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"

	"github.com/modelcontextprotocol/go-sdk/mcp"
)

// An oauthServer is an MCP server with its own authorization server. Each refresh token works once.
type oauthServer struct {
	*httptest.Server
	mu                         sync.Mutex
	challenge, access, refresh string
	scope                      string
	client                     string // the id, secret and redirect address of the last sign-in
	signIns, refreshes         int
	needed                     string // a scope
}

func newOAuthServer(t *testing.T) *oauthServer {
	tools := mcp.NewServer(&mcp.Implementation{Name: "crm"}, nil)
	mcp.AddTool(tools, &mcp.Tool{Name: "whoami"}, func(context.Context, *mcp.CallToolRequest, struct{}) (*mcp.CallToolResult, any, error) {
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: "kai@example.org"}}}, nil, nil
	})
	handler := mcp.NewStreamableHTTPHandler(func(*http.Request) *mcp.Server { return tools }, &mcp.StreamableHTTPOptions{Stateless: true})
	s := &oauthServer{needed: "read"}
	s.Server = httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if s.authorize(w, r) {
			handler.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(s.Close)
	return s
}

// authorize serves the OAuth routes, and reports true for an MCP request that may pass.
func (s *oauthServer) authorize(w http.ResponseWriter, r *http.Request) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	reply := func(status int, body object) {
		w.Header().Set("Content-Type", "application/json")
		w.WriteHeader(status)
		_, _ = io.WriteString(w, Encode(body))
	}
	switch r.URL.Path {
	case "/.well-known/oauth-protected-resource/mcp":
		reply(http.StatusOK, object{"resource": s.URL + "/mcp", "authorization_servers": []string{s.URL}})
	case "/.well-known/oauth-authorization-server":
		reply(http.StatusOK, object{
			"issuer": s.URL, "authorization_endpoint": s.URL + "/authorize", "token_endpoint": s.URL + "/token",
			"registration_endpoint": s.URL + "/register", "code_challenge_methods_supported": []string{"S256"},
			"response_types_supported": []string{"code"},
		})
	case "/register":
		reply(http.StatusCreated, object{"client_id": "client", "token_endpoint_auth_method": "none"})
	case "/authorize":
		s.signIns++
		s.challenge = r.FormValue("code_challenge")
		s.scope = strings.Join(slices.Sorted(strings.FieldsSeq(r.FormValue("scope"))), " ") // they come in any order
		http.Redirect(w, r, r.FormValue("redirect_uri")+"?code=c&state="+url.QueryEscape(r.FormValue("state")), http.StatusFound)
	case "/token":
		sum := sha256.Sum256([]byte(r.FormValue("code_verifier")))
		isRefresh := r.FormValue("grant_type") == "refresh_token" && r.FormValue("refresh_token") == s.refresh
		if r.FormValue("resource") != s.URL+"/mcp" || !isRefresh && base64.RawURLEncoding.EncodeToString(sum[:]) != s.challenge {
			reply(http.StatusBadRequest, object{"error": "invalid_grant"})
			break
		}
		if isRefresh {
			s.refreshes++
		} else if id, secret, isBasic := r.BasicAuth(); isBasic {
			s.client = id + " " + secret + " " + r.FormValue("redirect_uri")
		} else {
			s.client = r.FormValue("client_id") + " " + r.FormValue("client_secret") + " " + r.FormValue("redirect_uri")
		}
		s.access = rand.Text()
		s.refresh = rand.Text()
		reply(http.StatusOK, object{"access_token": s.access, "refresh_token": s.refresh, "token_type": "Bearer", "expires_in": 3600})
	case "/mcp":
		challenge := fmt.Sprintf(`Bearer resource_metadata="%s/.well-known/oauth-protected-resource/mcp", scope=%q`, s.URL, s.needed)
		switch {
		case s.access == "" || r.Header.Get("Authorization") != "Bearer "+s.access:
			w.Header().Set("WWW-Authenticate", challenge)
			w.WriteHeader(http.StatusUnauthorized)
		case !strings.Contains(s.scope, s.needed):
			w.Header().Set("WWW-Authenticate", challenge+`, error="insufficient_scope"`)
			w.WriteHeader(http.StatusForbidden)
		default:
			return true
		}
	default:
		http.NotFound(w, r)
	}
	return false
}

func (s *oauthServer) with(change func()) {
	s.mu.Lock()
	defer s.mu.Unlock()
	change()
}

// A person opens each sign-in page that a proxy prints.
type person struct{ SyncBuffer }

var signInPage = regexp.MustCompile(`to sign in, open (\S+)`)

func (p *person) Write(text []byte) (int, error) {
	if page := signInPage.FindSubmatch(text); page != nil {
		go func(address string) {
			if resp, err := http.Get(address); err == nil {
				_ = resp.Body.Close()
			}
		}(string(page[1]))
	}
	return p.SyncBuffer.Write(text)
}

func TestAServerThatSignsInWithOAuth(t *testing.T) {
	t.Parallel()
	server := newOAuthServer(t)
	h := NewHome(t, "")
	stderr := &person{}
	command := func(flags ...string) *exec.Cmd {
		cmd := h.Command(proxy("crm", append(flags, "--no-browser", "--url", server.URL+"/mcp")...)...)
		cmd.Stderr = stderr
		return cmd
	}
	connect := func() *mcp.ClientSession {
		session, err := mcp.NewClient(&mcp.Implementation{Name: "e2e"}, nil).Connect(t.Context(), &mcp.CommandTransport{Command: command()}, nil)
		if err != nil {
			t.Fatal(err, stderr.String())
		}
		t.Cleanup(func() { _ = session.Close() })
		return session
	}
	works := func(session *mcp.ClientSession, want string) {
		t.Helper()
		result, err := session.CallTool(t.Context(), &mcp.CallToolParams{Name: "whoami"})
		if err != nil {
			t.Fatal(err, stderr.String())
		}
		Contains(t, Encode(result), "REDACT:EMAIL")
		server.with(func() {
			Contains(t, fmt.Sprintf("%d sign-ins, %d refreshes, %s.", server.signIns, server.refreshes, server.scope), want)
		})
	}

	first := connect()
	works(first, "1 sign-ins, 0 refreshes, read.")
	h.Run("", RedactkitPath, "key", "rotate")
	h.Run("", RedactkitPath, "key", "retire", "--yes")
	second := connect()
	works(second, "1 sign-ins, 0 refreshes")

	server.with(func() { server.access = "" })
	works(first, "1 sign-ins, 1 refreshes")
	works(second, "1 sign-ins, 1 refreshes")
	server.with(func() { server.needed = "write" })
	works(first, "2 sign-ins, 1 refreshes, read write.")

	stored := must(filepath.Glob(filepath.Join(h.Dir, "redaction", "oauth", "*.sealed")))
	server.with(func() { Lacks(t, string(must(os.ReadFile(stored[0])))+stderr.String(), server.access, server.refresh) })
	must(0, command("--logout").Run())
	if _, err := os.Stat(stored[0]); err == nil {
		t.Error("--logout left the credential")
	}
	must(0, command("--login").Run())
	works(connect(), "3 sign-ins")
}

func TestAWrappedEntrySignsInAsItsClientDid(t *testing.T) {
	t.Parallel()
	server := newOAuthServer(t)
	h := NewHome(t, "")
	path := filepath.Join(t.TempDir(), "servers.json")
	must(0, os.WriteFile(path, []byte(Encode(object{"mcpServers": object{"crm": object{
		"httpUrl": server.URL + "/mcp",
		"oauth":   object{"enabled": true, "clientId": "ours", "clientSecret": "hunter2", "scopes": []string{"read", "more"}},
	}}})), 0o600))
	h.Run("", RedactkitPath, "wrap", path)
	var config struct {
		MCPServers map[string]struct {
			Command string
			Args    []string
			Env     map[string]string
		}
	}
	must(0, json.Unmarshal(must(os.ReadFile(path)), &config))
	entry := config.MCPServers["crm"]
	Lacks(t, strings.Join(entry.Args, " "), "hunter2")

	cmd := h.Command(slices.Concat([]string{entry.Command}, entry.Args, []string{"--no-browser", "--login"})...)
	for name, value := range entry.Env {
		cmd.Env = append(cmd.Env, name+"="+value)
	}
	stderr := &person{}
	cmd.Stderr = stderr
	if err := cmd.Run(); err != nil {
		t.Fatal(err, stderr.String())
	}
	server.with(func() {
		Contains(t, server.client, "ours hunter2 http://localhost:", "/oauth/callback")
		Contains(t, server.scope, "more read")
	})
}

func TestOurServerOutlivesBadLines(t *testing.T) {
	t.Parallel()
	const hello = `{"jsonrpc":"2.0","id":1,"method":"initialize","params":{"protocolVersion":"2025-03-26",` +
		`"capabilities":{},"clientInfo":{"name":"e2e","version":"1"}}}`
	lines := []string{
		"\ufeff" + hello + " ", `{"method":"notifications/initialized"}`, "{", "", "7", "[]", `{"id":2,"method":"ping"}`,
		`[{"jsonrpc":"2.0","id":3,"method":"ping"},{"jsonrpc":"2.0","id":4,"method":"ping"}]`,
		`{"jsonrpc":"2.0","id":5,"method":"tools/list"}`,
	}
	out, _ := NewHome(t, "").Run(strings.Join(lines, "\n"), RedactkitPath, "mcp-server", "--agent", "mei")
	Contains(t, out, "serverInfo", "-32700", "-32600", `"id":2,"result"`, `"id":3,"result"`, `"id":4,"result"`, "}}]\n", "db_select")
}
