package e2e

import (
	"fmt"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/redactkit/redactkit/internal/testutil/testdb"
)

const ticketRule = "[redaction]\nprofiles = [\"general\"]\n" +
	"[redaction.rules.ticket]\ntype = \"regex\"\npattern = 'ZQ-\\d{6}'\ncategory = \"TICKET\"\n"

// An echoer is a running proxy whose server repeats what it is sent.
type echoer struct {
	*Pipe
	home *Home
}

func newEchoer(h *Home) echoer { return echoer{h.Pipe(proxyFor("s", ownServer("puppet"))...), h} }

func (e echoer) echo(text string) string { return e.Call("echo", Encode(object{"text": text})) }

// mask returns a value's token, and checks that another process restores it.
func (e echoer) mask(value string) string {
	e.home.Helper()
	answer := e.echo(value)
	token := anyToken.FindString(answer)
	if out, _ := e.home.Run(token, RedactkitPath, "restore"); out != value {
		e.home.Errorf("%s became %s, which restores to %q\n%s", value, answer, out, e.Stderr.String())
	}
	return token
}

func TestARunningProxyNeverFallsBackToTheDefaults(t *testing.T) {
	t.Parallel()
	h := NewHome(t, ticketRule)
	e := newEchoer(h)
	e.mask("ZQ-000001")
	config := filepath.Join(h.Dir, "config.toml")
	for i, damage := range []func(){func() { h.Configure("") }, func() { must(0, os.Remove(config)) }, func() { h.Configure("# all gone\n") }} {
		damage()
		value := fmt.Sprintf("ZQ-10000%d", i)
		Lacks(t, e.echo(value), value, "REDACT:")
		h.Configure(ticketRule)
		e.mask(value)
	}
	Contains(t, e.Stderr.String(), "emptied", "put it back")
}

func TestAVaultFileThatIsDeletedOrReplacedIsNoticed(t *testing.T) {
	t.Parallel()
	h := NewHome(t, "")
	vault := filepath.Join(h.Dir, "redaction", "vault.db")
	h.Run("early@example.org", RedactkitPath, "redact")
	copied := h.Read("redaction", "vault.db")
	e := newEchoer(h)
	for name, change := range map[string]func(){
		"deleted":  func() { must(0, os.Remove(vault)) },
		"replaced": func() { must(0, os.Rename(h.Write(copied, "copy"), vault)) },
		"emptied":  func() { must(0, os.Truncate(vault, 0)) },
	} {
		for _, othersFirst := range []bool{false, true} {
			value := fmt.Sprint(name, othersFirst, "@example.org")
			e.mask(value)
			change()
			if othersFirst {
				h.Run("other@example.org", RedactkitPath, "redact")
			}
			e.mask(value)
		}
	}
	Contains(t, e.Stderr.String(), "was deleted or replaced")
}

func TestBackupAndRestore(t *testing.T) {
	t.Parallel()
	h := NewHome(t, ticketRule)
	e := newEchoer(h)
	early := e.mask("ZQ-000001")
	backup := filepath.Join(t.TempDir(), "backup.zip")
	h.Run("", RedactkitPath, "backup", "create", backup)
	Contains(t, h.Fails("", RedactkitPath, "backup", "create", backup), "exists")
	restores := func(h *Home, token, want string) {
		t.Helper()
		if out, _ := h.Run(token, RedactkitPath, "restore"); out != want {
			t.Errorf("%s restores to %s, not %s", token, out, want)
		}
	}

	// Under a running proxy, and across a change of key.
	late := e.mask("ZQ-000002")
	h.Run("", RedactkitPath, "key", "rotate")
	h.Run("", RedactkitPath, "key", "retire", "--yes")
	restores(h, early+late, "ZQ-000001ZQ-000002")
	h.Run("", RedactkitPath, "backup", "restore", backup, "--yes")
	restores(h, early+late, "ZQ-000001"+late)
	e.mask("ZQ-000002")

	// On a new machine, and over a damaged vault.
	fresh := NewHome(t, "")
	fresh.Run("", RedactkitPath, "backup", "restore", backup, "--yes")
	restores(fresh, early, "ZQ-000001")
	must(0, os.Truncate(filepath.Join(fresh.Dir, "redaction", "vault.db"), 5000))
	report, _, err := fresh.capture("", []string{RedactkitPath, "doctor"})
	if Contains(t, report, "FAIL", "backup restore"); err == nil {
		t.Error("doctor passed a damaged vault")
	}
	fresh.Run("", RedactkitPath, "backup", "restore", backup, "--yes")
	restores(fresh, early, "ZQ-000001")

	// Into PostgreSQL.
	moved := NewHome(t, "", "VAULT="+testdb.Postgres(t).URL, "KEY="+fresh.Read("redaction", "master.key"))
	moved.Configure(sharedVault)
	moved.Run("", RedactkitPath, "backup", "restore", backup, "--yes", "--vault-only")
	restores(moved, early, "ZQ-000001")

	cut := h.Write(string(must(os.ReadFile(backup))[:300]), "cut.zip")
	Contains(t, h.Fails("", RedactkitPath, "backup", "restore", cut, "--yes"), "cut short")
}

