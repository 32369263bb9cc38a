//go:build soak && linux

package e2e

import (
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/redactkit/redactkit/internal/testutil/testdb"
)

// A tally holds every token that reached a client, with the value that it must restore to.
type tally struct {
	*Home
	serial, released, refused atomic.Int64

	mu             sync.Mutex
	tokens, values strings.Builder
}

// call sends new values through a proxy, and reports whether the proxy is still there.
func (t *tally) call(p *Pipe, count int) (alive bool) {
	t.send(count, func(args string) string {
		p.ID++
		_, err := fmt.Fprintf(p.In, `{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":{"name":"echo","arguments":%s}}`+"\n", p.ID, args)
		answer, broken := p.Out.ReadString('\n')
		alive = err == nil && broken == nil
		return answer
	})
	return alive
}

func (t *tally) send(count int, echo func(args string) string) {
	var values []string
	for range count {
		values = append(values, fmt.Sprintf("u%d@example.org", t.serial.Add(1)))
	}
	answer := echo(Encode(object{"to": values}))
	Lacks(t, answer, "@example.org")
	tokens := anyToken.FindAllString(answer, count) // half an answer releases its tokens too
	t.mu.Lock()
	defer t.mu.Unlock()
	for i, token := range tokens {
		t.tokens.WriteString(token + "\n")
		t.values.WriteString(values[i] + "\n")
	}
	if t.released.Add(int64(len(tokens))); tokens == nil {
		t.refused.Add(1)
	}
}

func (t *tally) start() *Pipe { return t.Pipe(proxyFor("s", ownServer("puppet"))...) }

func (t *tally) check() {
	t.Helper()
	if out, stderr := t.Run(t.tokens.String(), RedactkitPath, "restore"); out != t.values.String() || out == "" {
		t.Errorf("of %d released tokens, %d were lost: %s", t.released.Load(), strings.Count(out, "REDACT"), stderr)
	}
	t.Logf("%d tokens released and restored, %d calls refused", t.released.Load(), t.refused.Load())
}

// load keeps proxies busy until the function that it returns is called.
func (t *tally) load(proxies int) (stop func()) {
	var done atomic.Bool
	var all sync.WaitGroup
	for range proxies {
		p := t.start()
		all.Go(func() {
			for !done.Load() {
				if !t.call(p, 3) {
					t.Errorf("a proxy died: %s", p.Stderr.String())
					return
				}
			}
			Lacks(t, p.Stderr.String(), "@example.org", "DATA RACE", testdb.Password)
		})
	}
	return func() {
		done.Store(true)
		all.Wait()
	}
}

func (t *tally) await(what string, count *atomic.Int64, more int64) {
	goal := count.Load() + more
	Eventually(t, what, func() bool { return count.Load() >= goal })
}

func TestFaultKills(t *testing.T) {
	l, random := &tally{Home: NewHome(t, "")}, rand.New(rand.NewPCG(1, 2))
	for round := range 200 {
		p := l.start()
		if round >= 10 && !l.call(p, 1) { // the first ten die while the home is being made
			t.Fatalf("round %d did not start: %s", round, p.Stderr.String())
		}
		time.AfterFunc(time.Duration(random.IntN(40_000))*time.Microsecond, func() { _ = p.Cmd.Process.Kill() })
		for l.call(p, 1+random.IntN(20)) {
		}
		_ = p.Close()
	}
	l.check()
}

func TestFaultEightProcesses(t *testing.T) {
	l := &tally{Home: NewHome(t, "")}
	stop := l.load(8)
	l.await("they have all worked a while", &l.released, 6000)
	stop()
	if l.check(); l.refused.Load() > 0 {
		t.Error("calls were refused")
	}
}

func TestFaultFullDisk(t *testing.T) {
	l := &tally{Home: NewHome(t, "")}
	p := l.start()
	until := func(count *atomic.Int64) {
		for goal, tries := count.Load()+20, 0; count.Load() < goal; tries++ {
			if !l.call(p, 5) || tries == 5000 {
				t.Fatalf("stuck: %s", p.Stderr.String())
			}
		}
	}
	// A limit on the size of files cuts the vault's writes short, as the end of a disk does, and needs no root.
	limit := func(bytes uint64) {
		must(0, unix.Prlimit(p.Cmd.Process.Pid, unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: bytes, Max: unix.RLIM_INFINITY}, nil))
	}
	until(&l.released)
	limit(500_001)
	until(&l.refused)
	limit(unix.RLIM_INFINITY)
	until(&l.released)

	audit := filepath.Join(l.Dir, "redaction", "audit.jsonl")
	must(0, os.Remove(audit))
	must(0, os.Symlink("/dev/full", audit))
	before := l.released.Load()
	if until(&l.refused); l.released.Load() != before {
		t.Error("a token left with no audit line")
	}
	must(0, os.Remove(audit))
	until(&l.released)
	l.check()
}

func TestFaultPostgresRestarts(t *testing.T) {
	pg := testdb.Postgres(t)
	l := &tally{Home: NewHome(t, sharedVault, "VAULT="+pg.URL, "KEY="+masterKey(1))}
	stop := l.load(3)
	for range 3 {
		l.await("calls pass", &l.released, 900)
		pg.Stop()
		l.await("calls are refused", &l.refused, 10)
		pg.Start()
	}
	l.await("calls pass again", &l.released, 300)
	stop()
	l.check()
}

func TestFaultReloads(t *testing.T) {
	l := &tally{Home: NewHome(t, "#")}
	racy := filepath.Join(t.TempDir(), "mcp-proxy")
	if out, err := l.Command("go", "build", "-race", "-o", racy, "../../../cmd/mcp-proxy").CombinedOutput(); err != nil {
		t.Fatal(string(out))
	}
	url, stderr := l.Listen(append([]string{racy, "--server", "s", "--session", "default", "--listen", "127.0.0.1:0", "--"}, ownServer("puppet")...)...)
	var done atomic.Bool
	var all sync.WaitGroup
	for range 6 {
		all.Go(func() {
			for !done.Load() {
				l.send(3, func(args string) string { return statelessEcho(url, args) })
			}
		})
	}
	for round := range 12 {
		config, count := fmt.Sprintf("[redaction]\nallow = [\"word%d\"]\naudit_keep = %d", round, 1+round/4), &l.released
		if round%3 == 1 {
			config, count = "[redaction]\nprofiles = [\"gone\"]", &l.refused
		}
		must(0, os.Rename(l.Write(config, "next.toml"), filepath.Join(l.Dir, "config.toml")))
		l.await("the edit takes effect", count, 30)
	}
	done.Store(true)
	all.Wait()
	Lacks(t, stderr.String(), "DATA RACE", "@example.org")
	l.check()
}

func TestFaultAResultThatGrowsPastTheLimit(t *testing.T) {
	e := newEchoer(NewHome(t, ""))
	answer := e.echo(strings.Repeat("al@ab.org ", 2_300_000)) // 22 MiB, and over 70 with a token for each
	if len(answer) > 1000 {
		t.Fatalf("a message of %d MiB was passed on", len(answer)>>20)
	}
	Contains(t, answer, "with its values masked the message is larger than 64 MiB")
	e.mask("kai@example.org")
}
