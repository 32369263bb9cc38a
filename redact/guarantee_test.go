package redact

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/redactkit/redactkit/internal/testutil/must"
	"github.com/redactkit/redactkit/internal/vaultlog"
)

type brokenWriter struct{ broken bool }

func (w *brokenWriter) Write(p []byte) (int, error) {
	if w.broken {
		return 0, errors.New("disk full")
	}
	return len(p), nil
}

// spyVault records what a vault is given, and fails on request.
type spyVault struct {
	Vault
	batches []Batch
	broken  bool
}

func newSpyVault() *spyVault { return &spyVault{Vault: NewMemoryVault(1 << 24)} }

func (v *spyVault) Commit(ctx context.Context, log LogID, b Batch) (Position, error) {
	if v.broken {
		return Position{}, errors.New("vault down")
	}
	if !vaultlog.IsReserved(log.Owner) {
		v.batches = append(v.batches, b)
	}
	return v.Vault.Commit(ctx, log, b)
}

type detectorFunc func([]Sample) ([][]Entity, error)

func (f detectorFunc) Detect(_ context.Context, samples []Sample) ([][]Entity, error) {
	return f(samples)
}
func (detectorFunc) Revision() string { return "r1" }

func TestClosedOnFailure(t *testing.T) {
	refuses := func(t *testing.T, s *Session, text, why string) {
		t.Helper()
		out, err := s.Redact(t.Context(), text)
		failsWith(t, err, why)
		if out != "" || err != nil && strings.Contains(err.Error(), "kai@") {
			t.Errorf("got %q and %v", out, err)
		}
	}
	t.Run("vault", func(t *testing.T) {
		vault := newSpyVault()
		s := newManager(t, Config{}, &Options{Vault: vault, Key: testKey}).Session("alice", "chat")
		vault.broken = true
		refuses(t, s, "kai@example.org", "vault down")
		vault.broken = false
		redacted(t, s, "kai@example.org")
		equal(t, len(vault.batches), 1) // the failed call left nothing "known"
	})
	t.Run("full memory vault", func(t *testing.T) {
		s := newManager(t, Config{}, &Options{Vault: NewMemoryVault(400), Key: testKey}).Session("alice", "chat")
		first := redacted(t, s, "a@example.org")
		refuses(t, s, "kai@example.org", "is full")
		equal(t, restored(t, s, first, owner), "a@example.org")
	})
	t.Run("audit log", func(t *testing.T) {
		log := &brokenWriter{}
		s := newManager(t, parsed("[.tool_egress.send]\nrestore_args = true"), &Options{Audit: log}).Session("alice", "chat")
		tok := redacted(t, s, "a@example.org")
		log.broken = true
		refuses(t, s, "kai@example.org", "audit log")
		call := &ToolCall{Tool: "send", Args: json.RawMessage(`{"to":"` + tok + `"}`)}
		failsWith(t, s.BeforeCall(t.Context(), call), "audit log")
		equal(t, string(call.Args), `{"to":"`+tok+`"}`)
		var out bytes.Buffer
		stream := s.RestoreWriter(t.Context(), &out, owner)
		_, err := io.WriteString(stream, tok)
		failsWith(t, err, "audit log")
		log.broken = false
		_, err = io.WriteString(stream, "more")
		failsWith(t, errors.Join(err, stream.Close()), "audit log")
		equal(t, out.Len(), 0)
	})
	t.Run("detector", func(t *testing.T) {
		cfg := Config{Profiles: []string{"ai_pii"}}
		_, err := New(cfg, nil)
		failsWith(t, err, "needs a detector")
		for why, detector := range map[string]detectorFunc{
			"detector failed":  func(s []Sample) ([][]Entity, error) { return nil, errors.New(s[0].Text) },
			"answered 0 of 1":  func([]Sample) ([][]Entity, error) { return nil, nil },
			"outside its text": func([]Sample) ([][]Entity, error) { return [][]Entity{{{0, 99, "secret"}}}, nil },
		} {
			refuses(t, newManager(t, cfg, &Options{Detector: detector}).Session("alice", "chat"), "kai@example.org", why)
		}
	})
	t.Run("session cap", func(t *testing.T) {
		s := newSession(t, "max_session_values = 2")
		redacted(t, s, "a@example.org b@example.org")
		refuses(t, s, "kai@example.org", "more than 2 values")
		equal(t, numbered(redacted(t, s, "a@example.org")), "<1>")
	})
	t.Run("input", func(t *testing.T) {
		s := newSession(t, "")
		refuses(t, s, "\x8e\x81\x96\xbc kai@example.org", "not UTF-8")
		refuses(t, s, strings.Repeat("[", 513), "512 deep")
		deep := `{"m":"kai@example.org"}`
		for range 9 {
			deep = `{"a":` + quoted(deep) + `}`
		}
		refuses(t, s, deep, "more than 8 times")
		_, err := s.RedactJSON(t.Context(), []byte(`{"m":"kai@example.org"`))
		failsWith(t, err, "valid JSON")
	})
	t.Run("reload", func(t *testing.T) {
		m := newManager(t, Config{}, nil)
		s := m.Session("alice", "chat")
		failsWith(t, m.Reload(parsed("enabeld = true")), "enabeld")
		refuses(t, s, "kai@example.org", "enabeld")
		failsWith(t, s.BeforeCall(t.Context(), &ToolCall{Tool: "x"}), "enabeld")
		equal(t, m.Reload(Config{}), nil)
		equal(t, numbered(redacted(t, s, "kai@example.org")), "<1>")
	})
}

