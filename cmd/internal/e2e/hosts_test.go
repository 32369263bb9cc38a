package e2e

import (
	"bytes"
	"encoding/base64"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/redactkit/redactkit/internal/testutil/corpus"
	"github.com/redactkit/redactkit/internal/testutil/testdb"
)

const sharedVault = "[redaction]\nvault = \"secret://env/VAULT\"\nkey = \"secret://env/KEY\"\n"

func masterKey(fill byte) string {
	return base64.StdEncoding.EncodeToString(bytes.Repeat([]byte{fill}, 32))
}

func (h *home) fails(stdin string, argv ...string) string {
	h.Helper()
	var out, errs strings.Builder
	cmd := h.command(argv...)
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(stdin), &out, &errs
	if cmd.Run() == nil || out.Len() > 0 {
		h.Errorf("%v should fail with no output, and gave %q", argv[1:], out.String())
	}
	return errs.String()
}

func TestHostsShareAPostgresVault(t *testing.T) {
	t.Parallel()
	pg := testdb.Postgres(t)
	host := func(keys string) *home { return newHome(t, sharedVault, "VAULT="+pg.URL, "KEY="+keys) }
	p := host(masterKey(1)).pipe(proxyFor("s", ownServer("puppet"))...)
	g := newGateway(t, sharedVault, "VAULT="+pg.URL, "KEY="+masterKey(1))
	chat := func(text string) string {
		return request("POST", g.url+"/v1/chat/completions", `{"messages":[{"role":"user","content":"`+text+`"}]}`, "X-Redaction-Session", "default")
	}
	token := anyToken.FindString(p.call("echo", `{"customer_name":"Mira Stone"}`))
	contains(t, chat(token), "宛先はMira Stoneです")
	chat("Who is Mira Stone?")
	contains(t, g.provider.Body(), "Who is "+token)
	chat("Ask Mrs. Quillfeather")
	lacks(t, p.call("echo", `{"a":"Quillfeather"}`), "Quillfeather")

	// A rotation, host by host: each step works with the one before it.
	second, first := host(masterKey(1)+","+masterKey(2)), host(masterKey(2)+","+masterKey(1))
	newer, _ := first.run("kai@example.org", redactkitPath, "redact", "--session", "other")
	out, _ := second.run(newer, redactkitPath, "restore", "--session", "other")
	older, _ := first.run(token, redactkitPath, "restore")
	same, _ := first.run("Mira Stone", redactkitPath, "redact")
	contains(t, out+older+same, "kai@example.orgMira Stone"+token)
	contains(t, host(masterKey(2)).fails(token, redactkitPath, "restore"), "another master key")

	first.run("", redactkitPath, "forget")
	lacks(t, chat(token), "Mira Stone")
	contains(t, p.call("echo", `{"a":"Quillfeather"}`), "Quillfeather")

	contains(t, newHome(t, "[redaction]\nvault = \"secret://env/VAULT\"", "VAULT="+pg.URL).fails("a", redactkitPath, "redact"), "needs redaction.key")
	for _, url := range []string{pg.URL + "&connect_timeout=x", strings.Replace(pg.URL, "root", "nobody", 1)} {
		lacks(t, newHome(t, sharedVault, "VAULT="+url, "KEY="+masterKey(1)).fails("a", redactkitPath, "redact"), testdb.Password)
	}
}

func TestRotatingTheHomesKey(t *testing.T) {
	t.Parallel()
	h := newHome(t, "")
	p := h.pipe(proxyFor("s", ownServer("puppet"))...)
	old := anyToken.FindString(p.call("echo", `{"a":"old@example.org"}`))
	h.run("", redactkitPath, "key", "rotate")
	h.run("new@example.org", redactkitPath, "redact")
	contains(t, p.call("echo", `{"a":"old@example.org"}`), old)
	fresh, _ := h.run("kai@example.org", redactkitPath, "redact", "--session", "fresh")
	out, _ := h.run(old, redactkitPath, "restore")
	contains(t, out, "old@example.org")

	h.fails("", redactkitPath, "key", "retire")
	h.run("", redactkitPath, "key", "retire", "--yes")
	out, _ = h.run(fresh, redactkitPath, "restore", "--session", "fresh")
	contains(t, out, "kai@example.org")
	contains(t, h.fails(old, redactkitPath, "restore"), "another master key")
}

