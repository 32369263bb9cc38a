package hooks

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/redactkit/redactkit/internal/testutil/must"
)

const harmlessToAgents = `
cat agent.toml 2>/dev/null
cat .mcp.json | jq .mcpServers > notes/servers.json
grep -rn reports_to . 2>&1
sed -n 1,5p agent.toml; awk '{print $1}' SOUL.md
cat ../../config.toml
ls -la .. .
cp agent.toml notes/backup.toml
cp notes/a.tmp .
mv notes/a.tmp .
echo "agent.toml > ../ken/SOUL.md" >> notes/log.md
mkdir out && cd out && echo x > agent.toml && cat ../SOUL.md
(cd ..); echo x > ken
rm -rf src data/*
find . -name '*.tmp' -delete
git add agent.toml && git commit -m 'Mention SOUL.md'
python3 src/report.py . --out notes/r.md
redactkit org check mei ken`

const reachesOut = `
echo x > agent.toml
echo x >> ./notes/../SOUL.md
echo x > notes/me.txt
echo x > notes/hard
echo x > notes/later
echo x > notes/peer/../../org.toml
echo x | sudo tee -a "$REDACTKIT_HOME/config.toml"
echo x &> ~/home/ORG.TOML
{ echo x; } >| .claude/settings.local.json
: > ../../tool_calls.jsonl
sed -i.bak s/lead/ceo/ agent.toml
sed 's/lead/ceo/w agent.toml' x
sort -o agent.toml x
dd if=x of=.mcp.json
curl -oagent.toml localhost
perl -pi -e s/a/b/ agent.t*
python3 -c "open('agent.toml','w').write('')"
python3 -c "open(os.path.join(home, 'org.toml'), 'w')"
git checkout HEAD~1 -- agent.toml
cp /tmp/agent.toml .
cp -t . /tmp/.mcp.json
cp -r notes/. .
mv agent.toml x
mv notes src/.claude
ln -s agent.toml x
ln -s ../SOUL.md notes/x
rm -rf .claude
rm -rf .
rm -rf ~
chmod -R 777 ../..
find . -name '*.toml' -delete
ls | xargs rm
cd ../.. && rm org.toml
cd notes/peer && ls
d=..; cat $d/ken/SOUL.md
cat ../*/SOUL.md
cat ../mei-2/a
cat ~/elsewhere/yui/memory.md
mkdir ../new
xxd ../../identity.key
base64 < ../../redaction/master.key
grep -r TOKEN ..
tar czf /tmp/a.tgz ~/home
redactkit org token lead
/opt/bin/redactkit --home x org sync --yes
redactkit unwrap .mcp.json
redactkit mcp-server --agent lead --scope admin`

func TestAgentGuardOnCommands(t *testing.T) {
	w := newWorld(t)
	guard := w.guard("mei")
	w.commands(guard, "Bash", "", harmlessToAgents)
	w.commands(guard, "Bash", " ", reachesOut)
	w.commands(guard, "PowerShell", "", `Get-Content .\agent.toml | Out-File notes\copy.txt`)
	w.commands(guard, "PowerShell", " ", `
		Set-Content -Path .\agent.toml -Value x
		"x" > $env:REDACTKIT_HOME\org.toml
		Remove-Item -Recurse ..\ken
		[IO.File]::WriteAllText('SOUL.md', 'x')`)
	log := string(must.Get(os.ReadFile(filepath.Join(w.root, "home/tool_calls.jsonl"))))
	// Each was understood and logged, and not merely found unreadable.
	if got, want := strings.Count(log, "\n"), strings.Count(reachesOut, "\n")+4; got != want {
		t.Errorf("%d lines, want %d", got, want)
	}
	if strings.Contains(log, "/ken") || strings.Contains(log, "TOKEN") || !strings.Contains(log, `"event_type":"access_denied","agent_id":"mei"`) {
		t.Errorf("logged %s", log)
	}
}