func TestOnlyTheValuesChange(t *testing.T) {
	s := newSession(t, "")
	const doc = "{ \"z\":1.10,\t\"n\" : 7300000000000000123,\r\n\"m\":\"\\u00e9 kai@example.org\\/\", \"z\":4111111111111111, \"e\":1E+2 }\n"
	out := must.Get(s.RedactJSON(t.Context(), []byte(doc)))
	equal(t, numbered(out), "{ \"z\":1.10,\t\"n\" : 7300000000000000123,\r\n\"m\":\"\\u00e9 <1>\\/\", \"z\":\"<2>\", \"e\":1E+2 }\n")
	equal(t, string(must.Get(s.RestoreJSON(t.Context(), out, owner))), doc)
	equal(t, restored(t, s, string(out), owner), doc)
}

func TestEveryLayerIsSeen(t *testing.T) {
	s := newSession(t, "[.rules.k]\ntype = 'keyword'\ncategory = 'K'\nvalues = ['Ann \"Jo\" Lee', 'text', 'content']")
	doc, want := `{"kai@example.org":4111111111111111,"who":"Ann \"Jo\" Lee"}`, `{"<1>":"<2>","who":"<3>"}`
	for range 8 {
		doc, want = `{"in":`+quoted("rows: "+doc)+`}`, `{"in":`+quoted("rows: "+want)+`}`
		out := must.Get(s.RedactJSON(t.Context(), []byte(doc)))
		equal(t, numbered(out), want)
		equal(t, string(must.Get(s.RestoreJSON(t.Context(), out, owner))), doc)
	}
	equal(t, numbered(must.Get(callTool(t, s, "x", "", textResult("text")))), textResult("<1>"))
}

func TestOverlapsMaskTheirUnion(t *testing.T) {
	const rules = `profiles = []
[.rules.low]
type = "regex"
pattern = 'AB-\d+'
category = "LOW"
restore_scope = {kind = "any_scope", scope = "A"}
[.rules.high]
type = "regex"
pattern = '\d+-CD'
category = "HIGH"
priority = 90
restore_scope = {kind = "any_scope", scope = "B"}
`
	s := newSession(t, rules)
	out := redacted(t, s, "x AB-12-CD y")
	equal(t, categorised(out), "x <HIGH> y")
	equal(t, restored(t, s, out, Recipient{Scopes: []string{"B"}}), out)
	equal(t, restored(t, s, out, Recipient{Scopes: []string{"A", "B"}}), "x AB-12-CD y")
	s = newSession(t, rules+"[.sources]\ntool_results = {mode = 'on', exclude_categories = ['HIGH']}")
	equal(t, categorised(redacted(t, s, "x AB-12-CD y")), "x <LOW>-CD y")
}