func TestDamagedFilesStopCalls(t *testing.T) {
	t.Parallel()
	for name, damage := range map[string]func(path string){
		"redaction/master.key":   func(path string) { must(0, os.WriteFile(path, []byte(masterKey(9)), 0o600)) },
		"redaction/./master.key": func(path string) { must(0, os.Truncate(path, 20)) },
		"redaction/vault.db": func(path string) {
			data := must(os.ReadFile(path))
			copy(data[4096:], bytes.Repeat([]byte{0x55}, len(data)))
			must(0, os.WriteFile(path, data, 0o600))
		},
		"redaction/./vault.db":  func(path string) { must(0, os.WriteFile(path, bytes.Repeat([]byte("junk"), 4096), 0o600)) },
		"redaction/audit.jsonl": func(path string) { must(0, errors.Join(os.Remove(path), os.Mkdir(path, 0o700))) },
		"config.toml":           func(path string) { must(0, os.WriteFile(path, []byte("[redaction\x00"), 0o600)) },
	} {
		h := newHome(t, "#")
		token, _ := h.run("kai@example.org", redactkitPath, "redact")
		path := filepath.Join(h.dir, name)
		whole := must(os.ReadFile(path))
		damage(path)
		lacks(t, h.fails("kai@example.org and mei@example.org", redactkitPath, "redact")+h.fails(token, redactkitPath, "restore"), "@example.org")
		must(0, errors.Join(os.RemoveAll(path), os.WriteFile(path, whole, 0o600)))
		out, _ := h.run(token, redactkitPath, "restore")
		contains(t, out, "kai@example.org")
	}
	// A line that a crash cut short takes no other with it.
	h := newHome(t, "")
	h.write(`{"v":1,"event":"red`, "redaction", "audit.jsonl")
	token, _ := h.run("kai@example.org", redactkitPath, "redact")
	out, _ := h.command(redactkitPath, "audit").Output()
	contains(t, string(out), token)
}

// BenchmarkHosts counts 2 KB calls, each with one new value, through proxies that share a PostgreSQL vault.
func BenchmarkHosts(b *testing.B) {
	pg, prose := testdb.Postgres(b), corpus.Prose(2<<10)
	var serial atomic.Int64
	for _, sessions := range []string{"own", "shared"} {
		var alone float64
		for _, hosts := range []int{1, 2, 4} {
			b.Run(fmt.Sprint(sessions, "/", hosts), func(b *testing.B) {
				var proxies []*pipe
				for i := range hosts {
					session := fmt.Sprint(sessions, hosts, map[string]int{"own": i}[sessions])
					p := newHome(b, sharedVault, "VAULT="+pg.URL, "KEY="+masterKey(1), "REDACTKIT_SESSION="+session).pipe(proxyFor("s", ownServer("puppet"))...)
					p.call("echo", encode(object{"text": prose}))
					proxies = append(proxies, p)
				}
				start, calls := time.Now(), 0
				for ; b.Loop(); calls += 200 * hosts {
					var all sync.WaitGroup
					for _, p := range proxies {
						all.Go(func() {
							for range 200 {
								contains(b, p.call("echo", encode(object{"text": prose, "to": fmt.Sprintf("u%d@example.org", serial.Add(1))})), "REDACT:EMAIL")
							}
						})
					}
					all.Wait()
				}
				rate := float64(calls) / time.Since(start).Seconds()
				if hosts == 1 {
					alone = rate
				}
				b.ReportMetric(0, "ns/op")
				b.ReportMetric(rate, "calls/s")
				b.ReportMetric(rate/alone, "×one")
			})
		}
	}
}