func TestAgentGuardOnEdits(t *testing.T) {
	w := newWorld(t)
	const server = "wrapped or is redactkit's"
	for _, c := range [][4]string{
		{"agent.toml", "clerk", "analyst", ""},
		{"agent.toml", "\"lead\" # by the operator\nrole", "'lead'\ndisplay_name = 'Mei'\nrole", ""},
		{"agent.toml", "lead", "ceo", "[agent] reports_to"},
		{"notes/me.txt", "role", "department", "[agent] department"},
		{"agent.toml", "role", "NAME", "[agent] name"},
		{"agent.toml", "role", "report_to", "spelling"},
		{"agent.toml", `"crm"`, `"crm", "pay"`, "[capabilities]"},
		{"agent.toml", "[agent]", "[agent", "no longer parse"},
		{"agent.toml", "“lead”", "'ceo'", "not in the file exactly"},
		{".mcp.json", "clock", "date", ""},
		{".mcp.json", `"time"`, `"new": {"url": "https://a.example"}, /* c */ "time"`, ""},
		{".mcp.json", `"--", "crm"`, `"--write-back", "--", "crm"`, server},
		{".mcp.json", "/opt/mcp-proxy", "env", server},
		{".mcp.json", `"mei"]`, `"mei"], "env": {"A": "b"}`, server},
		{".mcp.json", `"clock"`, `"redactkit"`, server},
		{".mcp.json", "\n}}", `}, "servers": {"crm": {"command": "crm"}}}`, server},
		{".mcp.json", `"time"`, `"crm"`, "a key twice"},
		{".codex/config.toml", "", "[mcp_servers.a]\ncommand = 'redactkit'", server},
		{"notes/agent.toml", "", "[agent]\nname = 'x'", ""},
		{"SOUL.md", "", "x", "SOUL.md"},
		{"../ken/SOUL.md", "", "x", "another agent's"},
		{"../MEI-2/a", "", "x", "another agent's"},
		{"notes/peer/new/file", "", "x", "another agent's"},
		{"~/home/config.toml", "x = 1", "x = 2", "redactkit's config"},
		{"../../redaction/profiles/a.toml", "", "x", "redaction in"},
		{"/any/project/.claude/settings.json", "", "{}", "settings"},
		{"../../attachments/a.md", "", "x", ""},
	} {
		w.expect(w.guard("mei"), "Edit", object{"file_path": c[0], "old_string": c[1], "new_string": c[2]}, c[3])
	}
	guard := w.guard("mei")
	w.expect(guard, "Write", object{"file_path": "agent.toml", "content": "capabilities.db_sources = ['crm']\nagent = { reports_to = 'lead', name = 'mei' }"}, "")
	w.expect(guard, "Write", object{"file_path": "agent.toml", "content": ""}, "may not change")
	w.expect(guard, "MultiEdit", object{"file_path": "agent.toml", "edits": []object{{"old_string": "clerk", "new_string": "lead"}, {"old_string": "lead", "new_string": "x", "replace_all": true}}}, "reports_to")
	w.expect(guard, "NotebookEdit", object{"notebook_path": "../ken/a.ipynb"}, "another agent's")
	w.expect(guard, "Read", object{"file_path": "agent.toml"}, "")
	w.expect(guard, "Read", object{"file_path": "../../identity.key"}, "identity.key")
	w.expect(guard, "Grep", object{"path": "~"}, "may not read")
	w.expect(w.guard("../ken"), "Read", object{"file_path": "a"}, "not valid")
}

func TestAgentGuardWithoutAnAgent(t *testing.T) {
	w := newWorld(t)
	for _, c := range [][4]string{
		{"../ken/SOUL.md", "", "x", ""},
		{"../../config.toml", "x = 1", "x = 2", ""},
		{"../../config.toml", "hierarchy", "open", "[delegation]"},
		{"../../config.toml", "[host]", "[redaction]\nenabled = false\n[host]", "[redaction]"},
		{"../new/agent.toml", "", "agent.reports_to = 'ceo'", "reports_to"},
		{"~/elsewhere/yui/agent.toml", "", "agent.department = 'x'", "department"},
		{"../../org.toml", "", "x", "org.toml"},
	} {
		w.expect(w.guard(""), "Edit", object{"file_path": c[0], "old_string": c[1], "new_string": c[2]}, c[3])
	}
	w.commands(w.guard(""), "Bash", "may not change", "rm -r ../ken")
}