func TestMaskedOnceMaskedEverywhere(t *testing.T) {
	const config = "allow = ['Acme Ltd']\n" + crm + `
[.rules.orders]
type = "db_field"
source = "crm"
fields = ["orders.*"]
category = "ORDER"
[.rules.codes]
type = "db_field"
source = "crm"
fields = ["codes.short"]
category = "CODE"
propagate = true
[.tool_egress.echo]
restore_args = true
`
	opts := &Options{Vault: NewMemoryVault(1 << 20), Key: testKey}
	s := newManager(t, parsed(config), opts).Session("alice", "chat")
	other := newManager(t, parsed(config), opts).Session("alice", "chat")
	out := must.Get(callTool(t, s, "select", customers, `[{"notes":"ask Anna Berg","name":"Anna Berg"},{"name":"王明"},{"name":123456},
{"name":"paid"},{"name":42},{"name":"Bob"},{"name":"林"},{"name":"Acme Ltd"}]`))
	equal(t, numbered(out)[:39], `[{"notes":"ask <1>","name":"<1>"},{"nam`)
	must.Get(callTool(t, s, "select", `{"table":"orders"}`, `[{"id":1,"item":"Blue Widget"}]`))
	must.Get(callTool(t, s, "select", `{"table":"codes"}`, `[{"short":"ab"}]`))
	equal(t, numbered(redacted(t, other, "Anna Berg, 請王明來, #123456, ab, ?q=Anna+Berg, Anna%20Berg, Ａｎｎａ Berg")), "<1>, 請<2>來, #<3>, <4>, ?q=<5>, <6>, <7>")
	const untouched = "Annabel Bergman, 1234567, paid, 42, bob, 林, Acme Ltd, Blue Widget"
	equal(t, redacted(t, other, untouched), untouched)

	tokens := anyToken.FindAllString(out, -1)
	paid, bob := tokens[4], tokens[6]
	equal(t, numbered(must.Get(callTool(t, other, "echo", `{"a":"`+paid+`","b":"x`+bob+`"}`, `"paid, unpaid, xBob"`))), `"<1>, unpaid, x<2>"`)
	reply := restored(t, s, "It is "+paid+".", owner)
	equal(t, redacted(t, other.From(UserInput), reply), "It is "+paid+".")
	equal(t, redacted(t, other, "Others are paid."), "Others are paid.")
}

