package redact

import (
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/redactkit/redactkit/internal/testutil/must"
	"github.com/redactkit/redactkit/registry"
)

func rule(kind, keys string) string {
	return "\n[.rules.r]\ntype = '" + kind + "'\ncategory = 'R'\n" + keys + "\n"
}

func TestText(t *testing.T) {
	const strict, none = "profiles = ['taiwan_strict']", "profiles = []"
	for _, c := range []struct{ config, text, want string }{
		{"", "2300000012345677 / 6200000012345678903", "<CREDIT_CARD> / <CREDIT_CARD>"},
		{"", "created 1760000000123", ""},
		{"", "peer ::ffff:198.51.100.23 left", "peer <IPV6> left"},
		{"", "{\"a\":\"Retry after authentication.\",\n\"retry_with_pin\":\"no\"}", ""},
		{"", fill("金鑰是ghp_{36}請保密"), "金鑰是<GITHUB_TOKEN>請保密"},
		{"", "携帯０９０－００００－１２３４、ＯＫ", "携帯<JP_PHONE>、ＯＫ"},
		{"", "🎉𠮷 mail kai@example.org ok", "🎉𠮷 mail <EMAIL> ok"},
		{"", "secret=Zq81mmTTx0pL", "secret=<SECRET>"},
		{"", "k\x00a\x00i\x00@\x00x\x00.\x00o\x00r\x00g\x00", "<EMAIL>\x00"},
		{rule("regex", `pattern = 'ab\S+'`), `x ab["cd"]9 next`, "x <R> next"},
		{"", `+  "氏名": "\"山田\"",` + "\n" + `-  "pin": 4821,`, `+  "氏名": "<PERSON>",` + "\n" + `-  "pin": "<SECRET>",`},
		{"", `"password": cfg.Password,`, ""},
		{"", "phone: [\"4155550132\"]", "phone: [\"<PHONE>\"]"},
		{"", "id 550e8400-e29b-41d4-a716-446655440000 v1.22.333 $1,234,567.89 2026-03-15T10:20:30Z d41d8cd98f00b204e9800998ecf8427e", ""},
		{strict, "身分證A123456789號 卡號4111111111111111", "身分證<TW_ID>號 卡號<CREDIT_CARD>"},
		{strict, "統編12345678,87654321", "統編<TW_BIZ_ID>,<TW_BIZ_ID>"},
		{strict, `{"vat":12345678}`, `{"vat":"<TW_BIZ_ID>"}`},
		{strict, "請寄給amy@x.com謝謝", "請寄給<EMAIL>謝謝"},
		{strict, "amy.0912345678@corp.com", "<TW_MOBILE>"},
		{strict, `{"n":"ID\nA123456789"}`, `{"n":"ID\n<TW_ID>"}`},
		{strict, "a123456789 A800000014 +886-912-345-678, (02)2345-6789, 378282246310005", "<TW_ID> <TW_ID> <TW_MOBILE>, <TW_LANDLINE>, <CREDIT_CARD>"},
		{"profiles = ['general']", fill("sk-proj-{40} github_pat_{22}_{59}"), "<OPENAI_KEY> <GITHUB_TOKEN>"},
		{"profiles = ['general', 'taiwan_strict', 'financial']", "20260924 CUSTOMER 999.999.999.999", ""},
		{"profiles = ['developer']", fill("-----BEGIN EC PRIVATE KEY-----\r\n{64}\r\n-----END EC PRIVATE KEY-----\r\n"), "<PEM_PRIVATE_KEY>\r\n"},
		{"", fill("{\"k\":\"-----BEGIN PRIVATE KEY-----\n{64}\n-----END PRIVATE KEY-----\"}"), "{\"k\":\"<PEM_PRIVATE_KEY>\n<PEM_PRIVATE_KEY>\"}"},
		{strict + "\n[.sources]\ntool_results = {mode = 'on', exclude_categories = ['TW_MOBILE']}", "0912345678@corp.com", "<EMAIL>"},
		{"[.sources]\ntool_results = {mode = 'on', only_categories = ['IPV4']}", "a@x.com 10.0.0.5", "a@x.com <IPV4>"},
		{"", `{"card":4111111111111111} {"amy@x.com":1}`, `{"card":"<CREDIT_CARD>"} {"<EMAIL>":1}`},
		{"[.rules.ipv4]\nenabled = false", "10.0.0.5", ""},
		{"enabled = false", "a@x.com", ""},
		{"allow = ['Help@X.com']\nallow_patterns = ['.*@y\\.com', '^10\\.', 'z\\.com']", "help@x.com b@y.com 10.0.0.5 c@z.com", "help@x.com b@y.com 10.0.0.5 <EMAIL>"},

		{none + rule("keyword", "values = ['orca', '青葉']"), "新orca案件は青葉さん、orcas ORCA my_orca", "新<R>案件は<R>さん、orcas <R> my_orca"},
		{none + rule("keyword", "values = ['王小', '王小明']"), "王小明", "<R>"},
		{none + rule("keyword", "values = ['Orca']\ncase_sensitive = true"), "orca Orca", "orca <R>"},
		{none + rule("keyword", "values = ['A棟', 'ガイア', 'Zoë']"), "BA棟 ｶﾞｲｱ ZOE\u0308", "B<R> <R> <R>"},
		{none + rule("regex", `pattern = 'EMP-\d{4}\b'`), "員工ＥＭＰ－１２３４號", "員工<R>號"},
		{none + rule("regex", `pattern = '（(?P<value>[^）]+)）'`), "山（たろう）と(x)", "山（<R>）と(<R>)"},
		{none + rule("regex", `pattern = '(?<=編號)\d+\b(?!%)'`), "𠮷編號123號 編號45%", "𠮷編號<R>號 編號45%"},
		{none + rule("regex", "pattern = '\\d{6,11}'\nvalidate = 'luhn'"), "79927398713 79927398710", "<R> 79927398710"},
		{none + rule("regex", "pattern = '\\d{4}'\ncontext = ['badge']"), "Badge: 1234\n\nroom 5678", "Badge: <R>\n\nroom 5678"},
	} {
		s := newSession(t, c.config)
		out := redacted(t, s, c.text)
		if c.want == "" {
			c.want = c.text
		}
		equal(t, categorised(out), c.want)
		equal(t, redacted(t, s, out), out)
		equal(t, restored(t, s, out, owner), c.text)
	}
}

