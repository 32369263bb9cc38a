package e2e

import (
	"bytes"
	"context"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"
)

// A Home is a fresh REDACTKIT_HOME, and the environment that commands get.
type Home struct {
	testing.TB
	Dir string
	Env []string
	// Process is the server that Listen started last.
	Process *os.Process
}

// NewHome returns a home with config as its config.toml. If config is empty, the folder is not created.
// Each of env is a NAME=value to add to the test's own environment.
func NewHome(t testing.TB, config string, env ...string) *Home {
	t.Helper()
	h := &Home{TB: t, Dir: filepath.Join(t.TempDir(), "home")}
	h.Env = append(os.Environ(), "REDACTKIT_HOME="+h.Dir)
	h.Env = append(h.Env, env...)
	if config != "" {
		h.Configure(config)
	}
	return h
}

// Configure replaces config.toml.
func (h *Home) Configure(config string) { h.Write(config, "config.toml") }

// Write creates a file under the home, with its folders, and returns its full path.
func (h *Home) Write(content string, path ...string) string {
	file := filepath.Join(h.Dir, filepath.Join(path...))
	must(0, os.MkdirAll(filepath.Dir(file), 0o700))
	must(0, os.WriteFile(file, []byte(content), 0o600))
	return file
}

// Read returns the content of a file under the home.
func (h *Home) Read(path ...string) string {
	return string(must(os.ReadFile(filepath.Join(h.Dir, filepath.Join(path...)))))
}

// Command returns a command with the home's environment. The process is killed when the test ends,
// or after five minutes, so that a hang fails one test and not the whole run.
func (h *Home) Command(argv ...string) *exec.Cmd {
	ctx, cancel := context.WithTimeout(context.Background(), 5*time.Minute)
	h.Cleanup(cancel)
	cmd := exec.CommandContext(ctx, argv[0], argv[1:]...)
	cmd.Env = h.Env
	cmd.WaitDelay = 5 * time.Second
	return cmd
}

// Run runs a command that must succeed.
func (h *Home) Run(stdin string, argv ...string) (stdout, stderr string) {
	h.Helper()
	stdout, stderr, err := h.capture(stdin, argv)
	if err != nil {
		h.Fatalf("%s: %v\n%s", argv[0], err, stderr)
	}
	return stdout, stderr
}

// Fails runs a command that must fail and print nothing on stdout. It returns the command's stderr.
func (h *Home) Fails(stdin string, argv ...string) string {
	h.Helper()
	stdout, stderr, err := h.capture(stdin, argv)
	if err == nil || stdout != "" {
		h.Errorf("%v should fail with no output, and gave %q", argv[1:], stdout)
	}
	return stderr
}

func (h *Home) capture(stdin string, argv []string) (stdout, stderr string, err error) {
	var out, errOut strings.Builder
	cmd := h.Command(argv...)
	cmd.Stdin = strings.NewReader(stdin)
	cmd.Stdout = &out
	cmd.Stderr = &errOut
	err = cmd.Run()
	return out.String(), errOut.String(), err
}

// Listening matches the line that a server prints once it is ready. Its group is the server's URL.
var Listening = regexp.MustCompile(`listening on (http://\S+)\n`)

// Listen starts a server that runs until the test ends, and waits until it is ready.
func (h *Home) Listen(argv ...string) (url string, stderr *SyncBuffer) {
	h.Helper()
	stderr = &SyncBuffer{}
	cmd := h.Command(argv...)
	cmd.Stderr = stderr
	must(0, cmd.Start())
	h.Process = cmd.Process
	h.Cleanup(func() {
		_ = cmd.Process.Signal(syscall.SIGTERM)
		_ = cmd.Wait()
	})
	Eventually(h, "the server listens", func() bool { return Listening.MatchString(stderr.String()) })
	return Listening.FindStringSubmatch(stderr.String())[1], stderr
}

// A SyncBuffer collects a process's output, and may be read while the process writes.
type SyncBuffer struct {
	mu     sync.Mutex
	buffer bytes.Buffer
}

func (b *SyncBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buffer.Write(p)
}

func (b *SyncBuffer) String() string {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.buffer.String()
}