func TestAMemoryVaultOutlivesEditsAndRotation(t *testing.T) {
	t.Parallel()
	const config = "[redaction]\nvault = \"memory\"\naudit_keep = %d\n[redaction.tool_egress.\"s.echo\"]\nrestore_args = true\n"
	h := NewHome(t, fmt.Sprintf(config, 1))
	e := newEchoer(h)
	token := anyToken.FindString(e.echo("kai@example.org"))
	h.Configure(fmt.Sprintf(config, 2))
	h.Run("", RedactkitPath, "key", "rotate")
	Contains(t, e.echo(token), "result", token)
}

func TestAHomeThatStoresNothingMakesNoFolder(t *testing.T) {
	t.Parallel()
	h := NewHome(t, "[redaction]\nvault = \"memory\"\naudit = \"stderr\"\nkey = \"secret://env/KEY\"\n", "KEY="+masterKey(1))
	out, _ := h.Run("kai@example.org", RedactkitPath, "redact")
	Contains(t, out, "<REDACT:EMAIL")
	if entries := must(os.ReadDir(h.Dir)); len(entries) != 1 {
		t.Error("the home has", entries)
	}
}

func TestDoctorFindsWhatWouldRefuseTheNextCall(t *testing.T) {
	t.Parallel()
	for config, want := range map[string]string{
		"[redaction]\nmax_session_values = 1\n":                                              "raise redaction.max_session_values",
		"[[gateway.keys]]\ntenant = \"a\"\nrole = \"app\"\nkey = \"secret://file/no/key\"\n": "secret://file/no/key",
	} {
		h := NewHome(t, config)
		h.Run("kai@example.org", RedactkitPath, "redact")
		report, _, err := h.capture("", []string{RedactkitPath, "doctor"})
		if Contains(t, report, want); err == nil {
			t.Error("doctor passed", config)
		}
	}
	// The gateway's service may have a variable that the operator's shell lacks.
	h := NewHome(t, "[[gateway.keys]]\ntenant = \"a\"\nrole = \"app\"\nkey = \"secret://env/UNSET\"\n")
	report, _ := h.Run("", RedactkitPath, "doctor")
	Contains(t, report, "warn  gateway", "secret://env/UNSET is empty")
}

func TestDeepNestingNamesItsLimit(t *testing.T) {
	t.Parallel()
	deep := strings.Repeat("[", 100_000) + strings.Repeat("]", 100_000)
	Contains(t, newEchoer(NewHome(t, "")).Call("echo", `{"a":`+deep+`}`), "nested more than")
	g := NewGateway(t, "")
	resp, err := http.Post(g.URL+"/v1/chat/completions", "application/json", strings.NewReader(`{"messages":`+deep+`}`))
	must(0, err)
	defer func() { _ = resp.Body.Close() }()
	Contains(t, string(must(io.ReadAll(resp.Body))), "nested more than")
}
