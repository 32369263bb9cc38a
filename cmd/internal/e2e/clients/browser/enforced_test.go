package browser

import (
	"crypto/x509"
	"encoding/json"
	"encoding/pem"
	"fmt"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"syscall"
	"testing"

	"github.com/redactkit/redactkit/cmd/internal/e2e"
	"github.com/redactkit/redactkit/internal/testutil/must"
	"github.com/redactkit/redactkit/internal/testutil/testdb"
)

// addDatabase goes through the wizard from the connection string on, and grants the table staff to helpdesk.
func (b *browser) addDatabase(url string) {
	b.Helper()
	b.fill("Connection string", url)
	b.click("Test the connection", "staff", "Next")
	b.fill("A new agent’s id", "helpdesk")
	b.save("Save")
}

func (b *browser) beginDatabase(kind string) {
	b.Helper()
	b.visit("Data sources")
	b.click("Add a source", "Next")
	b.fill("Name", "HR")
	b.choose("Kind of database", kind)
}

// checkMasksAColumn makes a rule on staff."Pay Grade", and reads the table through a running mcp-server.
func checkMasksAColumn(t *testing.T, h *e2e.Home, b *browser) {
	t.Helper()
	client := h.Pipe(e2e.RedactkitPath, "mcp-server", "--agent", "helpdesk")
	client.Initialize()
	const args = `{"source":"hr","table":"staff"}`
	e2e.Contains(t, client.Call("db_select", args), "band-q7")
	b.visit("Field rules")
	b.click("New field rule", "Pay Grade")
	b.save("Save")
	b.see("Masks the real source")
	seen := client.Call("db_select", args)
	e2e.Contains(t, seen, "REDACT:DB_FIELD", "north")
	e2e.Lacks(t, seen+h.Read("config.toml"), "band-q7", testdb.Password)
}

func TestDashboardMySQLSource(t *testing.T) {
	t.Parallel()
	server := testdb.MariaDB(t)
	server.Exec("CREATE TABLE staff (`Pay Grade` text, wing text); INSERT INTO staff VALUES ('band-q7', 'north')")
	h := e2e.NewHome(t, "")
	b := openDashboard(t, h).signIn()
	b.beginDatabase("MySQL / MariaDB")
	b.addDatabase(server.URL)
	checkMasksAColumn(t, h, b)
}

// requireTLS makes a PostgreSQL server refuse plain connections, and returns the path of its certificate.
func requireTLS(t *testing.T, h *e2e.Home, pg *testdb.Server) string {
	t.Helper()
	issuer := httptest.NewTLSServer(nil) // its certificate is for 127.0.0.1
	issuer.Close()
	pair := issuer.TLS.Certificates[0]
	certificate := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: pair.Certificate[0]})
	data := filepath.Join(pg.Dir, "data")
	owner := must.Get(os.Stat(data)).Sys().(*syscall.Stat_t)
	for name, content := range map[string][]byte{
		"server.crt": certificate,
		"server.key": pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: must.Get(x509.MarshalPKCS8PrivateKey(pair.PrivateKey))}),
	} {
		must.Do(os.WriteFile(filepath.Join(data, name), content, 0o600))
		must.Do(os.Chown(filepath.Join(data, name), int(owner.Uid), int(owner.Gid)))
	}
	must.Do(os.WriteFile(filepath.Join(data, "pg_hba.conf"), []byte("hostssl all all 127.0.0.1/32 password\n"), 0o600))
	pg.Exec("ALTER SYSTEM SET ssl = on")
	pg.Exec("SELECT pg_reload_conf()")
	return h.Write(string(certificate), "ca.pem")
}

func TestDashboardTLSSource(t *testing.T) {
	t.Parallel()
	pg := testdb.Postgres(t)
	pg.Exec(`CREATE TABLE staff ("Pay Grade" text, wing text); INSERT INTO staff VALUES ('band-q7', 'north')`)
	h := e2e.NewHome(t, "")
	authority := requireTLS(t, h, pg)
	verified := strings.Replace(pg.URL, "sslmode=disable", "sslmode=verify-full", 1)

	b := openDashboard(t, h).signIn()
	b.beginDatabase("PostgreSQL")
	b.fill("Connection string", verified)
	b.click("Test the connection")
	b.see("certificate is not trusted")
	b.addDatabase(verified + "&sslrootcert=" + authority)
	checkMasksAColumn(t, h, b)
}

