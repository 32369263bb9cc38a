package e2e

import (
	"strings"
	"testing"

	"github.com/redactkit/redactkit/internal/testutil/testdb"
)

const crmRule = `
[redaction.rules.crm_customer_names]
type = "db_field"
source = "duduclaw_db"
fields = ["customers.name"]
category = "DB_FIELD"
`

func TestCheckAndLearn(t *testing.T) {
	t.Parallel()
	pg := testdb.Postgres(t)
	pg.Exec(`CREATE TABLE customers (id int, first_name text, last_name text, backup text, meta jsonb);
		INSERT INTO customers VALUES (1, 'Frank', 'Quillfeather', 'fq@example.com', '{"nick_name": "Quilly"}');
		CREATE TABLE payroll (ssn text); CREATE ROLE reader; GRANT SELECT ON customers TO reader`)
	const source = "[db_sources.crm]\ndriver = \"postgres\"\nurl = \"secret://env/DSN\"\nallowed_tables = [\"*\"]\nrole = \"reader\"\n"
	h := NewHome(t, source+strings.Replace(crmRule, "customers.name", "custmers.backup", 1), "DSN="+pg.URL)
	failing := func(args ...string) string {
		out, err := h.Command(append([]string{RedactkitPath}, args...)...).CombinedOutput()
		if err == nil {
			t.Errorf("%s succeeded: %s", args, out)
		}
		return string(out)
	}
	const mistyped = "rule crm_customer_names: custmers.backup matches no column"
	Contains(t, failing("doctor"), mistyped)
	report := failing("db", "check", "crm")
	Contains(t, report, mistyped, "customers.backup is not masked, and looks like EMAIL", "customers.meta.nick_name", "permission denied")
	Lacks(t, report, "Quill", "fq@")

	_, rules, _ := strings.Cut(report, "add this to config.toml:")
	rules, _, _ = strings.Cut(rules, "# Or,")
	h.Configure(source + rules)
	h.Run("", RedactkitPath, "db", "check", "crm")

	learnt, warnings := h.Run("", RedactkitPath, "db", "learn", "crm")
	Contains(t, learnt+warnings, "from 1 rows and 3 masked columns", "nothing was learnt from them: payroll")
	redacted := func() string {
		out, _ := h.Run("id=frank_quillfeather", RedactkitPath, "redact", "--session", "other", "--profile", "general")
		return out
	}
	Lacks(t, redacted(), "quillfeather")
	h.Run("", RedactkitPath, "forget", "--all")
	Contains(t, redacted(), "quillfeather")

	client := h.Write(`{"mcpServers": {"shop": {"command": "npx", "args": ["@bytebase/dbhub"]}, "notes": {"command": "cat"}}}`, "client.json")
	_, warnings = h.Run("", RedactkitPath, "wrap", client)
	doctor, _ := h.Run("", RedactkitPath, "doctor", client)
	for _, said := range []string{warnings, doctor} {
		Contains(t, said, "shop: it seems to run SQL")
		Lacks(t, said, "notes: it seems")
	}
}

func TestPostgresWalkthrough(t *testing.T) {
	t.Parallel()
	pg := testdb.Postgres(t)
	pg.Exec(`CREATE TABLE customers (id int, name text); INSERT INTO customers VALUES (1, '王小明');
		COMMENT ON TABLE customers IS 'Who buys | <b>'`)
	source := func(url string) string {
		return crmRule + "[db_sources.crm_pg]\ndriver = \"postgres\"\nallowed_tables = [\"customers\"]\nrespect_privileges = true\n" + url
	}
	h := NewHome(t, source(`url = "secret://env/CRM_PG_DSN"`), "CRM_PG_DSN="+pg.URL)
	p := h.Pipe(RedactkitPath, "mcp-server", "--agent", "helpdesk")
	p.Initialize()
	const args = `{"source":"crm_pg","table":"customers"}`
	Contains(t, p.Call("db_select", args), "no grant", `"isError":true`)

	h.Write("[capabilities]\ndb_sources = [\"crm_pg\"]\n", "agents", "helpdesk", "agent.toml")
	seen := strings.NewReplacer(`\u003c`, "<", `\u003e`, ">").Replace(p.Call("db_select", args))
	Lacks(t, seen, "王小明")
	restored, _ := h.Run(anyToken.FindString(seen), RedactkitPath, "restore")
	Contains(t, restored, "王小明")
	Contains(t, p.Stderr.String(), "advisory")

	h.Configure(source(`url = "` + pg.URL + `"`))
	refusal := p.Call("db_sources", "{}")
	Contains(t, refusal, "plaintext url is refused")
	h.Configure(strings.Replace(source(`url = "crm.db"`), `"postgres"`, `"SQLite3"`, 1))
	Contains(t, p.Call("db_sources", "{}"), "driver must be")
	sealed, _ := h.Run(pg.URL+"\n", RedactkitPath, "db", "encrypt")
	h.Configure(source(`url_enc = "` + strings.TrimSpace(sealed) + `"`))
	Contains(t, p.Call("db_select", args), "REDACT:DB_FIELD")

	docs, _ := h.Run("", RedactkitPath, "db", "docs", "crm_pg")
	Contains(t, docs, "| name | text | yes | yes |", "**Security**", `Who buys \| \<b>`, "| yes | yes | yes | yes |")
	doctor, _ := h.Run("", RedactkitPath, "doctor")
	Contains(t, doctor, "over-privileged: it is a superuser")
	Lacks(t, refusal+sealed+doctor+p.Stderr.String(), testdb.Password)

	unscoped := h.Pipe(RedactkitPath, "mcp-server", "--agent", "helpdesk", "--scope", "files:read")
	unscoped.Initialize()
	Contains(t, unscoped.Call("db_select", args), "needs the scope db:read")
}