func TestOneWayActions(t *testing.T) {
	vault := newSpyVault()
	session := func(action string) *Session {
		cfg := parsed(rule("regex", "pattern = '\\d{16}'\naction = '"+action+"'"))
		return newManager(t, cfg, &Options{Vault: vault, Key: testKey}).Session("alice", "chat")
	}
	const doc = `{"n":4111111111111111,"s":"x 4000007654321097"}`
	equal(t, redacted(t, session("partial"), doc), `{"n":"****1111","s":"x ****1097"}`)
	equal(t, redacted(t, session("label"), doc), `{"n":"[CREDIT_CARD]","s":"x [CREDIT_CARD]"}`)
	out, err := session("block").Redact(t.Context(), "a@x.com "+doc)
	equal(t, errors.Is(err, ErrBlocked) && out == "" && !strings.Contains(err.Error(), "4111"), true)
	equal(t, len(vault.batches), 0)
}

func TestPatternsCannotRunAway(t *testing.T) {
	for _, c := range [][3]string{
		{`(?=x)(x+x+)+y`, strings.Repeat("x", 60) + "!y", "ran out of time"},
		{`x.*y|x`, strings.Repeat("x", 50_000), "rereads the text"},
	} {
		_, err := newSession(t, "profiles = []"+rule("regex", "pattern = '"+c[0]+"'")).Redact(t.Context(), c[1])
		failsWith(t, err, "rule r", c[2])
		equal(t, strings.Contains(fmt.Sprint(err), "xxx"), false)
	}
}

func TestSourceModes(t *testing.T) {
	for _, c := range []struct {
		modes  string
		source Source
		want   string
	}{
		{"", UserInput, "<EMAIL> <R>"}, {"", SubAgent, "<EMAIL> <R>"}, {"system_prompt = 'on'", SystemPrompt, "<EMAIL> <R>"},
		{"system_prompt = 'selective'", SystemPrompt, "a@x.com <R>"}, {"user_input = 'off'", UserInput, "a@x.com Orca"},
		{"user_input = 'off'", CronContext, "<EMAIL> <R>"}, {"sub_agent = 'inherit'", SubAgent, "a@x.com Orca"},
	} {
		s := newSession(t, rule("keyword", "values = ['Orca']\napply_to_system_prompt = true")+"[.sources]\n"+c.modes)
		equal(t, categorised(redacted(t, s.From(c.source), "a@x.com Orca")), c.want)
	}
}

