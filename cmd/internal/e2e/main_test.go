package e2e

import (
	"bufio"
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/rogpeppe/go-internal/testscript"

	"github.com/redactkit/redactkit/internal/testutil/testenv"
)

var proxyPath, redactkitPath string

// TestMain builds the binaries. Started with "serve", the test binary is a server instead.
func TestMain(m *testing.M) {
	if len(os.Args) > 2 && os.Args[1] == "serve" {
		serve(os.Args[2], os.Args[3:])
		return
	}
	dir := must(os.MkdirTemp("", "redactkit-e2e"))
	if out, err := exec.Command("go", "build", "-o", dir, "../../../cmd/...").CombinedOutput(); err != nil {
		panic(string(out))
	}
	proxyPath, redactkitPath = filepath.Join(dir, "mcp-proxy"), filepath.Join(dir, "redactkit")
	code := m.Run()
	_ = os.RemoveAll(dir)
	os.Exit(code)
}

func TestScripts(t *testing.T) {
	testscript.Run(t, testscript.Params{
		Dir: "testdata/script",
		Setup: func(env *testscript.Env) error {
			env.Setenv("PATH", filepath.Dir(proxyPath)+string(os.PathListSeparator)+env.Getenv("PATH"))
			env.Setenv("REDACTKIT_HOME", filepath.Join(env.WorkDir, "home"))
			return nil
		},
	})
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

type object = map[string]any

func encode(value any) string {
	var out strings.Builder
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	must(0, encoder.Encode(value))
	return strings.TrimSpace(out.String())
}

func contains(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if !strings.Contains(text, part) {
			t.Errorf("no %q in %.1500s", part, text)
		}
	}
}

func lacks(t testing.TB, text string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if at := strings.Index(text, part); at >= 0 {
			t.Errorf("found %q in …%.300s", part, text[max(at-150, 0):])
		}
	}
}

var anyToken = regexp.MustCompile(`<REDACT:\w+:[0-9a-f]{16}>`)

func npmServer(t testing.TB, name string, args ...string) []string {
	t.Helper()
	path := testenv.Path(t, "testdata/node/node_modules/@modelcontextprotocol/"+name+"/dist/index.js", "npm ci --prefix cmd/internal/e2e/testdata/node")
	return append([]string{"node", path}, args...)
}

func ownServer(args ...string) []string {
	return append([]string{must(os.Executable()), "serve"}, args...)
}

// A home is a fresh REDACTKIT_HOME, and the environment that commands get.
type home struct {
	testing.TB
	dir string
	env []string
}

func newHome(t testing.TB, config string, env ...string) *home {
	t.Helper()
	h := &home{TB: t, dir: filepath.Join(t.TempDir(), "home")}
	h.env = append(append(os.Environ(), "REDACTKIT_HOME="+h.dir), env...)
	if config != "" {
		h.configure(config)
	}
	return h
}

func (h *home) configure(config string) {
	must(0, os.MkdirAll(h.dir, 0o700))
	must(0, os.WriteFile(filepath.Join(h.dir, "config.toml"), []byte(config), 0o600))
}

func (h *home) command(argv ...string) *exec.Cmd {
	// A hung process fails its test rather than the whole run.
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Minute)
	h.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Env, cmd.WaitDelay = h.env, 5*time.Second
	return cmd
}

func (h *home) run(stdin string, argv ...string) (stdout, stderr string) {
	h.Helper()
	var out, errs strings.Builder
	cmd := h.command(argv...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(stdin), &out, &errs
	if err := cmd.Run(); err != nil {
		h.Fatalf("%s: %v\n%s", argv[0], err, errs.String())
	}
	return out.String(), errs.String()
}

func proxy(server string, rest ...string) []string {
	return append([]string{proxyPath, "--server", server}, rest...)
}

func proxyFor(server string, command []string) []string {
	return proxy(server, append([]string{"--"}, command...)...)
}

type syncBuffer struct {
	mu     sync.Mutex
	buffer bytes.Buffer
}

func (b *syncBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buffer.Write(p)
}

func (b *syncBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buffer.String()
}

func eventually(t testing.TB, what string, done func() bool) {
	t.Helper()
	for deadline := time.Now().Add(30 * time.Second); !done(); time.Sleep(5 * time.Millisecond) {
		if time.Now().After(deadline) {
			t.Fatal("gave up waiting until " + what)
		}
	}
}

var listening = regexp.MustCompile(`listening on (http://\S+)\n`)

// listen starts a server and returns its address, and its stderr so far.
func (h *home) listen(argv ...string) (string, *syncBuffer) {
	h.Helper()
	stderr := &syncBuffer{}
	cmd := h.command(argv...)
	cmd.Stderr = stderr
	must(0, cmd.Start())
	h.Cleanup(func() {
		_ = cmd.Process.Signal(syscall.SIGTERM)
		_ = cmd.Wait()
	})
	eventually(h, "the server listens", func() bool { return listening.MatchString(stderr.String()) })
	return listening.FindStringSubmatch(stderr.String())[1], stderr
}

// A pipe talks JSON-RPC to a process with no SDK in between.
type pipe struct {
	cmd    *exec.Cmd
	in     io.WriteCloser
	out    *bufio.Reader
	stderr syncBuffer
	id     int
}

func (h *home) pipe(argv ...string) *pipe {
	p := &pipe{cmd: h.command(argv...)}
	p.in, p.out, p.cmd.Stderr = must(p.cmd.StdinPipe()), bufio.NewReader(must(p.cmd.StdoutPipe())), &p.stderr
	must(0, p.cmd.Start())
	h.Cleanup(func() { _ = p.close() })
	return p
}

func (p *pipe) close() error {
	_ = p.in.Close()
	return p.cmd.Wait()
}

func (p *pipe) send(line string) { must(io.WriteString(p.in, line+"\n")) }
func (p *pipe) next() string     { return must(p.out.ReadString('\n')) }

func (p *pipe) ask(method, params string) string {
	p.id++
	p.send(fmt.Sprintf(`{"jsonrpc":"2.0","id":%d,"method":%q,"params":%s}`, p.id, method, params))
	return p.next()
}

func (p *pipe) call(tool, args string) string {
	return p.ask("tools/call", `{"name":"`+tool+`","arguments":`+args+`}`)
}

func (p *pipe) initialize() string {
	answer := p.ask("initialize", `{"protocolVersion":"2025-11-25","capabilities":{},"clientInfo":{"name":"e2e","version":"1"}}`)
	p.send(`{"jsonrpc":"2.0","method":"notifications/initialized"}`)
	return answer
}