// erpServer is an MCP server whose every tool returns one row, and says whether it was sent that row's value.
func erpServer(t *testing.T) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var request struct {
			ID, Params json.RawMessage
			Method     string
		}
		if r.Method != http.MethodPost {
			w.WriteHeader(http.StatusMethodNotAllowed)
			return
		}
		if json.NewDecoder(r.Body).Decode(&request) != nil || request.ID == nil {
			w.WriteHeader(http.StatusAccepted)
			return
		}
		rows := fmt.Sprintf(`{"rows":[{"grade":"band-q7"}],"real":%t}`, strings.Contains(string(request.Params), "band-q7"))
		result := `{"content":[{"type":"text","text":` + e2e.Encode(rows) + `}],"structuredContent":` + rows + `}`
		if request.Method == "initialize" {
			result = `{"protocolVersion":"2025-11-25","capabilities":{"tools":{}},"serverInfo":{"name":"erp","version":"1"}}`
		}
		w.Header().Set("Content-Type", "application/json")
		must.Get(fmt.Fprintf(w, `{"jsonrpc":"2.0","id":%s,"result":%s}`, request.ID, result))
	}))
	t.Cleanup(server.Close)
	return server.URL
}

func TestDashboardIsEnforcedByARunningProxy(t *testing.T) {
	t.Parallel()
	url := erpServer(t)
	h := e2e.NewHome(t, "")
	b := openDashboard(t, h).signIn()
	b.visit("Team")
	for _, agent := range [][2]string{{"helpdesk", "support"}, {"ledger", "finance"}} {
		b.click("Add an agent")
		b.fill("Id", agent[0])
		b.fill("Department", agent[1])
		b.save("Save")
	}
	proxy := h.Pipe(e2e.ProxyPath, "--server", "erp", "--agent", "helpdesk", "--url", url)
	proxy.Initialize()

	const handOver = `{"agent_id":"ledger"}`
	b.see("Not enforced")
	e2e.Contains(t, proxy.Call("send_to_agent", handOver), "rows")
	b.click("Enforce it by department")
	b.see("0 pairs")
	e2e.Contains(t, proxy.Call("send_to_agent", handOver), "different_department")
	server := h.Pipe(e2e.RedactkitPath, "mcp-server", "--agent", "helpdesk")
	server.Initialize()
	e2e.Lacks(t, server.Call("list_agents", "{}"), "ledger")
	b.choose("One agent", "helpdesk")
	b.choose("The other", "ledger")
	b.click("Add the pair")
	b.see("1 pair")
	e2e.Contains(t, proxy.Call("send_to_agent", handOver), "rows")
	e2e.Contains(t, server.Call("list_agents", "{}"), "ledger")

	b.visit("Data sources")
	addSource := func(name, tools string) {
		b.click("Add a source", "Custom MCP tool", "Next")
		b.fill("Name", name)
		b.fill("Tools that return rows", tools)
		b.click("Next", "Skip")
	}
	addSource("鼎新", "erp.select\nerp.update")
	b.choose("Writes back: erp.update", "Give the real value")
	b.shoot("tool-4")
	b.save("Save")
	addSource("Second", "erp.update\nerp.export")
	b.see("鼎新 has this tool too")
	b.save("Save")
	b.shoot("sources-tools")

	b.visit("Field rules")
	b.click("New field rule")
	b.choose("Source", "鼎新")
	b.fill("Fields to mask", "staff.grade")
	b.save("Save")
	b.see("Not checked")
	seen := proxy.Call("select", `{"table":"staff"}`)
	e2e.Lacks(t, seen, "band-q7")
	withToken := `{"table":"staff","grade":"<` + regexp.MustCompile(`REDACT:DB_FIELD:\w+`).FindString(seen) + `>"}`
	e2e.Contains(t, proxy.Call("update", withToken), `"real":true`)
	for _, tool := range []string{"select", "export", "mail"} {
		e2e.Contains(t, proxy.Call(tool, withToken), "-32007")
	}

	b.visit("Data sources")
	b.click("Remove: Second")
	b.see("Remove Second?")
	b.save("Remove")
	e2e.Contains(t, proxy.Call("update", withToken), `"real":true`)
	b.click("Remove: 鼎新")
	b.see("mask_staff_grade", "write-back rules go with it: erp.update")
	b.save("Remove")
	e2e.Contains(t, proxy.Call("update", withToken), "-32007")

	b.visit("Activity")
	b.see("helpdesk\tledger", "The tool may not receive real values")
}