func TestFieldRules(t *testing.T) {
	path := func(keys string) string { return "profiles = []" + rule("json_path", keys) }
	column := func(keys string) string { return "profiles = []" + rule("db_field", keys) }
	const rows, masked = `{"rows":[{"name":"al"}]}`, `{"rows":[{"name":"<1>"}]}`
	big := `{"pad":"` + strings.Repeat("x", 5<<20) + `",`
	for _, c := range []struct{ config, tool, args, result, want string }{
		{path("paths = ['$.api_key']"), "x", "", `{"api_key":884213,"n":[1]}`, `{"api_key":"<1>","n":[1]}`},
		{path("paths = ['$.a']\nexclude_keys = ['id']"), "x", "", `{"a":{"id":1,"b":[true,null,"",{"id":2,"c":"d"}]}}`, `{"a":{"id":1,"b":["<1>",null,"",{"id":2,"c":"<2>"}]}}`},
		{path(`paths = ["$..x-y", "$.l[1]", "$['地址'].*"]`), "x", "", `{"p":[{"x-y":1}],"l":[2,3],"地址":{"k":4}}`, `{"p":[{"x-y":"<1>"}],"l":[2,"<2>"],"地址":{"k":"<3>"}}`},
		{path("paths = ['$.rows[*].name']"), "x", "", `{"content":[],"structuredContent":` + rows + `}`, `{"content":[],"structuredContent":` + masked + `}`},
		{path("paths = ['$.rows[*].name']"), "x", "", textResult("Found: " + rows), textResult("Found: " + masked)},
		{path("paths = ['$.rows[*].name']"), "x", "", textResult(big + rows[1:]), textResult(big + masked[1:])},
		{path("paths = ['$.rows[*].name']"), "x", "", textResult("plain"), textResult("plain")},
		{path("paths = ['$..name']\nmatch_tool = 'crm.sel*'"), "crm.select", "", rows, masked},
		{path("paths = ['$..name']\nmatch_tool = 'crm.sel*'"), "select", "", rows, rows},
		{path("paths = ['$..name']\nmatch_args = {source = 'crm', n = 1}"), "x", `{"source":"crm","n":1}`, rows, masked},
		{path("paths = ['$..name']\nmatch_args = {source = 'crm'}"), "x", `{"source":"erp"}`, rows, rows},
		{path("paths = ['$.v']\nmatch_result = {'/k' = 'pin'}"), "x", "", textResult("{\"k\":\"pin\",\"v\":1}\n{\"k\":\"n\",\"v\":2}"), textResult("{\"k\":\"pin\",\"v\":\"<1>\"}\n{\"k\":\"n\",\"v\":2}")},
		{column("source = 'duduclaw_db'\nfields = ['customers.*']"), "db_select", customers, `{"rows":[{"id":1,"a":"b"}],"row_count":1}`, `{"rows":[{"id":1,"a":"<1>"}],"row_count":1}`},
		{column("source = 'db'\nfields = ['customers.*']"), "db_select", customers, `{"data":[{"id":1,"a":"b"}]}`, `{"data":[{"id":1,"a":"<1>"}]}`},
		{column("source = 'db'\nfields = ['customers.name']"), "", "", rows, masked},
		{column("source = 'files'\nfields = ['名簿.xlsx.地址']"), "xlsx_read", "", `{"table":"名簿.xlsx","rows":[{"地址":"x"}]}`, `{"table":"名簿.xlsx","rows":[{"地址":"<1>"}]}`},
		{column("source = 'files'\nfields = ['a.csv.name']"), "csv_read", "", `{"table":"b.csv",` + rows[1:], `{"table":"b.csv",` + rows[1:]},
		{column("fields = ['crm.lead.email_from', 'crm.lead.city']"), "odoo_crm_leads", "", `[{"email":"e","city":"c"}]`, `[{"email":"<1>","city":"<2>"}]`},
		{column("connector = 'odoo'\nfields = ['res.partner.name']"), "odoo_search", `{"model":"sale.order"}`, `[{"name":"S1","partner_id":[7,"王小明"]}]`, `[{"name":"S1","partner_id":[7,"<1>"]}]`},
	} {
		s := newSession(t, c.config)
		out := must.Get(callTool(t, s, c.tool, c.args, c.result))
		if numbered(out) != c.want || restored(t, s, out, owner) != c.result {
			t.Errorf("%s\n got %.200s\nwant %.200s", c.config, numbered(out), c.want)
		}
	}
}

