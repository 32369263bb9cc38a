package browser

import (
	"strings"
	"testing"

	"github.com/redactkit/redactkit/cmd/internal/e2e"
	"github.com/redactkit/redactkit/internal/testutil/testdb"
)

func TestDashboardPostgresWalkthrough(t *testing.T) {
	t.Parallel()
	pg := testdb.Postgres(t)
	pg.Exec(`CREATE TABLE customers (id int, code text, contact text, tier text, salary int); CREATE TABLE orders (id int, street text); CREATE TABLE payroll (id int);
		INSERT INTO customers VALUES (1, 'wx-q88', 'ming@example.com', 'gold', 1); INSERT INTO orders VALUES (1, 'Nowhere');
		CREATE ROLE reader LOGIN PASSWORD '` + testdb.Password + `'; GRANT SELECT (id, code, contact, tier) ON customers TO reader; GRANT SELECT ON orders TO reader`)
	_, address, _ := strings.Cut(pg.URL, "@")
	h := e2e.NewHome(t, "# Ours\n[other]\nkept = true # too\n")
	client := h.Pipe(e2e.RedactkitPath, "mcp-server", "--agent", "helpdesk")
	client.Initialize()
	b := openDashboard(t, h).signIn()

	b.visit("Data sources")
	b.click("Add a source")
	b.shoot("source-1")
	b.click("Next")
	b.fill("Name", "Customer CRM")
	b.fill("Connection string", "postgres://nobody:wrong-Zq9@"+address)
	if kind := evaluate[string](b, "control('Connection string').type"); kind != "password" {
		t.Errorf("the connection string is typed as %s", kind)
	}
	b.click("Test the connection")
	b.until("top.querySelector('[role=alert]')")
	b.shoot("source-2")
	e2e.Lacks(t, b.text(), "wrong-Zq9")
	b.fill("Connection string", "postgres://reader:"+testdb.Password+"@"+address)
	b.click("Test the connection")
	b.see("can read 2 tables")
	e2e.Lacks(t, b.text(), "payroll")
	b.click("Next")
	b.see("Tick at least one table")
	b.click("customers", "orders")
	b.shoot("source-3")
	b.click("Next")
	b.fill("A new agent’s id", "helpdesk")
	b.shoot("source-4")
	b.save("Save")
	b.see("1 agent can use this")

	const args = `{"source":"customer_crm","table":"customers","columns":["code","tier"]}`
	e2e.Contains(t, client.Call("db_select", args), "wx-q88")

	b.visit("Field rules")
	b.shoot("fields-empty")
	b.click("New field rule", "code")
	e2e.Lacks(t, b.text(), "salary")
	b.shoot("field-form")
	b.click("Try it before saving", "Run")
	b.see("Masked 1 value", "customer_crm: customers")
	b.shoot("field-trial")
	e2e.Lacks(t, b.text(), "wx-")
	b.save("Save")
	seen := client.Call("db_select", args)
	e2e.Contains(t, seen, "REDACT:DB_FIELD", "gold")
	e2e.Lacks(t, seen, "wx-q88")

	b.visit("Data sources")
	b.click("Suggest rules: Customer CRM")
	b.see("customers.contact", "1 of 1 values", "orders.street")
	b.shoot("proposals")
	e2e.Lacks(t, b.text(), "customers.code", "customers.tier", "ming@")
	b.click("Accept: orders.street")
	b.see("Masked")
	b.save("Accept 1 rule")
	b.see("3 field rules")
	e2e.Lacks(t, client.Call("db_select", `{"source":"customer_crm","table":"orders"}`), "Nowhere")

	// An edit needs no password, and the page never has it.
	b.click("Edit: Customer CRM")
	if url := evaluate[string](b, "control('Connection string').value"); url != "" {
		t.Errorf("the page got %q", url)
	}
	b.click("Test the connection", "orders", "Next")
	b.save("Save")
	e2e.Contains(t, client.Call("db_select", `{"source":"customer_crm","table":"orders"}`), `"isError":true`)
	config := h.Read("config.toml")
	e2e.Contains(t, config, "# Ours\n[other]\nkept = true # too\n", "url_enc")
	e2e.Lacks(t, config, testdb.Password)

	b.click("Remove: Customer CRM")
	b.see("mask_customers_code", "Its grant is taken from: helpdesk")
	b.save("Remove")
	e2e.Lacks(t, h.Read("agents", "helpdesk", "agent.toml"), "customer_crm")
}

func TestDashboardFileSource(t *testing.T) {
	t.Parallel()
	h := e2e.NewHome(t, "")
	h.Write("id,name,email,tier\n1,Wombat Jones,not an address,gold\n", "attachments", "customers.csv")
	client := h.Pipe(e2e.RedactkitPath, "mcp-server", "--agent", "helpdesk")
	client.Initialize()
	b := openDashboard(t, h).signIn()

	b.visit("Field rules")
	b.click("New field rule")
	b.choose("Source", "Local files")
	b.click("name", "email", "Try it before saving", "Run")
	b.see("Masked 1 value")
	b.save("Save")
	b.see("customers.csv.name, customers.csv.email")
	seen := client.Call("csv_read", `{"path":"customers.csv"}`)
	e2e.Contains(t, seen, "REDACT:DB_FIELD", "gold")
	e2e.Lacks(t, seen, "Wombat", "not an address")

	b.click("New field rule", "JSON path")
	b.fill("Paths", "rows[")
	b.click("Save")
	b.see("paths: entry 1")
	b.shoot("field-path")
	b.fill("Paths", "$.rows[*].tier")
	b.save("Save")
	e2e.Lacks(t, client.Call("csv_read", `{"path":"customers.csv"}`), "gold")
}
