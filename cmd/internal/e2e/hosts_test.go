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

func TestHostsShareAPostgresVault(t *testing.T) {
	t.Parallel()
	pg := testdb.Postgres(t)
	host := func(keys string) *Home { return NewHome(t, sharedVault, "VAULT="+pg.URL, "KEY="+keys) }
	p := host(masterKey(1)).Pipe(proxyFor("s", ownServer("puppet"))...)
	g := NewGateway(t, sharedVault, "VAULT="+pg.URL, "KEY="+masterKey(1))
	chat := func(text string) string {
		return request("POST", g.URL+"/v1/chat/completions", `{"messages":[{"role":"user","content":"`+text+`"}]}`, "X-Redaction-Session", "default")
	}
	token := anyToken.FindString(p.Call("echo", `{"customer_name":"Mira Stone"}`))
	Contains(t, chat(token), "宛先はMira Stoneです")
	chat("Who is Mira Stone?")
	Contains(t, g.Provider.Body(), "Who is "+token)
	chat("Ask Mrs. Turntable")
	Lacks(t, p.Call("echo", `{"a":"Turntable"}`), "Turntable")

	// A rotation, host by host: each step works with the one before it.
	second, first := host(masterKey(1)+","+masterKey(2)), host(masterKey(2)+","+masterKey(1))
	newer, _ := first.Run("kai@example.org", RedactkitPath, "redact", "--session", "other")
	out, _ := second.Run(newer, RedactkitPath, "restore", "--session", "other")
	older, _ := first.Run(token, RedactkitPath, "restore")
	same, _ := first.Run("Mira Stone", RedactkitPath, "redact")
	Contains(t, out+older+same, "kai@example.orgMira Stone"+token)
	Contains(t, host(masterKey(2)).Fails(token, RedactkitPath, "restore"), "another master key")

	first.Run("", RedactkitPath, "forget")
	Lacks(t, chat(token), "Mira Stone")
	Lacks(t, p.Call("echo", `{"a":"Turntable"}`), "Turntable") // it was restored into a reply

	Contains(t, NewHome(t, "[redaction]\nvault = \"secret://env/VAULT\"", "VAULT="+pg.URL).Fails("a", RedactkitPath, "redact"), "needs redaction.key")
	for _, url := range []string{pg.URL + "&connect_timeout=x", strings.Replace(pg.URL, "root", "nobody", 1)} {
		Lacks(t, NewHome(t, sharedVault, "VAULT="+url, "KEY="+masterKey(1)).Fails("a", RedactkitPath, "redact"), testdb.Password)
	}
}

func TestRotatingTheHomesKey(t *testing.T) {
	t.Parallel()
	h := NewHome(t, "")
	p := h.Pipe(proxyFor("s", ownServer("puppet"))...)
	old := anyToken.FindString(p.Call("echo", `{"a":"old@example.org"}`))
	h.Run("", RedactkitPath, "key", "rotate")
	h.Run("new@example.org", RedactkitPath, "redact")
	Contains(t, p.Call("echo", `{"a":"old@example.org"}`), old)
	fresh, _ := h.Run("kai@example.org", RedactkitPath, "redact", "--session", "fresh")
	out, _ := h.Run(old, RedactkitPath, "restore")
	Contains(t, out, "old@example.org")

	h.Fails("", RedactkitPath, "key", "retire")
	h.Run("", RedactkitPath, "key", "retire", "--yes")
	out, _ = h.Run(fresh, RedactkitPath, "restore", "--session", "fresh")
	Contains(t, out, "kai@example.org")
	out, _ = h.Run(old, RedactkitPath, "restore")
	Contains(t, out, "old@example.org")
	Contains(t, p.Call("echo", `{"a":"old@example.org"}`), old)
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
		h := NewHome(t, "#")
		token, _ := h.Run("kai@example.org", RedactkitPath, "redact")
		path := filepath.Join(h.Dir, name)
		whole := must(os.ReadFile(path))
		damage(path)
		Lacks(t, h.Fails("kai@example.org and mei@example.org", RedactkitPath, "redact")+h.Fails(token, RedactkitPath, "restore"), "@example.org")
		must(0, errors.Join(os.RemoveAll(path), os.WriteFile(path, whole, 0o600)))
		out, _ := h.Run(token, RedactkitPath, "restore")
		Contains(t, out, "kai@example.org")
	}
	// A line that a crash cut short takes no other with it.
	h := NewHome(t, "")
	h.Write(`{"v":1,"event":"red`, "redaction", "audit.jsonl")
	token, _ := h.Run("kai@example.org", RedactkitPath, "redact")
	out, _ := h.Command(RedactkitPath, "audit").Output()
	Contains(t, string(out), token)
}

// BenchmarkHosts counts 2 KB calls, each with one new value, through proxies that share a PostgreSQL vault.
func BenchmarkHosts(b *testing.B) {
	pg, prose := testdb.Postgres(b), corpus.Prose(2<<10)
	var serial atomic.Int64
	for _, sessions := range []string{"own", "shared"} {
		var alone float64
		for _, hosts := range []int{1, 2, 4} {
			b.Run(fmt.Sprint(sessions, "/", hosts), func(b *testing.B) {
				var proxies []*Pipe
				for i := range hosts {
					session := fmt.Sprint(sessions, hosts, map[string]int{"own": i}[sessions])
					p := NewHome(b, sharedVault, "VAULT="+pg.URL, "KEY="+masterKey(1), "REDACTKIT_SESSION="+session).Pipe(proxyFor("s", ownServer("puppet"))...)
					p.Call("echo", Encode(object{"text": prose}))
					proxies = append(proxies, p)
				}
				start, calls := time.Now(), 0
				for ; b.Loop(); calls += 200 * hosts {
					var all sync.WaitGroup
					for _, p := range proxies {
						all.Go(func() {
							for range 200 {
								Contains(b, p.Call("echo", Encode(object{"text": prose, "to": fmt.Sprintf("u%d@example.org", serial.Add(1))})), "REDACT:EMAIL")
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
