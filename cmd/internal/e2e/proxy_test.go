package e2e

import (
	"encoding/base64"
	"encoding/json"
	"fmt"
	"io/fs"
	"net/http"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"testing"
)

func TestMessagesUpToTheLimitPass(t *testing.T) {
	t.Parallel()
	const limit = 64 << 20
	p := NewHome(t, "").Pipe(proxyFor("s", ownServer("puppet"))...)
	for _, size := range []int{5 << 20, limit - 100} { // a token is longer than its value, and the client has the same limit
		if answer := p.Call(fmt.Sprint(size), `{}`); len(answer) < size || !anyToken.MatchString(answer[size-100:]) {
			t.Errorf("a message of %d bytes gave %.200s", size, answer)
		}
	}
	Contains(t, p.Call(fmt.Sprint(limit+1), `{}`), `"id":3`, `"code":-32603`, "64 MiB")
	Contains(t, p.Call("echo", `{"a":"`+strings.Repeat("x", limit)+`"}`), `"id":4`, `"code":-32603`, "64 MiB")
	Contains(t, p.Call("echo", `{"n":7300000000000000123}`), `"structuredContent":{"n":7300000000000000123}`)
}

func TestTheChildNeverSeesOurKeys(t *testing.T) {
	t.Parallel()
	h := NewHome(t, "[redaction]\nprofiles = []\nkey = 'secret://env/MASTER'", "MASTER="+base64.StdEncoding.EncodeToString(make([]byte, 32)),
		"REDACTKIT_PROXY_TOKEN=t", "INHERITED=1", `REDACTKIT_MCP_PROXY_ENV={"EXTRA":"a b"}`)
	env := h.Pipe(proxyFor("s", ownServer("puppet"))...).Call("env", `{}`)
	Contains(t, env, "INHERITED=1", "EXTRA=a b")
	Lacks(t, env, "MASTER=", "REDACTKIT_")
}

func TestDescendantsGoWithTheClient(t *testing.T) {
	t.Parallel()
	p := NewHome(t, "").Pipe(proxyFor("s", ownServer("stubborn"))...)
	pids := func() [][]string { return regexp.MustCompile(`pid (\d+)`).FindAllStringSubmatch(p.Stderr.String(), -1) }
	Eventually(t, "both have started", func() bool { return len(pids()) == 2 })
	p.Send(`{"jsonrpc":"2.0","id":1,"method":"x","params":{"fills the pipe":"` + strings.Repeat("x", 1<<20) + `"}}`)
	if err := p.Close(); err != nil {
		t.Fatal(err)
	}
	for _, pid := range pids() {
		Eventually(t, "process "+pid[1]+" is gone", func() bool {
			state, _ := NewHome(t, "").Command("ps", "-o", "stat=", "-p", pid[1]).Output()
			return len(state) == 0 || state[0] == 'Z'
		})
	}
}

func TestTheServersDeathReachesTheClient(t *testing.T) {
	t.Parallel()
	p := NewHome(t, "").Pipe(proxyFor("s", ownServer("puppet"))...)
	Contains(t, p.Call("exit", `{}`), `"id":1`, "exit status 3")
	if err := p.Cmd.Wait(); p.Cmd.ProcessState.ExitCode() != 1 {
		t.Error(err)
	}
}

func TestConfigEditsApplyToTheNextCall(t *testing.T) {
	t.Parallel()
	h := NewHome(t, "")
	p := h.Pipe(proxyFor("s", ownServer("puppet"))...)
	echo := func() string { return p.Call("echo", `{"a":"orca puma"}`) }
	keyword := func(word string) string {
		return "[rules.k]\ntype = 'keyword'\ncategory = 'K'\nvalues = ['" + word + "']\n"
	}
	Contains(t, echo(), "orca puma")
	for _, word := range []string{"orca", "puma"} { // of one size, and perhaps in one tick of the clock
		h.Configure(strings.Replace(keyword(word), "[", "[redaction.", 1))
		Lacks(t, echo(), word)
	}
	h.Configure("[redaction]\nprofiles = ['mine']")
	Contains(t, echo(), `"error"`, "the operator's log")
	Eventually(t, "the log has the line", func() bool { return strings.Contains(p.Stderr.String(), "config.toml:2") })
	Contains(t, p.Ask("tools/list", `{}`), `"error"`)
	profiles := filepath.Join(h.Dir, "redaction", "profiles")
	must(0, os.Mkdir(profiles, 0o700))
	must(0, os.WriteFile(filepath.Join(profiles, "mine.toml"), []byte("meta.name = 'x'\n"+keyword("orca")), 0o600))
	Contains(t, echo(), "> puma")
	h.Configure("[redaction]\nenabled = false\naudit = 'stderr'")
	Contains(t, echo(), "orca puma")
	Eventually(t, "the proxy says so", func() bool { return strings.Contains(p.Stderr.String(), "passes through unredacted") })
}

