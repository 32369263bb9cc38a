package e2e

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"net"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/redactkit/redactkit/cmd/internal/cli"
	"github.com/redactkit/redactkit/cmd/internal/proxycmd"
	"github.com/redactkit/redactkit/internal/testutil/testdb"
	"github.com/redactkit/redactkit/internal/testutil/testenv"
)

var (
	fenced     = regexp.MustCompile("(?ms)^( *)```(\\w*)\n(.*?)^ *```$")
	inlineCode = regexp.MustCompile("`([^`\n]+)`")
	link       = regexp.MustCompile(`\]\(([^):]*?)(?:#([^)]*))?\)`)
)

func manual() map[string]string {
	pages := map[string]string{}
	paths := append(must(filepath.Glob("../../../docs/*.md")), must(filepath.Glob("../../../docs/guides/*.md"))...)
	for _, path := range append(paths, "../../../README.md") {
		pages[path] = string(must(os.ReadFile(path)))
	}
	return pages
}

// goSources joins the Go files under a folder whose paths match.
func goSources(dir, pattern string) string {
	var all strings.Builder
	must(0, filepath.WalkDir(dir, func(path string, entry fs.DirEntry, err error) error {
		if err == nil && entry.IsDir() && (entry.Name() == "testdata" || entry.Name() == "node_modules" || entry.Name() == ".git") {
			return fs.SkipDir
		}
		if err == nil && strings.HasSuffix(path, ".go") && regexp.MustCompile(pattern).MatchString(path) {
			all.Write(must(os.ReadFile(path)))
		}
		return err
	}))
	return all.String()
}

// TestTheManualsBlocks runs each page's shell blocks in order, in an empty
// account, and loads its TOML. Its Go must be lines of examples, which tests run.
func TestTheManualsBlocks(t *testing.T) {
	t.Parallel()
	examples := strings.Join(strings.Fields(goSources("../../..", `/examples/|/example\w*_test\.go$`)), " ")
	for path, page := range manual() {
		t.Run(filepath.Base(path), func(t *testing.T) {
			script := ""
			for _, at := range fenced.FindAllStringSubmatchIndex(page, -1) {
				indent := page[at[2]:at[3]]
				block := strings.ReplaceAll("\n"+page[at[6]:at[7]], "\n"+indent, "\n")[1:]
				switch page[at[4]:at[5]] {
				case "sh":
					if !strings.HasPrefix(block, "pip install") { // the export of models, which needs gigabytes
						script += block
					}
				case "toml":
					if loadTOML(t, block); strings.Contains(page[max(at[0]-200, 0):at[0]], "`~/.redactkit/config.toml`") {
						script += "mkdir -p ~/.redactkit; cat >> ~/.redactkit/config.toml <<'END'\n" + block + "END\n"
					}
				case "json":
					if !json.Valid([]byte(block)) {
						t.Errorf("not JSON: %s", block)
					}
				case "go":
					for line := range strings.Lines(block) {
						if code, _, _ := strings.Cut(" "+line, " // "); !strings.Contains(examples, strings.Join(strings.Fields(code), " ")) {
							t.Errorf("no example has the line %s", line)
						}
					}
				case "", "text":
				default:
					t.Errorf("nothing checks a block of %s", page[at[4]:at[5]])
				}
			}
			// Package agents runs the shell of the guide that needs real coding agents.
			if script != "" && filepath.Base(path) != "coding-agent.md" {
				runBlocks(t, script)
			}
		})
	}
}

func loadTOML(t *testing.T, block string) {
	h := NewHome(t, "#")
	switch {
	case strings.HasPrefix(block, "# org.toml"):
		h.Write(block, "org.toml")
		h.Run("", RedactkitPath, "org", "show")
		return
	case strings.Contains(block, "[meta]"):
		h.Write(block, "redaction", "profiles", "mine.toml")
		block = "redaction.profiles = [\"mine\"]"
	}
	h.Configure(block)
	out, _ := h.Command(RedactkitPath, "doctor").CombinedOutput()
	// A page may show a model that is not installed.
	if failed := regexp.MustCompile(`(?m)^FAIL.*(?:\n +.*)*`).FindAllString(string(out), -1); !strings.Contains(string(out), "config") ||
		len(failed) > 0 && !strings.Contains(strings.Join(failed, ""), "model") {
		t.Errorf("%s\n%s", block, out)
	}
}

// The README's lines that install or test are run by TestInstall and .ci/run.
const prelude = `
go() { case $1 in run) (cd "$ROOT" && HOME=$REAL_HOME command go "$@") ;; esac; }
serving() { "$@" 2>serving.log & until grep -qs 'listening on' serving.log; do kill -0 $! && sleep 0.05; done; rm serving.log; }
`

