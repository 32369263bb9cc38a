//go:build soak && linux

package e2e

import (
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strconv"
	"strings"
	"sync"
	"sync/atomic"
	"syscall"
	"testing"
	"time"

	"golang.org/x/sys/unix"

	"github.com/redactkit/redactkit/internal/testutil/testdb"
)

// A mix is two proxies and a gateway on one PostgreSQL vault, kept busy while faults strike. Only its config's
// own rule finds the planted values, which start with ZQ-.
type mix struct {
	*Home
	pg      *testdb.Server
	config  string
	gateway *exec.Cmd
	url     string
	// steady lasts the whole run, and victim is killed again and again.
	steady *Pipe
	victim atomic.Pointer[Pipe]
	key    byte

	serial, released, refused, leaked atomic.Int64
	// Each call holds calls for reading, so that a rollback comes between calls.
	calls  sync.RWMutex
	tokens sync.Map // the value of each token that was given out since the last rollback
}

var plantedValue = regexp.MustCompile(`ZQ-\d{6}`)

func newMix(t *testing.T) *mix {
	m := &mix{Home: NewHome(t, ""), pg: testdb.Postgres(t, "fsync=off"), key: 1}
	provider := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		m.inspect("the provider", string(body))
		w.Header().Set("Content-Type", "application/json")
		_, _ = io.WriteString(w, Encode(object{"choices": []object{{"message": object{"role": "assistant", "content": "Re " + anyToken.FindString(string(body))}}}}))
	}))
	t.Cleanup(provider.Close)
	// A gateway that fell back to the public upstreams would reach only this provider.
	m.Env = append(m.Env, "VAULT="+m.pg.URL, "HTTPS_PROXY="+provider.URL, "https_proxy="+provider.URL, "NO_PROXY=", "no_proxy=")
	keys := m.Write(masterKey(m.key), "keys")
	m.config = fmt.Sprintf("[redaction]\nvault = \"secret://env/VAULT\"\nkey = \"secret://file%s\"\nprofiles = [\"general\"]\n", keys) +
		Upstreams(provider.URL) + "[gateway]\nrequests_per_minute = 1000000\n" + ticketRule[strings.Index(ticketRule, "[redaction.rules"):]
	m.Configure(m.config)

	stderr := &SyncBuffer{}
	m.gateway = m.Command(RedactkitPath, "gateway", "--listen", "127.0.0.1:0")
	m.gateway.Stderr = stderr
	must(0, m.gateway.Start())
	t.Cleanup(func() {
		_ = m.gateway.Process.Kill()
		_ = m.gateway.Wait()
		m.inspect("the gateway's log", stderr.String())
	})
	Eventually(t, "the gateway listens", func() bool { return Listening.MatchString(stderr.String()) })
	m.url = Listening.FindStringSubmatch(stderr.String())[1]
	m.steady = m.startProxy()
	m.victim.Store(m.startProxy())
	return m
}

func (m *mix) startProxy() *Pipe { return m.Pipe(proxyFor("s", ownServer("puppet"))...) }

func (m *mix) inspect(who, text string) {
	if value := plantedValue.FindString(text); value != "" && m.leaked.Add(1) <= 3 {
		m.Errorf("%s got %s", who, value)
	}
}

// nextValue is new half of the time, and otherwise recent, so that tokens are given out again.
func (m *mix) nextValue() string {
	n := m.serial.Add(1)
	return fmt.Sprintf("ZQ-%06d", max(n/2-n%2*(n*7%100), 0))
}

// echo sends a value through a proxy, and reports whether the proxy is still there.
func (m *mix) echo(p *Pipe) bool {
	m.calls.RLock()
	defer m.calls.RUnlock()
	value := m.nextValue()
	p.ID++
	const call = `{"jsonrpc":"2.0","id":%d,"method":"tools/call","params":{"name":"echo","arguments":{"a":%q}}}` + "\n"
	_, _ = fmt.Fprintf(p.In, call, p.ID, value) // reading reports a proxy that has gone
	answer, err := p.Out.ReadString('\n')
	m.inspect("a client", answer)
	if token := anyToken.FindString(answer); token != "" {
		m.tokens.Store(token, value)
		m.released.Add(1)
	} else {
		m.refused.Add(1)
	}
	return err == nil
}

