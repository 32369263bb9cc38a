package release

import (
	"io"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/redactkit/redactkit/cmd/internal/cli"
	"github.com/redactkit/redactkit/cmd/internal/gateway/policy"
	"github.com/redactkit/redactkit/internal/home"
	"github.com/redactkit/redactkit/internal/testutil/must"
	"github.com/redactkit/redactkit/internal/testutil/testdb"
)

// A sample is a copy of what a release stored. The files in testdata/v1 never change.
type sample struct {
	*testing.T
	dir string
}

func newSample(t *testing.T) sample {
	s := sample{t, t.TempDir()}
	must.Do(os.CopyFS(s.dir, os.DirFS("testdata/v1")))
	t.Setenv("REDACTKIT_HOME", filepath.Join(s.dir, "home"))
	return s
}

func (s sample) read(name string) string {
	return string(must.Get(os.ReadFile(filepath.Join(s.dir, name))))
}

func (s sample) gives(want, stdin string, args ...string) {
	s.Helper()
	var out strings.Builder
	cmd := cli.Redactkit()
	cmd.SetArgs(args)
	cmd.SetIn(strings.NewReader(stdin))
	cmd.SetOut(&out)
	cmd.SetErr(io.Discard)
	if err := cmd.ExecuteContext(s.Context()); err != nil || !strings.Contains(out.String(), want) {
		s.Errorf("%v: %v\n got %s\nwant %s", args, err, out.String(), want)
	}
}

func (s sample) checkVault() {
	s.gives(s.read("original.json"), s.read("redacted.json"), "restore", "--scope", "HR")
	s.gives(`"salary":"<REDACT:PAY:`, s.read("redacted.json"), "restore")
	s.gives(s.read("redacted.json"), s.read("original.json"), "redact")
	s.gives("青葉工場 <REDACT:", s.read("redacted.json"), "restore", "--session", "another")

	db, isPostgres, err := home.Home{Dir: filepath.Join(s.dir, "home")}.OpenDatabase()
	must.Do(err)
	defer func() { _ = db.Close() }()
	if v := must.Get(must.Get(policy.Open(s.Context(), db, isPostgres)).Active(s.Context(), "acme", "contracts")); v.Business.Include[0] != (policy.Term{Text: "契約金額", Mode: "value_clause"}) {
		s.Error(v)
	}
}

func TestAHomeOfFormat1Opens(t *testing.T) {
	s := newSample(t)
	s.gives(`"rule_id":"pay"`, "", "audit")
	s.checkVault()
	s.gives("mei@example.org", s.read("after-rotation.txt"), "restore")
	s.gives("員工編號", "", "rules", "list")
	s.gives("reporting_line", "", "org", "check", "lead", "mei")
	s.gives(s.read("agent-token.txt"), "", "org", "token", "mei")
	s.gives("crm answers", "", "doctor")
}

func TestAPostgresVaultOfFormat1Opens(t *testing.T) {
	s, pg := newSample(t), testdb.Postgres(t)
	pg.Exec(s.read("postgres.sql"))
	t.Setenv("VAULT", pg.URL)
	t.Setenv("KEY", s.read("home/redaction/master.key"))
	config := strings.Replace(s.read("home/config.toml"), "[redaction]\n", "[redaction]\nvault = \"secret://env/VAULT\"\nkey = \"secret://env/KEY\"\n", 1)
	must.Do(os.WriteFile(filepath.Join(s.dir, "home", "config.toml"), []byte(config), 0o600))
	must.Do(os.Remove(filepath.Join(s.dir, "home", "redaction", "vault.db")))
	s.checkVault()
}