func TestANumberIsWrittenBackAsANumber(t *testing.T) {
	s := newSession(t, crm+"[.tool_egress.update]\nrestore_args = true")
	tok := anyToken.FindString(must.Get(callTool(t, s, "select", customers, `{"name":42}`)))
	call := &ToolCall{Tool: "update", Args: json.RawMessage(strings.ReplaceAll(`{"n":"T","s":"no. T","T":7300000000000000123}`, "T", tok))}
	equal(t, s.BeforeCall(t.Context(), call), nil)
	equal(t, string(call.Args), `{"n":42,"s":"no. 42","42":7300000000000000123}`)
}

func TestOneValueUnderTwoScopes(t *testing.T) {
	s := newSession(t, "profiles = []"+rule("json_path", "paths = ['$.a']")+
		"[.rules.hr]\ntype = 'json_path'\ncategory = 'R'\npaths = ['$.b']\nrestore_scope = {kind = 'all_scopes', scopes = ['HR']}")
	out := redacted(t, s, `{"a":"Anna Berg","b":"Anna Berg"}`)
	equal(t, numbered(restored(t, s, out, owner)), `{"a":"Anna Berg","b":"<1>"}`)
	equal(t, numbered(restored(t, s, out, Recipient{Scopes: []string{"HR"}})), `{"a":"<1>","b":"Anna Berg"}`)
}

func TestTokensKeepTheirMeaningAcrossMessages(t *testing.T) {
	s := newSession(t, "")
	first, second := redacted(t, s, "a@example.org"), redacted(t, s, "b@example.org, a@example.org")
	equal(t, numbered(first+" "+second), "<1> <2>, <1>")
	name := anyToken.FindString(redacted(t, s, `{"last_name":"O'Hara & <Co>"}`))
	equal(t, restored(t, s, "<td>&lt;"+name[1:len(name)-1]+"&gt;</td>", owner), "<td>O&#39;Hara &amp; &lt;Co&gt;</td>")
}

func TestDetectorSeesShortCellsInOneBatch(t *testing.T) {
	var asked [][]Sample
	detector := detectorFunc(func(samples []Sample) ([][]Entity, error) {
		asked = append(asked, samples)
		found := make([][]Entity, len(samples))
		for i, s := range samples {
			if at := strings.Index(s.Text, "王小明"); at >= 0 {
				found[i] = []Entity{{at + 1, at + 8, "private_person"}} // widened to whole characters
			}
		}
		return found, nil
	})
	var log strings.Builder
	s := newManager(t, Config{Profiles: []string{"ai_pii"}}, &Options{Detector: detector, Audit: &log}).Session("alice", "chat")
	equal(t, categorised(redacted(t, s, `[{"c":"王小明","n":1},{"c":"王小明"},{"d":"🎉𠮷 王小明 ok"}]`)), `[{"c":"<PERSON>","n":1},{"c":"<PERSON>"},{"d":"🎉𠮷 <PERSON> ok"}]`)
	equal(t, fmt.Sprint(asked), "[[{王小明 c 0 0  false} {🎉𠮷 王小明 ok d 0 0  false}]]")
	equal(t, strings.Contains(log.String(), `"engine":"ner","model_revision":"r1"`), true)
}

func TestIdentityRule(t *testing.T) {
	people := fstest.MapFS{
		"a.md": {Data: []byte("\ufeff---\r\ndisplay_name: \"Anna Berg\"\r\n---\r\n# notes")}, "b.md": {Data: []byte("no front matter")},
	}
	var warnings []string
	cfg := parsed("profiles = []" + rule("identity", "source = 'wiki'"))
	m := newManager(t, cfg, &Options{People: people, Warn: func(w string) { warnings = append(warnings, w) }})
	equal(t, categorised(redacted(t, m.Session("alice", "chat"), "ask ANNA BERG")), "ask <R>")
	equal(t, len(warnings), 1)
	_, err := New(cfg, nil)
	failsWith(t, err, "people folder")
}