func runBlocks(t *testing.T, script string) {
	h, account := NewHome(t, ""), t.TempDir()
	must(0, os.CopyFS(account, os.DirFS("testdata/manual")))
	shim := func(name string, argv []string) {
		must(0, os.WriteFile(filepath.Join(account, name), []byte("#!/bin/sh\nexec '"+strings.Join(argv, "' '")+"'\n"), 0o700))
	}
	shim("crm-server", ownServer("puppet"))
	if strings.Contains(script, "npx ") {
		shim("npx", npmServer(t, "server-filesystem", account))
	}
	outside := httptest.NewServer(http.HandlerFunc(func(http.ResponseWriter, *http.Request) { t.Error("a command went for the network") }))
	defer outside.Close()
	h.Env = append(h.Env, "REDACTKIT_HOME=", "HOME="+account, "REAL_HOME="+os.Getenv("HOME"), "ROOT="+must(filepath.Abs("../../..")), "https_proxy="+outside.URL,
		"HTTPS_PROXY="+outside.URL, "PATH="+filepath.Dir(ProxyPath)+":"+account+":"+os.Getenv("PATH"), "CRM_AUTH=Bearer abc")
	if strings.Contains(script, "CRM_URL") {
		url, _ := h.Listen(ownServer("puppet", "http")...)
		h.Env = append(h.Env, "CRM_URL="+url+"/mcp")
	}
	if strings.Contains(script, "CRM_DSN") || strings.Contains(script, "VAULT_URL") {
		pg := testdb.Postgres(t)
		pg.Exec("CREATE TABLE customers (id int, name text); CREATE TABLE orders (id int)")
		h.Env = append(h.Env, "CRM_DSN="+pg.URL, "VAULT_URL="+pg.URL)
	}
	if strings.Contains(script, "model install") { // with a model and a runtime in place, it downloads nothing
		settings := fmt.Sprintf("[redaction.ner]\nmodel_dir = %q\nruntime = %q\n", testenv.ModelPart(t, "bert"), testenv.ModelPart(t, "libonnxruntime"))
		must(0, os.WriteFile(filepath.Join(account, ".redactkit", "config.toml"), []byte(settings), 0o600))
	}
	for _, address := range regexp.MustCompile(`127\.0\.0\.1:\d+`).FindAllString(script, -1) {
		free := must(net.Listen("tcp", "127.0.0.1:0"))
		must(0, free.Close())
		script = strings.ReplaceAll(script, address, free.Addr().String())
		h.Env = append(h.Env, "REDACTKIT_GATEWAY_URL=http://"+regexp.MustCompile(`127\.0\.0\.1:\d+`).FindString(script))
	}
	script = regexp.MustCompile(`(?m)^(.*--listen[^&\n]*)$`).ReplaceAllString(script, "serving $1")
	script = regexp.MustCompile(`(?m)^(.*?) +# exits (\d).*$`).ReplaceAllString(script, `code=0; $1 || code=$$?; [ $$code = $2 ]`)
	log := must(os.Create(filepath.Join(t.TempDir(), "log")))
	cmd := h.Command("bash", "-euxo", "pipefail", "-c", prelude+script)
	cmd.Dir, cmd.Stdout, cmd.Stderr, cmd.SysProcAttr = account, log, log, &syscall.SysProcAttr{Setpgid: true}
	err := cmd.Run()
	_ = syscall.Kill(-cmd.Process.Pid, syscall.SIGKILL) // the servers that it started, if any
	if must(0, log.Close()); err != nil {
		t.Errorf("%v\n%s", err, must(os.ReadFile(log.Name())))
	}
}

// TestTheManualsReferences checks each link, and that each command, flag and benchmark in its prose exists.
func TestTheManualsReferences(t *testing.T) {
	t.Parallel()
	pages := manual()
	for path, page := range pages {
		prose := fenced.ReplaceAllString(page, "")
		for _, match := range link.FindAllStringSubmatch(inlineCode.ReplaceAllString(prose, "x"), -1) {
			target := path
			if match[1] != "" {
				target = filepath.Join(filepath.Dir(path), match[1])
			}
			headings := regexp.MustCompile(`[^\pL\pN\n# -]`).ReplaceAllString(strings.ToLower(pages[target]), "")
			if _, err := os.Stat(target); err != nil || match[2] != "" && !strings.Contains(strings.ReplaceAll(headings, " ", "-"), "#-"+match[2]+"\n") {
				t.Errorf("%s: the link %s leads nowhere", path, match[0])
			}
		}
		for _, match := range inlineCode.FindAllStringSubmatch(prose, -1) {
			if err := checkCommand(strings.ReplaceAll(match[1], `\|`, "|")); err != nil {
				t.Errorf("%s: %s: %v", path, match[0], err)
			}
		}
	}
}

func checkCommand(text string) error {
	words := strings.Fields(strings.NewReplacer("[", "", "]", "", "…", "").Replace(text))
	if bench := regexp.MustCompile(`^go test .*?(\./\S+).*-bench '?([\w|]+)`).FindStringSubmatch(text); bench != nil {
		for name := range strings.SplitSeq(bench[2], "|") {
			if !regexp.MustCompile(`func Benchmark\w*` + name).MatchString(goSources("../../../"+bench[1], "_test")) {
				return fmt.Errorf("no benchmark matches %s", name)
			}
		}
	}
	if len(words) < 2 || words[0] != "redactkit" && words[0] != "mcp-proxy" {
		return nil
	}
	cmd := proxycmd.Command()
	if words[0] == "redactkit" {
		var err error
		if cmd, _, err = cli.Redactkit().Find(words[1:]); err != nil {
			return err
		}
	}
	for _, word := range words {
		if name, isFlag := strings.CutPrefix(word, "--"); isFlag && name != "" && cmd.Flag(name) == nil {
			return fmt.Errorf("no flag %s", word)
		}
	}
	return nil
}
