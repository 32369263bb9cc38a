package e2e

import (
	"os"
	"path/filepath"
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

func (h *home) write(content string, path ...string) string {
	file := filepath.Join(append([]string{h.dir}, path...)...)
	must(0, os.MkdirAll(filepath.Dir(file), 0o700))
	must(0, os.WriteFile(file, []byte(content), 0o600))
	return file
}

func TestPostgresWalkthrough(t *testing.T) {
	t.Parallel()
	pg := testdb.Postgres(t)
	pg.Exec(`CREATE TABLE customers (id int, name text); INSERT INTO customers VALUES (1, '王小明');
		COMMENT ON TABLE customers IS 'Who buys | <b>'`)
	source := func(url string) string {
		return crmRule + "[db_sources.crm_pg]\ndriver = \"postgres\"\nallowed_tables = [\"customers\"]\nrespect_privileges = true\n" + url
	}
	h := newHome(t, source(`url = "secret://env/CRM_PG_DSN"`), "CRM_PG_DSN="+pg.URL)
	p := h.pipe(redactkitPath, "mcp-server", "--agent", "helpdesk")
	p.initialize()
	const args = `{"source":"crm_pg","table":"customers"}`
	contains(t, p.call("db_select", args), "no grant", `"isError":true`)

	h.write("[capabilities]\ndb_sources = [\"crm_pg\"]\n", "agents", "helpdesk", "agent.toml")
	seen := strings.NewReplacer(`\u003c`, "<", `\u003e`, ">").Replace(p.call("db_select", args))
	lacks(t, seen, "王小明")
	restored, _ := h.run(anyToken.FindString(seen), redactkitPath, "restore")
	contains(t, restored, "王小明")
	contains(t, p.stderr.String(), "advisory")

	h.configure(source(`url = "` + pg.URL + `"`))
	refusal := p.call("db_sources", "{}")
	contains(t, refusal, "plaintext url is refused")
	h.configure(strings.Replace(source(`url = "crm.db"`), `"postgres"`, `"SQLite3"`, 1))
	contains(t, p.call("db_sources", "{}"), "driver must be")
	sealed, _ := h.run(pg.URL+"\n", redactkitPath, "db", "encrypt")
	h.configure(source(`url_enc = "` + strings.TrimSpace(sealed) + `"`))
	contains(t, p.call("db_select", args), "REDACT:DB_FIELD")

	docs, _ := h.run("", redactkitPath, "db", "docs", "crm_pg")
	contains(t, docs, "| name | text | yes | yes |", "**Security**", `Who buys \| \<b>`, "| yes | yes | yes | yes |")
	doctor, _ := h.run("", redactkitPath, "doctor")
	contains(t, doctor, "over-privileged: it is a superuser")
	lacks(t, refusal+sealed+doctor+p.stderr.String(), testdb.Password)

	unscoped := h.pipe(redactkitPath, "mcp-server", "--agent", "helpdesk", "--scope", "files:read")
	unscoped.initialize()
	contains(t, unscoped.call("db_select", args), "needs the scope db:read")
}