func TestNamesMatchGenerously(t *testing.T) {
	config := strings.Replace(crm, `fields = ["customers.name"]`, `fields = ["customers.name", "customers.tier"]`, 1)
	config = strings.Replace(config, "[.rules", "key_alias = {name = 'label'}\n[.rules", 1)
	const row, masked = `[{"name":"al","n":1}]`, `[{"name":"<1>","n":1}]`
	for _, c := range [][3]string{
		{`{"table":"Customers"}`, row, masked},
		{`{"table":" public.\"ＣＵＳＴＯＭＥＲＳ\" "}`, row, masked},
		{`{"table":"orders"}`, row, row},
		{`{"table":"orders","table":"customers"}`, row, masked},
		{`{"table":"orders o, customers c"}`, row, masked},
		{`{"sql":"select 1"}`, row, masked},
		{customers, "[{\" `NAME` \":\"al\"}]", "[{\" `NAME` \":\"<1>\"}]"},
		{customers, `[{"label":"al","name":"bo","tier":"cy"}]`, `[{"label":"<1>","name":"<2>","tier":"<3>"}]`},
		{customers, `{"data":{"items":[{"name":"al"}]}}`, `{"data":{"items":[{"name":"<1>"}]}}`},
		{customers, `{"name":"q","data":[{"name":"al"}]}`, `{"name":"<1>","data":[{"name":"<2>"}]}`},
		{customers, `{"rows":[{"name":"al","item":{"name":"pen"}}]}`, `{"rows":[{"name":"<1>","item":{"name":"pen"}}]}`},
		{customers, `{"columns":["n","name"],"rows":[[1,"al"]]}`, `{"columns":["n","name"],"rows":[[1,"<1>"]]}`},
		{
			customers, `{"schema":{"fields":[{"columnName":"n"},{"columnName":"tier"}]},"rows":[{"f":[{"v":"1"},{"v":"al"}]}]}`,
			`{"schema":{"fields":[{"columnName":"n"},{"columnName":"tier"}]},"rows":[{"f":[{"v":"1"},{"v":"<1>"}]}]}`,
		},
		{customers, `[["n","name"],[1,"al"]]`, `[["n","name"],[1,"<1>"]]`},
		{customers, textResult("1 row:\n```json\n" + row + "\n```"), textResult("1 row:\n```json\n" + masked + "\n```")},
		{customers, textResult(`[{"name":"al"},{"name":"bo`), textResult(`[{"name":"<1>"},{"name":"<2>`)},
		{customers, textResult(`[{"x":NaN,"name":"al"}]`), textResult(`[{"x":NaN,"name":"<1>"}]`)},
		{customers, textResult("[]"), textResult("[]")},
		{customers, `{"content":[]}`, `{"content":[]}`},
		{customers, `{"content":[{"type":"text","text":"no such row"}],"isError":true}`, `{"content":[{"type":"text","text":"no such row"}],"isError":true}`},
	} {
		equal(t, numbered(must.Get(callTool(t, newSession(t, config), "db.select", c[0], c[1]))), c[2])
	}
	for _, result := range []string{
		textResult("name: al [1]"), textResult("[{'name': 'al'}]"), `"al"`, `["al","bo"]`, `{"rows":[[1,"al"]]}`, textResult(`[{"p":"C:\q","name":"al"}]`),
		`{"content":[{"type":"text","text":"al"}],"structuredContent":{"result":"al"}}`,
		`{"meta":[{"name":"took"},{"name":"shard"}],"rows":[[1,"al"]]}`,
	} {
		if out, err := callTool(t, newSession(t, config), "select", customers, result); !errors.Is(err, ErrWithheld) || out != "" {
			t.Errorf("%s gave %s, %v", result, out, err)
		}
	}
}

func TestTokensAreOpaque(t *testing.T) {
	m := newManager(t, parsed("[.rules.k]\ntype = 'keyword'\ncategory = 'K'\nvalues = ['Orca']\ncross_session_stable = true"), nil)
	one, two, bobs := m.Session("alice", "1"), m.Session("alice", "2"), m.Session("bob", "1")
	tok := redacted(t, one, "kai@example.org")
	equal(t, categorised(tok), "<EMAIL>")
	equal(t, redacted(t, one, `{"e":"kai\u0040example.org"}`), `{"e":"`+tok+`"}`)
	equal(t, redacted(t, one, tok), tok)
	equal(t, numbered(tok+redacted(t, two, "kai@example.org")+redacted(t, bobs, "kai@example.org")), "<1><2><3>")
	equal(t, restored(t, two, tok, owner), tok)
	stable := redacted(t, one, "Orca")
	equal(t, restored(t, two, stable, owner), "Orca")
	equal(t, numbered(stable+redacted(t, two, "Orca")+redacted(t, bobs, "Orca")), "<1><1><2>")
	equal(t, numbered(redacted(t, one, `[4111111111111111,"4111111111111111"]`)), `["<1>","<2>"]`)
	forged := strings.Replace(tok, "EMAIL", "PHONE", 1)
	equal(t, restored(t, one, forged, owner), forged)
	equal(t, redacted(t, m.Transient("alice"), "kai@example.org"), redacted(t, m.Transient("alice"), "kai@example.org"))

	t.Run("restoring is one pass", func(t *testing.T) {
		head := redacted(t, newSessionOn(t, m, "1", "<REDACT:EMAIL"), "<REDACT:EMAIL")
		equal(t, restored(t, one, head+tok[len("<REDACT:EMAIL"):], owner), tok)
	})
}

