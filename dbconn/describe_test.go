package dbconn

import (
	"context"
	"strings"
	"testing"

	"github.com/redactkit/redactkit/internal/testutil/must"
)

func testDescribe(f *fixture) {
	const relation = `"relations":[{"table":"orders","columns":["customer_id"],"references":"customers","referencedColumns":["id"]}]`
	f.gives("describe_table", `"table":"orders"`, relation)
	f.gives("describe_table", `"table":"customers"`, relation, `"primaryKey":["id"],"uniqueKeys":[["name"]]`,
		`"nullable":true,"masked":true},{"name":"city"`, `"nullable":false,"masked":false},{"name":"salary"`)
	f.gives("describe_view", `"table":"nested"`, `"kind":"view"`, `"masked":true},{"name":"city"`, `"masked":false}]`)
	warnings := strings.Join(must.Get(f.source.Warnings(context.Background())), "")
	if strings.Contains(warnings, "over-privileged") == f.is("sqlite") {
		f.Errorf("warnings: %q", warnings)
	}
}

func TestSupportAgent(t *testing.T) {
	t.Parallel()
	f := open(t, "postgres")
	f.exec(`CREATE ROLE support_agent NOLOGIN; GRANT SELECT, INSERT ON orders TO support_agent; GRANT SELECT (id) ON pets TO support_agent;
		ALTER TABLE orders ENABLE ROW LEVEL SECURITY; CREATE POLICY own ON orders FOR SELECT USING (city = 'Osaka' AND 'policy-text' <> '');
		ALTER TABLE customers ENABLE ROW LEVEL SECURITY, FORCE ROW LEVEL SECURITY;
		COMMENT ON TABLE customers IS 'Who buys | <b>'; COMMENT ON COLUMN customers.city IS 'Where they live';
		CREATE ROLE reader LOGIN PASSWORD 'r'; GRANT SELECT ON pets TO reader`)
	if out := f.gives("describe_table", `"table":"orders"`, `"rowSecurity":{"enabled":true,"forced":false,"hasPolicies":true,"note":"`); strings.Contains(out, "privileges") ||
		strings.Contains(out, "insertable") || strings.Contains(out, "policy-text") {
		t.Error(out)
	}
	f.source.Role, f.source.RespectPrivileges = "support_agent", true
	f.gives("describe_table", `"table":"public.customers"`, `"qualifiedName":"public.customers"`, "Where they live", "default-deny",
		`"privileges":{"role":"support_agent","select":false,"insert":false,"update":false,"delete":false}`, `"forced":true,"hasPolicies":false`)
	f.gives("describe_table", `"table":"orders"`, `"select":true,"insert":true,"update":false`, `"selectable":true,"insertable":true,"updatable":false`)
	f.gives("db_select", `"table":"orders","columns":["id"]`, `[{"id":12}]`)
	f.gives("db_query", sqlArg("SELECT id, current_user AS u FROM orders"), `[{"id":12,"u":"support_agent"}]`)
	f.refuses("db_select", `"table":"customers"`, "permission denied")

	tables := must.Get(f.source.Tables(context.Background(), nil))
	shown := Readable(tables)
	if len(tables) != 6 || len(shown) != 2 || shown[0].Name != "orders" || len(shown[0].Relations) != 0 || len(shown[1].Columns) != 1 {
		t.Errorf("%d tables for an agent, and for a person %+v", len(tables), shown)
	}
	_, address, _ := strings.Cut(f.source.URL, "@")
	reader := Source{Driver: "postgres", URL: "postgres://reader:r@" + address, AllowedTables: []string{"pets"}}
	if warnings := must.Get(reader.Warnings(context.Background())); warnings != nil {
		t.Error(warnings)
	}
}
