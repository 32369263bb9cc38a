package admin

import (
	"database/sql"
	"encoding/json"
	"fmt"
	"path/filepath"
	"strings"
	"testing"

	"github.com/redactkit/redactkit/internal/testutil/must"
	"github.com/redactkit/redactkit/internal/testutil/testdb"
)

func TestUpdate(t *testing.T) {
	const config = "# Mine\n[redaction]\nprofiles = [\"general\"] # few\n\n[other]\nx = 1\n"
	f := newFixture(t, config)
	const rule = `{"type":"db_field","source":"db","fields":["customers.name"],"category":"NAME","priority":70}`
	f.ask("redaction.update", `{"rules":{"a":`+strings.Replace(rule, `"db"`, `"nowhere"`, 1)+`},"allow":["x"]}`, "nothing was saved", "rules.a.source")
	f.ask("redaction.update", `{"key":"secret://env/X"}`, "-32602")
	f.ask("redaction.update", `{"profiles":["ai_pii"]}`, "nothing was saved", "model")
	if f.config() != config {
		t.Fatalf("a refused save left %s", f.config())
	}
	create := `{"rules":{"a":` + rule + `},"expect":{"rules":{"a":null},"profiles":["general"]}}`
	f.ask("redaction.update", create, `"applied":true,"warning":null`)
	f.ask("redaction.update", create, "-32009")
	f.has(f.config(), "# Mine", "# few", "[other]\nx = 1", "priority = 70\n")

	const call = `"tool":"db_select","args":{"table":"customers"}`
	for _, sample := range []string{`{"rows":[{"name":"王小明"}]}`, `"{\"rows\":[{\"name\":\"王小明\"}]}"`} {
		f.ask("redaction.dry_run", `{"sample_text":"x","sample_json":`+sample+`,`+call+`}`,
			`"pointer":"/rows/0/name","rule_id":"a","category":"NAME","token":"<REDACT:NAME:`, `"token_count":1,"restored_ok":true`, "!王")
	}
	f.ask("redaction.dry_run", `{"sample_json":"{王"}`, "not valid JSON", "!王")
	f.ask("redaction.update", `{"rules":{"a":null},"enabled":false,"expect":{"rules":{"a":`+rule+`}}}`, `"applied":false`, "switched off")
	f.ask("redaction.get", "{}", `"enabled":false`, `"rules":{}`, `"poison":null`, `"requires_model":true`)
	f.ask("redaction.playground", `{"text":"mei@example.com"}`, `"redacted":"mei@example.com"`)
}

func TestMending(t *testing.T) {
	f := newFixture(t, "[redaction\n[db_sources.a]\nurl = \"postgres://u:hush@h/d\"\n")
	f.write("redaction/profiles/custom.toml", "[meta")
	f.ask("redaction.get", "{}", `"poison":{"reason":`, "config.toml:1", "!hush")
	f.ask("redaction.update", `{"enabled":true}`, "config.toml:1")
	f.ask("redaction.custom_rules.list", "{}", "custom.toml:1")
	files := resultOf[struct{ Files []textFile }](f.ask("config.get", "{}", "!hush"))
	files.Files[0].Text, files.Files[1].Text = strings.Replace(files.Files[0].Text, "\n", "]\n", 1), "[meta]\nname = 'x'"
	params := string(must.Get(json.Marshal(files)))
	f.ask("config.save", params, `"applied":true`)
	f.ask("config.save", params, "-32009")
	f.ask("config.save", `{"files":[{"name":"profiles/../master.key"}]}`, "-32602")
	f.has(f.config(), "[redaction]\n", "u:hush@h")
	f.ask("redaction.get", "{}", `"poison":null`)
	f.ask("db_sources.list", "{}", `"problem"`, "!hush")

	f.write("config.toml", "redaction.vault = 'floppy'")
	f.ask("redaction.update", `{"allow":["x"]}`, `"applied":false`, "redaction.vault must be")
}

func TestProposals(t *testing.T) {
	f := newFixture(t, "")
	db := must.Get(sql.Open("sqlite3", f.home.Path("crm.db")))
	must.Get(db.Exec(`CREATE TABLE customers (id, name, "氏名", "home phone", reach, note, active); CREATE TABLE products (name, ipAddress);
		INSERT INTO customers VALUES (1, 'Wombat', '山田', 'n/a', 'a@example.com', 'a long note about a@example.com and much else', 1), (2, '', '', '', NULL, '', 0)`))
	must.Do(db.Close())
	f.ask("db_sources.upsert", `{"label":"客戶","driver":"sqlite","url":"crm.db","allowed_tables":["*"]}`, `"name":"db_`)
	name := `{"name":"` + resultOf[struct{ Sources []database }](f.ask("db_sources.list", "{}", `"url":"crm.db"`)).Sources[0].Name + `"}`
	var got []string
	rules := object{}
	for _, p := range resultOf[struct{ Proposals []proposal }](f.ask("db_sources.propose", name, "!Wombat", "!example.com")).Proposals {
		got, rules[p.RuleID] = append(got, fmt.Sprint(p.Column, ":", p.Category, p.Matched)), p.Rule
	}
	if want := "[name:PERSON0 氏名:PERSON1 home phone:PHONE0 reach:EMAIL1 ipAddress:IPV40]"; fmt.Sprint(got) != want {
		t.Errorf("got %v, want %s", got, want)
	}
	f.ask("redaction.update", string(must.Get(json.Marshal(object{"rules": rules}))), `"applied":true`)
	f.ask("db_sources.propose", name, `"proposals":[]`)
}

