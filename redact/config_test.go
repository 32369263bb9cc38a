package redact

import (
	"strings"
	"testing"
	"testing/fstest"

	"github.com/redactkit/redactkit/internal/testutil/must"
)

func TestEveryMistakeIsReportedAtOnce(t *testing.T) {
	_, err := New(parsed(`enabeld = true
profiles = ["genral", "mine"]
vault_ttl_hours = "long"
[.rules.a]
type = "regex"
category = "email"
pattern = 'x*'
[.rules.b]
type = "keyword"
category = "B"
values = [" "]
pattern = "hunter2("
restore_scope = { kind = "all_scopes", scopes = [] }
[.rules.c]
type = "db_field"
category = "C"
source = "nowhere"
[.data_sources.odoo]
[.data_sources.two]
tools = []
table = "t"
table_arg = "t"
record_paths = ["rows"]
[.tool_egress."a*b"]
restore_args = "yes"
[.sources]
tool_result = "on"
[.rules.d]
type = "regex"
category = "D"
pattern = "hunter2("
validate = "crc"
`), &Options{Profiles: fstest.MapFS{"mine.toml": {Data: []byte("[meta]\n[rules.x]\ntype = 'regexp'\ncategory = 'X'")}}})
	failsWith(t, err,
		`config.toml:2: redaction.enabeld: unknown key; did you mean "enabled"?`, `config.toml:3: redaction.profiles.genral:`, `did you mean "general"?`,
		"config.toml:4: redaction.vault_ttl_hours: must be a whole number", "config.toml:7: redaction.rules.a.category:",
		"config.toml:8: redaction.rules.a.pattern: the pattern can match an empty text", "config.toml:12: redaction.rules.b.values:",
		"config.toml:13: redaction.rules.b.pattern: is not a key of a keyword rule", "config.toml:14: redaction.rules.b.restore_scope:",
		"config.toml:18: redaction.rules.c.source:", "config.toml:19: redaction.data_sources.odoo: is built in",
		"config.toml:20: redaction.data_sources.two: needs exactly one", "config.toml:21: redaction.data_sources.two.tools:",
		"config.toml:24: redaction.data_sources.two.record_paths:", `config.toml:25: redaction.tool_egress."a*b":`, "config.toml:26:",
		"config.toml:28: redaction.sources.tool_result: unknown source", "config.toml:32: redaction.rules.d.pattern: invalid pattern: missing closing )",
		"config.toml:33: redaction.rules.d.validate:", "profiles/mine.toml:1: meta.name: is required", "profiles/mine.toml:3: rules.x.type:")
	equal(t, strings.Contains(err.Error(), "hunter2"), false)
}

func TestAConfigThatFailedToParseCannotBeUsed(t *testing.T) {
	for text, want := range map[string]string{
		"[redaction]\nallow = [hunter2]": "c.toml:2", "[redation]\nenabled = true": "unknown table", "profiles = ['japan']": "belongs under [redaction]",
		"redaction = 1": "must be a table",
	} {
		cfg, err := ParseConfig("c.toml", []byte(text))
		failsWith(t, err, want)
		_, err = New(cfg, nil)
		failsWith(t, err, want)
		equal(t, strings.Contains(err.Error(), "hunter2"), false)
	}
}

func TestKeysOfTheBinariesNeedOptions(t *testing.T) {
	_, err := New(parsed("vault = 'sqlite'\nkey = 'secret://env/K'\naudit = 'stderr'"), nil)
	failsWith(t, err, "redaction.vault", "redaction.key", "redaction.audit")
}

func TestProfileFiles(t *testing.T) {
	profile := func(category string) *fstest.MapFile {
		return &fstest.MapFile{Data: []byte("\ufeff[meta]\r\nname = '規則'\r\nversion = '1'\r\n[meta.labels]\r\n" + category + " = '工號'\r\n" +
			"[rules.staff]\r\ntype = 'regex'\r\npattern = 'S\\d{4}'\r\npriority = 60\r\ncategory = '" + category + "'\r\n")}
	}
	opts := &Options{Profiles: fstest.MapFS{"one.toml": profile("ONE"), "two.toml": profile("TWO")}}
	const tuning = "\ndata_file_guard = 'read_only'\nfail_mode = 'closed'\n[.ner]\nthreads = 2\nidle_unload_minutes = 0\n[.models.local]\nurl = 'u'\n[other]\nx = 1"
	m := newManager(t, parsed("profiles = ['one', 'two']"+tuning), opts)
	equal(t, categorised(redacted(t, m.Session("a", "1"), "S1234")), "<TWO>")
	equal(t, must.Get(m.Labels())["ONE"], "工號")
	equal(t, m.Reload(parsed("profiles = ['two']\n[.rules.staff]\ntype = 'keyword'\ncategory = 'TWO'\nvalues = ['x1']\naction = 'label'")), nil)
	equal(t, redacted(t, m.Session("a", "2"), "S1234 x1"), "S1234 [工號]")
	failsWith(t, m.Reload(parsed("profiles = ['../one']")), "is no file")
}

func FuzzParseConfig(f *testing.F) {
	f.Add("[redaction]\n" + strings.ReplaceAll(crm, "[.", "[redaction."))
	f.Add("redaction.rules.a = {type='json_path',category='A',paths=['$..a[1]'],match_args={a=1}}\n[[redaction.sources]]")
	f.Add("redaction = {profiles=[], rules={a={type='regex',category='A',pattern='(?<=a)[^，]+'}}}")
	f.Fuzz(func(t *testing.T, text string) {
		cfg, parseErr := ParseConfig("c.toml", []byte(text))
		m, err := New(cfg, nil)
		if err != nil {
			return
		}
		defer func() { _ = m.Close() }()
		if parseErr != nil {
			t.Fatal("a config that failed to parse was accepted")
		}
		_, _ = m.Scan(t.Context(), text)
	})
}