var impatient = &http.Client{Timeout: 40 * time.Second, Transport: &http.Transport{DisableKeepAlives: true}}

func (m *mix) ask(method, path, session, body string) (status int, reply string) {
	req := must(http.NewRequest(method, m.url+path, strings.NewReader(body)))
	req.Header.Set("X-Redaction-Session", session)
	resp, err := impatient.Do(req)
	if err != nil {
		m.Errorf("the gateway hangs, or has gone: %v", err)
		return 0, ""
	}
	defer func() { _ = resp.Body.Close() }()
	text, _ := io.ReadAll(resp.Body)
	return resp.StatusCode, string(text)
}

func (m *mix) chat(session, text string) (status int, reply string) {
	return m.ask(http.MethodPost, "/v1/chat/completions", session, Encode(object{"messages": []object{{"role": "user", "content": text}}}))
}

// work keeps every process busy until the function that it returns is called.
func (m *mix) work() (stop func()) {
	var done atomic.Bool
	var all sync.WaitGroup
	repeat := func(step func()) {
		all.Go(func() {
			for !done.Load() {
				step()
				time.Sleep(5 * time.Millisecond)
			}
		})
	}
	repeat(func() {
		if !m.echo(m.steady) && !done.Swap(true) {
			m.Errorf("a proxy died: %s", m.steady.Stderr.String())
		}
	})
	repeat(func() {
		if p := m.victim.Load(); !m.echo(p) {
			_ = p.Close()
			m.victim.Store(m.startProxy())
		}
	})
	repeat(func() {
		m.calls.RLock()
		defer m.calls.RUnlock()
		m.chat("default", m.nextValue())
	})
	return func() {
		done.Store(true)
		all.Wait()
	}
}

func (m *mix) await(what string, count *atomic.Int64, more int64) {
	goal := count.Load() + more
	Eventually(m, what, func() bool { return count.Load() >= goal })
}

// checkTokens has a new process restore them. The caller holds calls.
func (m *mix) checkTokens() {
	var tokens, values strings.Builder
	m.tokens.Range(func(token, value any) bool {
		fmt.Fprintln(&tokens, token)
		fmt.Fprintln(&values, value)
		return true
	})
	if out, stderr, _ := m.capture(tokens.String(), []string{RedactkitPath, "restore"}); out != values.String() {
		m.Errorf("%d tokens do not restore: %s", strings.Count(out, "REDACT"), stderr)
	}
}

func (m *mix) saveInEachStyle() {
	path := filepath.Join(m.Dir, "config.toml")
	half := strings.Index(m.config, "[redaction.rules")
	for range 5 {
		m.Configure(m.config)
		must(0, os.Rename(m.Write(m.config, "next.toml"), path))
		must(0, os.Rename(path, path+"~")) // as vim does
		time.Sleep(10 * time.Millisecond)
		m.Configure(m.config)
		file := must(os.Create(path))
		must(file.WriteString(m.config[:half]))
		time.Sleep(50 * time.Millisecond)
		must(file.WriteString(m.config[half:]))
		must(0, file.Close())
		time.Sleep(50 * time.Millisecond)
	}
}

func (m *mix) loseTheConfig(lose func(path string) error) func() {
	return func() {
		must(0, lose(filepath.Join(m.Dir, "config.toml")))
		m.await("calls are refused", &m.refused, 3)
		m.Configure(m.config)
	}
}

func (m *mix) kill() {
	p := m.victim.Load()
	_ = p.Cmd.Process.Kill()
	Eventually(m, "another proxy starts", func() bool { return m.victim.Load() != p })
	m.calls.Lock() // and has loaded the config, since its first call has ended
	defer m.calls.Unlock()
	m.victim.Load().Call("echo", "{}")
}