func TestBinaryContent(t *testing.T) {
	encode := func(s string) string { return base64.StdEncoding.EncodeToString([]byte(s)) }
	blob := func(data string) string {
		return `{"type":"resource","resource":{"uri":"file:///a","mimeType":"application/octet-stream","blob":"` + encode(data) + `"}}`
	}
	both := func(block string) string {
		return `{"content":[` + block + `],"structuredContent":{"content":[` + block + `]}}`
	}
	s := newSession(t, "allow_binary = ['cam.*']")
	out := must.Get(callTool(t, s, "fs.read", "", both(blob("email\nkai@example.org\n"))))
	equal(t, out, both(blob("email\n"+redacted(t, s, "kai@example.org")+"\n")))
	equal(t, must.Get(callTool(t, s, "fs.read", "", both(blob("\xff\xfea\x00@\x00x\x00.\x00j\x00p\x00")))), both(blob(redacted(t, s, "a@x.jp"))))
	for _, block := range []string{blob("\x89PNG\x00"), blob("%PDF-1.4 x"), `{"type":"image","data":"` + encode("\x89PNG\x00") + `","mimeType":"image/png"}`} {
		out := must.Get(callTool(t, s, "fs.read", "", both(block)))
		equal(t, json.Valid([]byte(out)) && strings.Count(out, "binary content withheld") == 2 && !strings.Contains(out, `"blob"`) && !strings.Contains(out, `"data"`), true)
		equal(t, must.Get(callTool(t, s, "cam.shoot", "", both(block))), both(block))
	}
}

func TestMasking(t *testing.T) {
	s := newSession(t, "profiles = ['cues']"+rule("db_field", "source = 'db'\nfields = ['staff.name']")+
		"[.rules.p]\ntype = 'json_path'\ncategory = 'P'\npaths = ['$.rows[*].pay']\nmatch_tool = 'db_select'\nmatch_args = {source = 'hr', table = 'staff'}")
	tok := anyToken.FindString(must.Get(callTool(t, s, "db_select", `{"table":"staff"}`, `{"rows":[{"name":42}]}`)))
	call := &ToolCall{Tool: "db_query", Args: json.RawMessage(`{"source":"hr","v":"` + tok + `"}`), KeepTokens: true}
	equal(t, s.BeforeCall(t.Context(), call), nil)
	m := must.Get(s.Masking(call))
	for column, want := range map[string]bool{"staff.NAME": true, "staff.pay": true, "pets.last_name": true, "staff.city": false, "pets.name": false} {
		table, name, _ := strings.Cut(column, ".")
		equal(t, must.Get(m.Masked(t.Context(), registry.Column{Source: registry.DB, Table: table, Name: name})), want)
	}
	equal(t, string(must.Get(m.Resolve(t.Context(), tok))), "42")
	equal(t, must.Get(m.Resolve(t.Context(), "Oslo")) == nil, true)
	for _, bad := range []string{tok + "%", tok[:len(tok)-2], "<REDACT:R:0123456789abcdef>"} {
		_, err := m.Resolve(t.Context(), bad)
		failsWith(t, err, "token")
	}
	equal(t, m.Origin(t.Context(), "x", registry.Column{Source: registry.DB, Table: "staff", Name: "name"}), nil)
	out := must.Get(s.AfterCall(t.Context(), call, json.RawMessage(`{"rows":[{"x":"al","y":"bo","echo":42}]}`)))
	equal(t, categorised(out), `{"rows":[{"x":"<R>","y":"bo","echo":"<R>"}]}`)
}

func TestDryRunStoresNothing(t *testing.T) {
	vault, log := newSpyVault(), &brokenWriter{broken: true}
	s := newManager(t, parsed(crm), &Options{Vault: vault, Key: testKey, Audit: log}).Session("alice", "chat")
	report := must.Get(s.DryRun(t.Context(), &ToolCall{Tool: "select"}, []byte(textResult(`[{"name":"王小明"}]`))))
	equal(t, numbered(fmt.Sprint(*report)), "{[{/content/0/text#/0/name names NAME <1> 王** sure field_rule}] 1 true}")
	equal(t, len(vault.batches), 0)
}
