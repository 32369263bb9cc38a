package admin

import "testing"

func TestTheStatusIsTheEngines(t *testing.T) {
	f := newFixture(t, "")
	for config, want := range map[string]string{
		"[redaction]":                            `"state":"on"`,
		"redaction.profiles = []":                `"state":"nothing"`,
		"redaction.sources.tool_results = 'off'": `"state":"nothing"`,
		"redaction.enabled = false":              `"state":"off"`,
		"redaction.enabeld = false":              `"state":"broken"`,
		"delegation.policy = 7":                  `"state":"broken"`,
	} {
		f.write("config.toml", config)
		f.ask("redaction.get", "{}", want)
	}
	f.write("config.toml", "delegation.policy = 7")
	f.ask("redaction.update", `{"allow":["x"]}`, `"applied":false`, "delegation.policy")
}

func TestSetsStayAsTheyWereSwitched(t *testing.T) {
	f := newFixture(t, "redaction.profiles = ['general']")
	set := func(name, enabled string) {
		f.ask("redaction.profiles.set_enabled", `{"name":"`+name+`","enabled":`+enabled+`}`, `"ok":true`)
	}
	set("general", "false")
	f.ask("redaction.get", "{}", `"profiles":[]`, `"state":"nothing"`)
	const rule = `"label":"Bird","kind":"keyword","keywords":["heron"]`
	f.ask("redaction.custom_rules.upsert", "{"+rule+"}", `"applied":true`)
	f.ask("redaction.get", "{}", `"rules":{"bird":"custom"}`)
	set("financial", "true")
	set("general", "true")
	f.ask("redaction.get", "{}", `"profiles":["general","financial","custom"]`, `"credit_card":"financial"`)
	set("custom", "false")
	f.ask("redaction.custom_rules.upsert", `{"id":"bird","keep_off":true,`+rule+"}", `"applied":false`, "switched off")
}
