package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/redactkit/redactkit/internal/testutil/testdb"
)

func (h *home) read(path ...string) string {
	return string(must(os.ReadFile(filepath.Join(append([]string{h.dir}, path...)...))))
}

func TestDashboardPostgresWalkthrough(t *testing.T) {
	t.Parallel()
	pg := testdb.Postgres(t)
	pg.Exec(`CREATE TABLE customers (id int, name text, contact text, tier text, salary int); CREATE TABLE orders (id int, street text); CREATE TABLE payroll (id int);
		INSERT INTO customers VALUES (1, '王小明', 'ming@example.com', 'gold', 1); INSERT INTO orders VALUES (1, 'Nowhere');
		CREATE ROLE reader LOGIN PASSWORD '` + testdb.Password + `'; GRANT SELECT (id, name, contact, tier) ON customers TO reader; GRANT SELECT ON orders TO reader`)
	_, address, _ := strings.Cut(pg.URL, "@")
	h := newHome(t, "# Ours\n[other]\nkept = true # too\n")
	client := h.pipe(redactkitPath, "mcp-server", "--agent", "helpdesk")
	client.initialize()
	b := h.dashboard(t).signIn()

	b.visit("Data sources")
	b.click("Add a source")
	b.shoot("source-1")
	b.click("Next")
	b.fill("Name", "Customer CRM")
	b.fill("Connection string", "postgres://nobody:wrong-Zq9@"+address)
	b.click("Test the connection")
	b.until("top.querySelector('[role=alert]')")
	b.shoot("source-2")
	lacks(t, b.text(), "wrong-Zq9")
	b.fill("Connection string", "postgres://reader:"+testdb.Password+"@"+address)
	b.click("Test the connection")
	b.see("can read 2 tables")
	lacks(t, b.text(), "payroll")
	b.click("Next")
	b.see("Tick at least one table")
	b.click("customers", "orders")
	b.shoot("source-3")
	b.click("Next")
	b.fill("A new agent’s id", "helpdesk")
	b.shoot("source-4")
	b.save("Save")
	b.see("1 agent can use this")

	const args = `{"source":"customer_crm","table":"customers","columns":["name","tier"]}`
	contains(t, client.call("db_select", args), "王小明")

	b.visit("Field rules")
	b.shoot("fields-empty")
	b.click("New field rule", "name")
	lacks(t, b.text(), "salary")
	b.shoot("field-form")
	b.click("Try it before saving")
	b.fill("The tool’s result", `{"rows":[{"id":1,"name":"王小明"}]}`)
	b.click("Run")
	b.see("1 hit", "/rows/0/name", "<REDACT:DB_FIELD:")
	b.shoot("field-trial")
	lacks(t, b.text(), "王")
	b.save("Save")
	seen := client.call("db_select", args)
	contains(t, seen, "REDACT:DB_FIELD", "gold")
	lacks(t, seen, "王小明")

	b.visit("Data sources")
	b.click("Suggest rules: Customer CRM")
	b.see("customers.contact", "1 of 1 values", "orders.street")
	b.shoot("proposals")
	lacks(t, b.text(), "customers.name", "customers.tier", "ming@")
	b.click("Accept: orders.street")
	b.see("Masked")
	b.save("Accept 1 rule")
	b.see("3 field rules")
	lacks(t, client.call("db_select", `{"source":"customer_crm","table":"orders"}`), "Nowhere")

	// An edit needs no password, and the page never has it.
	b.click("Edit: Customer CRM")
	if url := evaluate[string](b, "control('Connection string').value"); url != "" {
		t.Errorf("the page got %q", url)
	}
	b.click("Test the connection", "orders", "Next")
	b.save("Save")
	contains(t, client.call("db_select", `{"source":"customer_crm","table":"orders"}`), `"isError":true`)
	config := h.read("config.toml")
	contains(t, config, "# Ours\n[other]\nkept = true # too\n", "url_enc")
	lacks(t, config, testdb.Password)

	b.click("Remove: Customer CRM")
	b.save("Remove")
	b.see("helpdesk still has a grant for a source that is gone: customer_crm")
	b.click("Take it away under Team", "Edit: helpdesk", "customer_crm no longer exists")
	b.save("Save")
	lacks(t, h.read("agents", "helpdesk", "agent.toml"), "customer_crm")
}

func TestDashboardFileAndToolSources(t *testing.T) {
	t.Parallel()
	h := newHome(t, "")
	h.write("id,name,email,tier\n1,Wombat Jones,not an address,gold\n", "attachments", "customers.csv")
	client := h.pipe(redactkitPath, "mcp-server", "--agent", "helpdesk")
	client.initialize()
	b := h.dashboard(t).signIn()

	b.visit("Field rules")
	b.click("New field rule")
	b.choose("Source", "Local files")
	b.click("name", "email", "Try it before saving")
	b.until("control('Tool').value === 'csv_read'")
	b.click("Run")
	b.see("1 hit")
	b.save("Save")
	b.see("customers.csv.name, customers.csv.email")
	seen := client.call("csv_read", `{"path":"customers.csv"}`)
	contains(t, seen, "REDACT:DB_FIELD", "gold")
	lacks(t, seen, "Wombat", "not an address")

	b.click("New field rule", "JSON path")
	b.fill("Paths", "rows[")
	b.click("Save")
	b.see("nothing was saved")
	b.shoot("field-path")
	b.fill("Paths", "$.rows[*].tier")
	b.save("Save")
	lacks(t, client.call("csv_read", `{"path":"customers.csv"}`), "gold")

	b.visit("Data sources")
	b.click("Add a source", "Custom MCP tool", "Next")
	b.fill("Name", "鼎新")
	b.fill("Tools that return rows", "erp.select\nerp.search")
	b.shoot("tool-2")
	b.click("Next", "Skip")
	b.choose("Writes back: 鼎新", "Give the real value")
	b.shoot("tool-4")
	b.save("Save")
	contains(t, h.read("config.toml"), "[redaction.data_sources.source_", `[redaction.tool_egress."erp.*"]`, `restore_args = "restore"`)
	b.choose("Writes back: 鼎新", "Pass the token on")
	eventually(t, "the policy is saved", func() bool { return strings.Contains(h.read("config.toml"), `"passthrough"`) })
}