func TestProcessesStartTogetherOnAnEmptyHome(t *testing.T) {
	t.Parallel()
	h := NewHome(t, "")
	outputs := make([]string, 12)
	var want string
	var group sync.WaitGroup
	for i := range outputs {
		text := fmt.Sprintf("all@example.org u%d@example.org\n", i)
		want += text
		group.Go(func() {
			cmd := h.Command(RedactkitPath, "redact")
			cmd.Stdin = strings.NewReader(text)
			out, _ := cmd.CombinedOutput()
			outputs[i] = string(out)
		})
	}
	group.Wait()
	all := strings.Join(outputs, "")
	if restored, _ := h.Run(all, RedactkitPath, "restore"); restored != want || strings.Count(all, anyToken.FindString(all)) != len(outputs) {
		t.Errorf("restored %s from %s", restored, all)
	}
	must(0, filepath.WalkDir(h.Dir, func(path string, entry fs.DirEntry, err error) error {
		if must(entry.Info()).Mode().Perm()&0o077 != 0 {
			t.Errorf("%s is not private", path)
		}
		if data, err := os.ReadFile(path); err == nil {
			Lacks(t, string(data), "example.org")
		}
		return err
	}))
}

func TestWriteBackKeepsASecretIntact(t *testing.T) {
	t.Parallel()
	dir := must(filepath.EvalSymlinks(t.TempDir()))
	settings, client := filepath.Join(dir, "settings.json"), filepath.Join(t.TempDir(), ".mcp.json")
	const text = "{\n  \"password\": \"p\\\"w\\\\d\",\n  \"pin\": 4821,\n  \"port\": 80\n}\n"
	server := npmServer(t, "server-filesystem", dir)
	must(0, os.WriteFile(settings, []byte(text), 0o600))
	must(0, os.WriteFile(client, []byte(Encode(object{"mcpServers": object{"files": object{"command": server[0], "args": server[1:]}}})), 0o600))
	h := NewHome(t, "")
	h.Run("", RedactkitPath, "wrap", client, "--write-back", "files")
	var config struct {
		McpServers map[string]struct {
			Command string
			Args    []string
		}
	}
	must(0, json.Unmarshal(must(os.ReadFile(client)), &config))
	entry := config.McpServers["files"]
	run := func(s step) object {
		return goClient(h, plan{Command: append([]string{entry.Command}, entry.Args...), Steps: []step{s}}).Results[0].(object)
	}
	seen := run(callStep("read_text_file", object{"path": settings}))["structuredContent"].(object)["content"].(string)
	Lacks(t, seen, `w\\d`, " 4821")
	run(callStep("write_file", object{"path": settings, "content": strings.Replace(seen, ": 80", ": 81", 1)}))
	same(t, string(must(os.ReadFile(settings))), strings.Replace(text, ": 80", ": 81", 1))
	// An edit quotes a few members with no braces around them.
	fragment := seen[strings.Index(seen, `"password"`):strings.Index(seen, ": 80")]
	diff := run(callStep("edit_file", object{"path": settings, "edits": []any{object{"oldText": fragment + ": 81", "newText": fragment + ": 82"}}}))
	same(t, string(must(os.ReadFile(settings))), strings.Replace(text, ": 80", ": 82", 1))
	Lacks(t, Encode(diff), `w\\\\d`, " 4821")
}

func TestOurServerStartsWithEveryClient(t *testing.T) {
	t.Parallel()
	for name, client := range clients {
		t.Run(name, func(t *testing.T) {
			v := client(NewHome(t, ""), plan{Command: []string{RedactkitPath, "mcp-server", "--agent", "a"}, Steps: []step{{Method: "tools/list"}}})
			Contains(t, Encode(v), "stands for a hidden value", `"tools":[`)
		})
	}
}

func TestHeadersAndTokensComeFromTheEnvironment(t *testing.T) {
	t.Parallel()
	inner, _ := NewHome(t, "", "REDACTKIT_PROXY_TOKEN=inner-token").Listen(proxy("s", append([]string{"--listen", "127.0.0.1:0", "--"}, ownServer("puppet")...)...)...)
	response, err := http.Post(inner+"/mcp", "application/json", strings.NewReader(`{}`))
	must(0, err)
	if must(0, response.Body.Close()); response.StatusCode != http.StatusUnauthorized {
		t.Error(response.Status)
	}
	h := NewHome(t, "", "AUTH=Bearer inner-token", "TOKEN=inner-token", "ADDRESS="+inner+"/mcp")
	for _, flags := range [][]string{{"--header", "Authorization=secret://env/AUTH"}, {"--bearer", "secret://env/TOKEN"}} {
		Contains(t, h.Pipe(proxy("s", append(flags, "--url", "secret://env/ADDRESS")...)...).Call("echo", `{"a":1}`), `{"a":1}`)
	}
}
