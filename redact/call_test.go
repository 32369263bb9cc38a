package redact

import (
	"encoding/json"
	"testing"

	"github.com/redactkit/redactkit/internal/testutil/must"
	"github.com/redactkit/redactkit/registry"
)

func TestAShortValueStaysMaskedWhenACallIsPreparedAgain(t *testing.T) {
	const config = crm + "[.tool_egress.send]\nrestore_args = true"
	for name, chain := range map[string]func(s *Session) ToolInterceptor{
		"a retry":         func(s *Session) ToolInterceptor { return s },
		"two managers":    func(s *Session) ToolInterceptor { return Chain(s, newSession(t, "profiles = ['general']")) },
		"a session twice": func(s *Session) ToolInterceptor { return Chain(s, s) },
	} {
		t.Run(name, func(t *testing.T) {
			s := newSession(t, config)
			tok := anyToken.FindString(must.Get(callTool(t, s, "select", customers, `[{"name":"Li"}]`)))
			call := &ToolCall{Tool: "send", Args: json.RawMessage(`{"to":"` + tok + `"}`)}
			interceptor := chain(s)
			equal(t, interceptor.BeforeCall(t.Context(), call), nil)
			equal(t, interceptor.BeforeCall(t.Context(), call), nil)
			equal(t, string(call.Args), `{"to":"Li"}`)
			equal(t, string(must.Get(interceptor.AfterCall(t.Context(), call, []byte(`"sent to Li"`)))), `"sent to `+tok+`"`)
		})
	}
}

func TestDryRunAppliesTheOriginsThatAToolDeclared(t *testing.T) {
	s := newSession(t, rule("db_field", "source = 'db'\nfields = ['customers.nick']"))
	call := &ToolCall{Tool: "report"}
	column := registry.Column{Source: registry.DB, Table: "customers", Name: "nick"}
	equal(t, must.Get(s.Masking(call)).Origin(t.Context(), "who", column), nil)
	report := must.Get(s.DryRun(t.Context(), call, []byte(`{"rows":[{"who":"al"}]}`)))
	equal(t, len(report.Hits), 1)
}

func TestMaskedAgreesWithTheMaskingOfAResult(t *testing.T) {
	for _, config := range []string{
		rule("db_field", "source = 'db'\nfields = ['customers.nick']"),
		rule("db_field", "source = 'db'\nfields = ['cust*.*']"),
		rule("json_path", "paths = ['$..nick']"),
		rule("json_path", "paths = ['$.rows[*].nick', '$.total']"),
		rule("json_path", "paths = ['$.rows']\nexclude_keys = ['total']"),
		rule("json_path", "paths = ['$']\nexclude_keys = ['rows']"),
		rule("json_path", "paths = ['$.rows[*].*']\nmatch_args = {table = 'orders'}"),
		rule("json_path", "paths = ['$.*[*].nick']\nmatch_result = {'/table' = 'customers'}"),
	} {
		s := newSession(t, config)
		for _, table := range []string{"customers", "orders"} {
			for _, name := range []string{"nick", "NICK", "id", "total"} {
				call := &ToolCall{Tool: "db_select", Args: []byte(`{"table":"` + table + `"}`)}
				column := registry.Column{Source: registry.DB, Table: table, Name: name}
				masked := must.Get(must.Get(s.Masking(call)).Masked(t.Context(), column))
				result := `{"table":"` + table + `","rows":[{"` + name + `":"al"}]}`
				var out struct{ Rows []map[string]string }
				equal(t, json.Unmarshal(must.Get(s.AfterCall(t.Context(), call, []byte(result))), &out), nil)
				if masked != (out.Rows[0][name] != "al") {
					t.Errorf("Masked(%s.%s) = %v under %s", table, name, masked, config)
				}
			}
		}
	}
}
