package admin

import "testing"

func TestWriteBackFollowsASourcesTools(t *testing.T) {
	f := newFixture(t, "[redaction.tool_egress.\"erp.*\"]\ncategories = [\"EMAIL\"]\n")
	const restore = `,"write_back":{"restore_args":"restore"}`
	save := func(name, tools, more string, parts ...string) {
		t.Helper()
		f.ask("data_sources.upsert", `{"name":"`+name+`","source":{"tools":`+tools+`,"table":"t"}`+more+`}`, parts...)
	}
	gets := func(tool string, parts ...string) {
		t.Helper()
		f.ask("write_back.get", `{"tools":["`+tool+`"]}`, parts...)
	}
	save("erp", `["erp.a"]`, restore, `"applied":true`)
	gets("erp.a", `"key":"erp.a","restore_args":"restore"`, `"categories":["EMAIL"]`)
	gets("erp.b", `"key":"erp.*","restore_args":"deny"`)
	gets("erp.*", `"exceptions":["erp.a"]`)
	gets("a", `"exceptions":["erp.a"]`)

	// A second source on the server changes nothing of the first's, unless it says so.
	save("two", `["erp.b"]`, `,"write_back":{"restore_args":"deny"}`, `"applied":true`)
	save("two", `["erp.a"]`, `,"write_back":{"restore_args":"deny"}`, "also a tool of the source erp")
	gets("erp.a", `"restore_args":"restore"`)
	save("two", `["erp.a"]`, `,"write_back_tools":{"erp.a":{"restore_args":"passthrough"}}`, `"applied":true`)
	gets("erp.a", `"restore_args":"passthrough"`, `"sources":["erp","two"]`)

	save("erp", `["hr.c"]`, "", `"applied":true`)
	gets("hr.c", `"key":"","restore_args":"deny"`)
	f.ask("data_sources.remove", `{"name":"two","dry_run":true}`, `"write_back":["erp.*","erp.a"]`)
	gets("erp.a", `"restore_args":"passthrough"`)
	f.ask("data_sources.remove", `{"name":"two"}`, `"ok":true`)
	f.ask("redaction.get", "{}", `"tool_egress":{}`)
	f.ask("data_sources.upsert", `{"source":{"label":"Odoo","tools":["a"],"table":"t"}}`, `"name":"odoo_2"`)
}

func TestASourceGoesWithItsRulesOnlyIfAsked(t *testing.T) {
	f := newFixture(t, "[redaction.data_sources.erp]\ntools = ['erp.a']\ntable = 't'\n"+
		"[redaction.rules.r]\ntype = 'db_field'\nsource = 'erp'\nfields = ['t.a']\ncategory = 'A'\n")
	f.ask("data_sources.remove", `{"name":"erp"}`, "the field rule r uses this source")
	f.ask("data_sources.remove", `{"name":"erp","dry_run":true}`, `"rules":["r"]`)
	f.ask("data_sources.remove", `{"name":"erp","remove_rules":["r"]}`, `"applied":true`)
	f.has(f.config(), "!erp")
}