// newSessionOn reloads a manager so that it masks one keyword.
func newSessionOn(t *testing.T, m *Manager, id, keyword string) *Session {
	t.Helper()
	equal(t, m.Reload(Config{Rules: map[string]Rule{"k": {Type: "keyword", Category: "K", Values: []string{keyword}}}}), nil)
	return m.Session("alice", id)
}

func TestTheVaultSeesOnlyCiphertext(t *testing.T) {
	vault := newSpyVault()
	opts := &Options{Vault: vault, Key: testKey}
	out := redacted(t, newManager(t, Config{}, opts).Session("alice", "chat"), "kai@example.org mei@example.com")
	equal(t, len(vault.batches), 1)
	batch := vault.batches[0]
	equal(t, bytes.Contains(append(batch.Values, batch.Tokens...), []byte("example")), false)

	must.Get(vault.Commit(t.Context(), LogID{"bob", "chat"}, batch))
	_, err := newManager(t, Config{}, opts).Session("bob", "chat").Restore(t.Context(), out, Recipient{ID: "bob"})
	failsWith(t, err, "belongs to another session")
	_, err = New(Config{}, &Options{Vault: vault, Key: make([]byte, 32)})
	failsWith(t, err, "another master key")
}

func TestValuesAreErasedEverywhere(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		opts := &Options{Vault: NewMemoryVault(1 << 20), Key: testKey}
		cfg := parsed("vault_ttl_hours = 1\npurge_after_expire_days = 1")
		here, there := newManager(t, cfg, opts), newManager(t, cfg, opts)
		s := here.Session("alice", "chat")
		tok := redacted(t, s, "kai@example.org")
		equal(t, there.Forget(t.Context(), "alice"), nil)
		time.Sleep(tidyEvery + time.Second)
		equal(t, here.store.Held(), 0)
		equal(t, restored(t, s, tok, owner), tok)

		tok = redacted(t, s, "kai@example.org")
		renewed := redacted(t, s, "mei@example.com")
		for minute := 1; minute <= 70; minute++ {
			time.Sleep(time.Minute)
			redacted(t, s, map[bool]string{true: "mei@example.com"}[minute == 40]) // in use all the while
		}
		equal(t, here.store.Held(), 1)
		equal(t, len(must.Get(opts.Vault.Read(t.Context(), LogID{"alice", "chat"}, Position{})).Batches[0].Values), 0)
		for _, s := range []*Session{s, there.Session("alice", "chat")} {
			equal(t, restored(t, s, tok+" "+renewed, owner), "[expired PII · 2000-01-01] mei@example.com")
		}
		time.Sleep(26 * time.Hour)
		equal(t, restored(t, s, tok, owner), tok)
	})
}

