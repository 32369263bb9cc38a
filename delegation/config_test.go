package delegation

import (
	"bytes"
	"reflect"
	"strings"
	"testing"

	"github.com/redactkit/redactkit/internal/testutil/must"
)

const sampleConfig = `
[other]
x = 1
[delegation]
policy = " Hierarchy"
require_identity_token = true
allow = [["a", " b"], ["x", "x"], ["a"], ["a", ""], "c", ["a", 1], ["c", "d"]]
[delegation.tools]
board.assign = "$.owner"
"chat.notify" = ""
[acp]
trusted = true
port = 1
`

func TestParseConfig(t *testing.T) {
	cfg, warnings, err := ParseConfig("c", []byte("\ufeff"+strings.ReplaceAll(sampleConfig, "\n", "\r\n")))
	want := Config{Hierarchy, [][2]string{{"a", "b"}, {"c", "d"}}, map[string]string{"board.assign": "$.owner", "chat.notify": ""}, true, true}
	if err != nil || !reflect.DeepEqual(cfg, want) || len(warnings) != 4 || !strings.HasPrefix(warnings[0], "c:7: delegation.allow: entry 3 ") {
		t.Errorf("got %+v, %q, %v", cfg, warnings, err)
	}
	if cfg, warnings, _ := ParseConfig("c", []byte("delegation.policy = 'opne'")); cfg.Policy != Department || len(warnings) != 1 {
		t.Errorf("an unknown policy: %+v, %q", cfg, warnings)
	}
	for text, want := range map[string]string{
		"[Delegation]": `did you mean "delegation"`, "delegation.require_identity_tokens = true": "did you mean", "acp.trusted = 'yes'": "true or false",
		"require_identity_token = true": "belongs under", "delegation.tools.t = '$'": "a path is", "delegation.tools.t = '$.a[?(@.b)]'": "a path is",
		"delegation.tools.'s.*' = 'a'": "in full", "delegation.tools = {t = 'a', T = 'b'}": "twice", "delegation.tools.t = false": "a string",
	} {
		if _, _, err := ParseConfig("c", []byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", text, err)
		}
	}
}

func TestParseChartRefusals(t *testing.T) {
	for text, want := range map[string]string{
		"": "is empty", "schema = 2": "schema 1", "[agents.cron]": "reserved", "[agent.a]": `did you mean "agents"`,
		"[agents.a]\nreport_to = 'b'": "o:2: agents.a.report_to: unknown key", "[agents.a]\n[agents.a]": "not valid TOML",
	} {
		if _, err := ParseChart("o", []byte(text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: %v", text, err)
		}
	}
}

func TestIdentity(t *testing.T) {
	key := bytes.Repeat([]byte{1}, 32)
	token := must.Get(IdentityToken(key, "mei"))
	if err := VerifyIdentity(key, "mei", strings.ToUpper(token)+"\r\n"); err != nil {
		t.Error(err)
	}
	for name, err := range map[string]error{
		"another agent": VerifyIdentity(key, "ken", token), "another key": VerifyIdentity(make([]byte, 32), "mei", token),
		"no token": VerifyIdentity(key, "mei", ""), "no key": VerifyIdentity(nil, "mei", ""), "a short key": VerifyIdentity(key[:31], "mei", token),
		"a reserved name": VerifyIdentity(key, "cron", token), "half a token": VerifyIdentity(key, "mei", token[:32]),
	} {
		if err == nil || strings.Contains(err.Error(), token[:32]) {
			t.Errorf("%s: %v", name, err)
		}
	}
}

// What parses must make an Org.
func FuzzParse(f *testing.F) {
	f.Add(sampleConfig, "schema = 1\n[agents.a]\nreports_to = 'a'")
	f.Fuzz(func(t *testing.T, config, chart string) {
		cfg, _, _ := ParseConfig("c", []byte(config))
		agents, _ := ParseChart("o", []byte(chart))
		if org, err := NewOrg(agents, cfg); err != nil || len(org.Visible(Dashboard)) != len(agents) {
			t.Fatal(err)
		}
	})
}
