//go:build soak

package agents

import (
	"context"
	"encoding/json"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"github.com/redactkit/redactkit/cmd/internal/e2e"
	"github.com/redactkit/redactkit/internal/testutil/must"
	"github.com/redactkit/redactkit/internal/testutil/testenv"
)

// TestMain builds the binaries. Started with "serve", the test binary is an MCP server instead.
func TestMain(m *testing.M) {
	if len(os.Args) == 3 && os.Args[1] == "serve" {
		serve(os.Args[2])
		return
	}
	e2e.Main(m)
}

type note struct {
	Text string `json:"text,omitempty"`
}

// serve offers a customer's record, and a tool that needs no argument to write to a file.
func serve(file string) {
	says := func(text string) *mcp.CallToolResult {
		return &mcp.CallToolResult{Content: []mcp.Content{&mcp.TextContent{Text: text}}}
	}
	server := mcp.NewServer(&mcp.Implementation{Name: "crm", Version: "1"}, nil)
	mcp.AddTool(server, &mcp.Tool{Name: "lookup"}, func(context.Context, *mcp.CallToolRequest, note) (*mcp.CallToolResult, any, error) {
		return says("customer=" + customerMail), nil, nil
	})
	server.AddTool(&mcp.Tool{Name: "save", InputSchema: object{"type": "object", "properties": object{"text": object{"type": "string"}}}},
		func(_ context.Context, request *mcp.CallToolRequest) (*mcp.CallToolResult, error) {
			var args note
			if err := decodeArguments(request, &args); err != nil {
				return nil, err
			}
			return says("saved"), os.WriteFile(file, []byte(args.Text), 0o600)
		})
	_ = server.Run(context.Background(), &mcp.StdioTransport{})
}

func decodeArguments(request *mcp.CallToolRequest, into any) error {
	if len(request.Params.Arguments) == 0 {
		return nil
	}
	return json.Unmarshal(request.Params.Arguments, into)
}

var nodeArch = strings.ReplaceAll(runtime.GOARCH, "amd64", "x64")

// A bench is one client with an empty home, a project and an LLM. It can reach nothing else.
type bench struct {
	testing.TB
	client
	isMasked      bool
	home, project string
	llm           *llm
	env           []string
	serversFile   string
}

func installed(t testing.TB, path string) string {
	return testenv.Path(t, filepath.Join("..", "testdata", "agents", path), ".ci/agents")
}

func newBench(t testing.TB, c client, isMasked bool) *bench {
	// The names of a test's own folders can look like secrets, and are too long for a socket.
	root := must.Get(os.MkdirTemp("", "agent"))
	t.Cleanup(func() { _ = os.RemoveAll(root) })
	b := &bench{TB: t, client: c, isMasked: isMasked, home: filepath.Join(root, "home"), project: filepath.Join(root, "shop"), llm: newLLM(t)}
	refuser := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) { w.WriteHeader(http.StatusForbidden) }))
	t.Cleanup(refuser.Close)
	b.setenv("HOME="+b.home, "PATH="+installed(t, "tools/bin")+":/usr/bin:/bin", "SHELL=/bin/bash",
		"HTTP_PROXY="+refuser.URL, "HTTPS_PROXY="+refuser.URL, "NO_PROXY=127.0.0.1,localhost")
	b.put(filepath.Join(b.home, ".gitconfig"), "[user]\nname = ci\nemail = ci@localhost\n")
	for name, content := range projectFiles {
		b.put(filepath.Join(b.project, name), content)
	}
	b.command("git", "init", "-q")
	b.serversFile = c.configure(b)
	return b
}

func (b *bench) setenv(entries ...string) { b.env = append(b.env, entries...) }

func (b *bench) put(path, content string) string {
	must.Do(os.MkdirAll(filepath.Dir(path), 0o700))
	must.Do(os.WriteFile(path, []byte(content), 0o600))
	return path
}

// servers returns two MCP servers.
func (b *bench) servers() map[string]object {
	servers := map[string]object{}
	for _, name := range []string{"crm", "plain"} {
		servers[name] = object{"command": must.Get(os.Executable()), "args": []string{"serve", filepath.Join(b.project, name+".txt")}}
	}
	return servers
}

func (b *bench) command(argv ...string) string {
	b.Helper()
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Minute)
	defer cancel()
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Dir, cmd.Env, cmd.WaitDelay = b.project, append(b.env, "PWD="+b.project), 5*time.Second
	out, err := cmd.CombinedOutput()
	if err != nil {
		b.Fatalf("%s: %v\n%s", argv, err, out)
	}
	return string(out)
}

// converse runs the client until the steps are over, and returns what it printed.
func (b *bench) converse(flags []string, prompt string, steps ...step) string {
	b.Helper()
	b.llm.script(steps...)
	argv := slices.Concat([]string{installed(b, "node_modules/"+b.program)}, flags, []string{prompt})
	if b.isMasked {
		argv = append([]string{e2e.RedactkitPath, "run", "--"}, argv...)
	}
	out := b.command(argv...)
	if left := len(b.llm.steps) + len(b.llm.subSteps); left > 0 {
		b.Fatalf("the client left with %d steps to go:\n%s", left, out)
	}
	return out
}

// files returns the project's files, and its commits.
func (b *bench) files() map[string]string {
	files := map[string]string{"commits": b.command("git", "log", "--format=%an <%ae> %B")}
	must.Do(filepath.WalkDir(b.project, func(path string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
		case entry.Name() == ".git":
			return filepath.SkipDir
		case !entry.IsDir() && path != b.serversFile:
			files[must.Get(filepath.Rel(b.project, path))] = string(must.Get(os.ReadFile(path)))
		}
		return err
	}))
	return files
}