func TestADatabasesCredentialStaysHere(t *testing.T) {
	server := testdb.MariaDB(t)
	server.Exec("CREATE TABLE customers (name text)")
	f := newFixture(t, "")
	const source = `{"label":"CRM","driver":"mysql","allowed_tables":["customers"],`
	f.ask("db_sources.upsert", source+`"url":"`+server.URL+`"}`, `"name":"crm"`)
	row := resultOf[struct{ Sources []json.RawMessage }](f.ask("db_sources.list", "{}", `"url":""`, "!v1:", "!"+testdb.Password)).Sources[0]
	f.ask("db_sources.test", `{"name":"crm","driver":"mysql"}`, `"name":"customers"`, "!"+testdb.Password)
	f.ask("db_sources.test", `{"name":"crm","driver":"sqlite"}`, "url is required")
	edit := source + `"name":"crm","max_rows":5,"expect":` + string(row) + "}"
	f.ask("db_sources.upsert", edit, `"ok":true`)
	f.ask("db_sources.upsert", edit, "-32009")
	f.ask("db_sources.tables", `{"name":"crm"}`, `"name":"customers"`)
	f.has(f.config(), "url_enc", "max_rows = 5", "!"+testdb.Password)

	// A stale grant must not reach a new source that happens to get the same name.
	f.ask("agents.update", `{"changes":[{"id":"mei","create":true,"db_sources":["crm"]}]}`, `"ok":true`)
	f.write("config.toml", "[redaction]\n")
	f.ask("db_sources.upsert", source+`"url":"secret://env/NOT_SET_HERE"}`, `"name":"crm_2"`)
	f.ask("agents.list", "{}", `"stale_db_sources":["crm"]`)
}

func TestTeam(t *testing.T) {
	f := newFixture(t, "")
	f.ask("agents.update", `{"changes":[{"id":"a","create":true,"display_name":"Ann"},{"id":"b","create":true,"reports_to":"a"}]}`, `"ok":true`)
	f.ask("agents.update", `{"changes":[{"id":"b","department":"x"},{"id":"a","reports_to":"b"}]}`, `"error"`)
	f.ask("agents.update", `{"changes":[{"id":"b","department":"x","expect":{"id":"b"}}]}`, "-32009")
	f.ask("agents.list", "{}", `"reports_to":"a"`, `!"x"`)
	f.ask("delegation.set", `{"allow":[["Ann","b"]],"expect":{"allow":[]}}`, `"allow":[["a","b"]]`, `"policy":"department"`)
	f.ask("delegation.set", `{"allow":[],"expect":{"allow":[]}}`, "-32009")
	f.ask("delegation.set", `{"allow":[["a","ghost"]]}`, "ghost", `"error"`)
	f.ask("delegation.set", `{"policy":"open"}`, `"allow":[["a","b"]]`, `"policy":"open"`)
}

func TestRemovingAnAgent(t *testing.T) {
	f := newFixture(t, "")
	f.ask("delegation.get", "{}", `"enforced":false`)
	f.ask("agents.update", `{"changes":[{"id":"a","create":true},{"id":"b","create":true,"reports_to":"a"},
		{"id":"c","create":true,"reports_to":"b"}]}`, `"ok":true`)
	f.write("agents/b/notes.md", "kept")
	f.write("config.toml", `delegation.allow = [["b", "c"], ["ghost", "a"]]`)
	f.ask("delegation.set", `{"policy":"hierarchy"}`, `"enforced":true`, `"policy":"hierarchy"`)
	f.ask("agents.remove", `{"id":"b"}`, `"ok":true`)
	f.ask("agents.remove", `{"id":"../agents"}`, "no agent has that id")
	f.ask("agents.list", "{}", `"reports_to":"a"`, `!"b"`)
	f.ask("delegation.get", "{}", `"allow":[["ghost","a"]]`)
	if kept, _ := filepath.Glob(f.home.Path("agents", ".removed", "b-*", "notes.md")); len(kept) != 1 {
		t.Error("the agent's files are lost")
	}
	f.ask("agents.update", `{"changes":[{"id":"b","create":true}]}`, `"ok":true`)
}
