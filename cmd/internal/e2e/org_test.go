package e2e

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
)

const orgChart = `schema = 1
agents.lead = { department = "sales" }
agents.mei = { reports_to = "lead", department = "sales" }
agents.yui = { department = "stock" }
`

func newTeam(t *testing.T, config string) *home {
	h := newHome(t, config)
	must(0, os.WriteFile(filepath.Join(h.dir, "org.toml"), []byte(orgChart), 0o600))
	return h
}

func TestOrgGateInTheProxy(t *testing.T) {
	const gated = "[delegation.tools]\nboard.echo = '$.to'\n"
	h := newTeam(t, "# nothing yet\n")
	p := h.pipe(proxy("board", append([]string{"--agent", "mei", "--write-back", "--"}, ownServer("puppet")...)...)...)
	p.initialize()
	lacks(t, p.call("send_to_agent", `{"agent_id":"yui"}`), "isError")
	token := anyToken.FindString(p.call("echo", `{"to":"A123456789"}`))

	h.configure(gated)
	contains(t, p.call("send_to_agent", `{"agent_id":"yui"}`), `"isError":true`, "mei may not give work to yui")
	contains(t, p.call("echo", `{"to":"yui"}`), "different_department")
	contains(t, p.call("echo", `{"to":"lead"}`), `"structuredContent":{"to":"lead"}`)
	refusal := p.call("echo", `{"to":"`+token+`"}`)
	log := string(must(os.ReadFile(filepath.Join(h.dir, "tool_calls.jsonl"))))
	contains(t, log, `"event_type":"delegation_denied"`, `"path_kind":"board.echo"`, "missing_department")
	lacks(t, refusal+log, "A123456789")

	h.configure("[delegation]\nallow = [['yui', 'mei']]\n" + gated)
	lacks(t, p.call("echo", `{"to":"yui"}`), "isError")
	h.configure("[delegation]\nrequire_identity_token = true\n")
	contains(t, p.call("echo", `{}`), "is not proven")
}

func TestOrgToolsOfTheServer(t *testing.T) {
	h := newTeam(t, "[delegation]\nrequire_identity_token = true\n[db_sources.crm]\ndriver = 'sqlite'\nurl = 'crm.db'\nallowed_tables = ['t']\n")
	token, _ := h.run("", redactkitPath, "org", "token", "lead")
	h.env = append(h.env, "REDACTKIT_AGENT_TOKEN="+strings.TrimSpace(token))
	lead := h.pipe(redactkitPath, "mcp-server", "--agent", "lead")
	lead.initialize()
	contains(t, lead.call("create_agent", `{"agent_id":"ken","reports_to":"mei"}`), `"reports_to":"mei"`)
	list := lead.call("list_agents", `{}`)
	contains(t, list, `"id":"ken"`)
	lacks(t, list, "yui")
	contains(t, lead.call("agent_status", `{"agent_id":"yui"}`), "not found or not visible")
	const grant = `{"agent_id":"ken","db_sources_add":["crm"]}`
	contains(t, lead.call("agent_update", grant), "needs the scope admin")

	admin := h.pipe(redactkitPath, "mcp-server", "--agent", "lead", "--scope", "admin")
	admin.initialize()
	contains(t, admin.call("agent_update", grant), `"db_sources":["crm"]`)
	if out, err := h.command(redactkitPath, "mcp-server", "--agent", "yui").CombinedOutput(); err == nil || !strings.Contains(string(out), "not this agent's") {
		t.Errorf("with another's token: %v, %s", err, out)
	}
}