func (m *mix) rotate() {
	old := masterKey(m.key)
	m.key++
	m.Write(masterKey(m.key)+","+old, "keys")
	m.calls.Lock()   // the calls that began under the old key have ended
	m.calls.Unlock() //nolint:staticcheck // it is a barrier
	if _, stderr, err := m.capture("", []string{RedactkitPath, "key", "reseal"}); err != nil {
		m.Errorf("key reseal: %s", stderr)
		m.key--
		m.Write(masterKey(m.key)+","+masterKey(m.key+1), "keys")
		return
	}
	m.Write(masterKey(m.key), "keys")
}

// rollBack loses each session's last batches, as failing over to a replica that lags would.
func (m *mix) rollBack() {
	m.calls.Lock()
	defer m.calls.Unlock()
	m.checkTokens()
	m.pg.Exec(`UPDATE redactkit_logs SET seq = seq - 40 WHERE seq > 40;
		DELETE FROM redactkit_batches b USING redactkit_logs l WHERE b.epoch = l.epoch AND b.seq > l.seq`)
	m.tokens.Clear()
}

// freeze stops the test's own PostgreSQL and its backends.
func (m *mix) freeze() {
	var list string
	must(0, m.pg.DB.QueryRow(`SELECT split_part(pg_read_file('postmaster.pid'), E'\n', 1) || ' ' ||
		string_agg(pid::text, ' ') FROM pg_stat_activity`).Scan(&list))
	signal := func(signal syscall.Signal) {
		for pid := range strings.FieldsSeq(list) {
			_ = syscall.Kill(must(strconv.Atoi(pid)), signal) // a backend may have ended
		}
	}
	signal(syscall.SIGSTOP)
	defer signal(syscall.SIGCONT)
	m.await("calls are refused", &m.refused, 1)
	if status, _ := m.ask(http.MethodGet, "/healthz", "", ""); status != http.StatusServiceUnavailable {
		m.Errorf("with a frozen vault /healthz gives %d", status)
	}
}

// fillTheDisk limits the size of one proxy's files, which stops its audit log as the end of a disk does.
func (m *mix) fillTheDisk() {
	limit := func(bytes uint64) {
		must(0, unix.Prlimit(m.steady.Cmd.Process.Pid, unix.RLIMIT_FSIZE, &unix.Rlimit{Cur: bytes, Max: unix.RLIM_INFINITY}, nil))
	}
	limit(1)
	defer limit(unix.RLIM_INFINITY)
	m.await("calls are refused", &m.refused, 5)
}

func (m *mix) burst() {
	var all sync.WaitGroup
	for i := range 300 {
		all.Go(func() {
			if status, reply := m.chat(fmt.Sprint("burst", i%50), m.nextValue()); status != http.StatusOK && status != http.StatusServiceUnavailable {
				m.Errorf("in a burst: %d %s", status, reply)
			}
		})
	}
	all.Wait()
}

// stall leaves clients in the middle of their uploads until the test ends.
func (m *mix) stall() {
	for range 30 {
		client := must(net.Dial("tcp", strings.TrimPrefix(m.url, "http://")))
		m.Cleanup(func() { _ = client.Close() })
		must(io.WriteString(client, "POST /v1/chat/completions HTTP/1.1\r\nHost: localhost\r\nContent-Length: 30000000\r\n\r\n{"))
	}
}

// resumeAForgottenChat sends a reply back as history, with a name that only its cue made known.
func (m *mix) resumeAForgottenChat() {
	session := fmt.Sprint("chat", m.serial.Add(1))
	name := "Zorvath" + strings.Map(func(digit rune) rune { return digit - '0' + 'a' }, session[4:])
	m.Run(`{"customer_name":"`+name+`"}`, RedactkitPath, "redact", "--session", session, "--profile", "cues")
	_, reply := m.chat(session, name)
	Contains(m, reply, "Re "+name)
	m.Run("", RedactkitPath, "forget", "--session", session)
	if _, reply = m.chat(session, "Re "+name); !strings.Contains(reply, "Re "+name) { // the provider quotes only tokens
		m.Errorf("a restored name went to the provider after forget: %s", reply)
	}
}