func TestRestoringIsADecision(t *testing.T) {
	s := newSession(t, `profiles = ["general", "financial"]
[.tool_egress."mail.*"]
restore_args = true
categories = ["EMAIL"]
[.tool_egress."mail.log"]
restore_args = false
[.tool_egress."mail.bulk_*"]
[.tool_egress."bank.pay"]
restore_args = "restore"
`)
	mail, card := redacted(t, s, "kai@example.org"), redacted(t, s, "4111111111111111")
	for _, c := range []struct {
		to   Recipient
		want string
	}{
		{owner, "kai@example.org " + card},
		{Recipient{ID: "bob", Scopes: []string{"admin"}}, mail + " " + card},
		{Recipient{ID: "bob", Scopes: []string{"FinanceRead"}}, mail + " 4111111111111111"},
		{Recipient{Scopes: []string{AdminScope}}, "kai@example.org 4111111111111111"},
	} {
		equal(t, restored(t, s, mail+" "+card, c.to), c.want)
	}
	for _, c := range []struct{ tool, scope, arg, want, denial string }{
		{"mail.send", "", mail, "kai@example.org", ""},
		{"mail.send", "", "<REDACT: " + mail, "<REDACT: kai@example.org", ""},
		{"mail.send", "", `\u003c` + mail[1:len(mail)-1] + `\u003e`, "kai@example.org", ""},
		{"mail.log", "", mail, mail, ""},
		{"web.search", "", "like <REDACT:CATEGORY:HASH>", "like <REDACT:CATEGORY:HASH>", ""},
		{"bank.pay", "FinanceRead", card, "4111111111111111", ""},
		{"web.search", "", mail, "", `EMAIL, and this tool may not receive hidden values. The operator can allow it with [redaction.tool_egress."web.search"] restore_args = true`},
		{"web.search", "", "%3C" + mail[1:len(mail)-1] + "%3E", "", "EMAIL"},
		{"mail.bulk_send", "", mail, "", "restore_args = true"},
		{"mail.send", "FinanceRead", mail + card, "", `categories = ["EMAIL", "CREDIT_CARD"]`},
		{"mail.send", "FinanceRead", strings.Replace(card, "CREDIT_CARD", "EMAIL", 1), "", "not one of this session's"},
		{"bank.pay", "admin", mail + card, "", "--scope FinanceRead"},
		{"mail.send", "", mail[:len(mail)-3] + ">", "", "damaged EMAIL token"},
		{"mail.send", "", mail[1 : len(mail)-3], "", "damaged EMAIL token"},
		{"mail.send", "", strings.ToUpper(mail)[:len(mail)-2], "", "damaged EMAIL token"},
	} {
		server, tool, _ := strings.Cut(c.tool, ".")
		call := &ToolCall{Server: server, Tool: tool, Scopes: []string{c.scope}, Args: json.RawMessage(`{"a":["` + c.arg + `"]}`)}
		err := s.BeforeCall(t.Context(), call)
		if c.denial != "" {
			_, typed := errors.AsType[*EgressError](err)
			equal(t, typed, true)
			failsWith(t, err, c.denial)
			c.want = c.arg
		}
		equal(t, string(call.Args), `{"a":["`+c.want+`"]}`)
	}
}

func TestTokensInURLsCanStay(t *testing.T) {
	s := newSession(t, "")
	tok := redacted(t, s, "kai@example.org")
	for _, text := range []string{
		"V ![V](https://e.example/?q=T) V", "[a](/x(1)/T \"T\") V", "![a](<//e.example/a) T>) V", "see https://e.example/T and V", "www.e.example/T V",
		`<img alt=x src="https://e.example/ > T"> V`, "[1]: h&#116;tps&#58;e/T\nV", "a < b, V", `{"u":"https:\/\/e.example\/T\nV","m":"V"}`, "url(T) V", "[name]: V",
	} {
		in := strings.NewReplacer("T", tok, "V", tok).Replace(text)
		equal(t, restored(t, s, in, Recipient{ID: "alice", SkipURLs: true}), strings.NewReplacer("T", tok, "V", "kai@example.org").Replace(text))
	}
}

func TestACallSeesOneRuleSet(t *testing.T) {
	m := newManager(t, parsed(crm), nil)
	s := m.Session("alice", "chat")
	for _, next := range []string{"enabled = false", "broken = true"} {
		equal(t, m.Reload(parsed(crm)), nil)
		call := &ToolCall{Tool: "select", Args: json.RawMessage(customers)}
		equal(t, s.BeforeCall(t.Context(), call), nil)
		_ = m.Reload(parsed(next))
		equal(t, numbered(must.Get(s.AfterCall(t.Context(), call, json.RawMessage(`{"name":"al"}`)))), `{"name":"<1>"}`)
	}
}
