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

func newTeam(t *testing.T, config string) *Home {
	h := NewHome(t, config)
	must(0, os.WriteFile(filepath.Join(h.Dir, "org.toml"), []byte(orgChart), 0o600))
	return h
}

func TestOrgGateInTheProxy(t *testing.T) {
	const gated = "[delegation.tools]\nboard.echo = '$.to'\n"
	h := newTeam(t, "# nothing yet\n")
	p := h.Pipe(proxy("board", append([]string{"--agent", "mei", "--write-back", "--"}, ownServer("puppet")...)...)...)
	p.Initialize()
	Lacks(t, p.Call("send_to_agent", `{"agent_id":"yui"}`), "isError")
	token := anyToken.FindString(p.Call("echo", `{"to":"A123456789"}`))

	h.Configure(gated)
	Contains(t, p.Call("send_to_agent", `{"agent_id":"yui"}`), `"isError":true`, "not give work to yui")
	Contains(t, p.Call("echo", `{"to":"yui"}`), "different_department")
	Contains(t, p.Call("echo", `{"to":"lead"}`), `"structuredContent":{"to":"lead"}`)
	refusal := p.Call("echo", `{"to":"`+token+`"}`)
	log := string(must(os.ReadFile(filepath.Join(h.Dir, "tool_calls.jsonl"))))
	Contains(t, log, `"event_type":"delegation_denied"`, `"path_kind":"board.echo"`, "missing_department")
	Lacks(t, refusal+log, "A123456789")

	h.Configure("[delegation]\nallow = [['yui', 'mei']]\n" + gated)
	Lacks(t, p.Call("echo", `{"to":"yui"}`), "isError")
	h.Configure("[delegation]\nrequire_identity_token = true\n")
	Contains(t, p.Call("echo", `{}`), "is not proven")
}

func TestOrgToolsOfTheServer(t *testing.T) {
	h := newTeam(t, "[delegation]\nrequire_identity_token = true\n[db_sources.crm]\ndriver = 'sqlite'\nurl = 'crm.db'\nallowed_tables = ['t']\n")
	token, _ := h.Run("", RedactkitPath, "org", "token", "lead")
	h.Env = append(h.Env, "REDACTKIT_AGENT_TOKEN="+strings.TrimSpace(token))
	lead := h.Pipe(RedactkitPath, "mcp-server", "--agent", "lead")
	lead.Initialize()
	Contains(t, lead.Call("create_agent", `{"agent_id":"ken","reports_to":"mei"}`), `"reports_to":"mei"`)
	list := lead.Call("list_agents", `{}`)
	Contains(t, list, `"id":"ken"`)
	Lacks(t, list, "yui")
	Contains(t, lead.Call("agent_status", `{"agent_id":"yui"}`), "not found or not visible")
	const grant = `{"agent_id":"ken","db_sources_add":["crm"]}`
	Contains(t, lead.Call("agent_update", grant), "needs the scope admin")

	admin := h.Pipe(RedactkitPath, "mcp-server", "--agent", "lead", "--scope", "admin")
	admin.Initialize()
	Contains(t, admin.Call("agent_update", grant), `"db_sources":["crm"]`)
	if out, err := h.Command(RedactkitPath, "mcp-server", "--agent", "yui").CombinedOutput(); err == nil || !strings.Contains(string(out), "not this agent's") {
		t.Errorf("with another's token: %v, %s", err, out)
	}
}