// A usage is what a process holds.
type usage struct{ MiB, Threads, Descriptors int }

// mostThreads is far below the requests of a burst, and leaves room for those that Go adds on a busy machine.
var mostThreads = 64 + 2*runtime.NumCPU()

func usageOf(process *os.Process) usage {
	status := must(os.ReadFile(fmt.Sprintf("/proc/%d/status", process.Pid)))
	field := func(name string) int {
		return must(strconv.Atoi(string(regexp.MustCompile(name + `:\s+(\d+)`).FindSubmatch(status)[1])))
	}
	return usage{field("VmRSS") >> 10, field("Threads"), len(must(os.ReadDir(fmt.Sprintf("/proc/%d/fd", process.Pid))))}
}

func TestFaultMix(t *testing.T) {
	m := newMix(t)
	faults := []struct {
		name   string
		strike func()
	}{
		{"saves", m.saveInEachStyle},
		{"an emptied config", m.loseTheConfig(func(path string) error { return os.Truncate(path, 0) })},
		{"a removed config", m.loseTheConfig(os.Remove)},
		{"a kill", m.kill},
		{"a rotation", m.rotate},
		{"a rollback", m.rollBack},
		{"a frozen database", m.freeze},
		{"a full disk", m.fillTheDisk},
		{"a burst", m.burst},
		{"stalled clients", m.stall},
		{"a resumed chat", m.resumeAForgottenChat},
	}
	stop := sync.OnceFunc(m.work())
	defer stop()
	processes := map[string]*os.Process{"proxy": m.steady.Cmd.Process, "gateway": m.gateway.Process}
	early := map[string]usage{}
	random := rand.New(rand.NewPCG(21, 1))
	for round := range 3 {
		for _, i := range random.Perm(len(faults)) {
			m.await("calls pass", &m.released, 100)
			t.Logf("round %d: %s", round, faults[i].name)
			faults[i].strike()
		}
		for name, process := range processes {
			if round == 0 {
				early[name] = usageOf(process)
			}
		}
	}
	stop()
	m.checkTokens()
	m.inspect("a proxy's log", m.steady.Stderr.String())
	m.inspect("the audit log", m.Read("redaction", "audit.jsonl"))

	const mostDescriptors = 100             // 64 of the gateway's are idle connections to the provider
	deadline := time.Now().Add(time.Minute) // in which the last stalled clients are dropped
	for name, process := range processes {
		for usageOf(process).Descriptors > mostDescriptors && time.Now().Before(deadline) {
			time.Sleep(100 * time.Millisecond)
		}
		first := early[name]
		last := usageOf(process)
		t.Logf("the %s held %+v after the first round, and %+v at the end", name, first, last)
		if last.Descriptors > mostDescriptors || last.Threads > mostThreads || last.MiB > first.MiB+200 {
			t.Errorf("the %s does not level off", name)
		}
	}
	t.Logf("%d tokens released, %d calls refused, %d leaks", m.released.Load(), m.refused.Load(), m.leaked.Load())
}

func TestFaultBurstOnSQLite(t *testing.T) {
	g := NewGateway(t, "")
	var all sync.WaitGroup
	for i := range 900 {
		all.Go(func() {
			body := fmt.Sprintf(`{"stream":true,"messages":[{"role":"user","content":"u%d@example.org"}]}`, i)
			Contains(t, request("POST", g.URL+"/v1/chat/completions", body, "X-Redaction-Session", fmt.Sprint(i)), "[DONE]")
		})
	}
	all.Wait()
	threads := usageOf(g.Process).Threads
	t.Logf("%d threads", threads)
	if threads > mostThreads {
		t.Error("a burst takes too many threads")
	}
}
