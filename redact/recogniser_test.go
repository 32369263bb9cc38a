package redact

import (
	"bytes"
	"strings"
	"testing"

	"github.com/redactkit/redactkit/internal/testutil/must"
)

func TestTheRecogniserMindsWhereANameStands(t *testing.T) {
	m := newManager(t, Config{}, nil)
	for _, want := range []string{
		`{"note":"call «Priya Raman» back","city":"Victoria","companyName":"Morgan","«Frank Harris»":12}`,
		"Ｈｏｗ much did «Ｆｒａｎｋ Ｈａｒｒｉｓ» spend?",
		"q=ask+«Frank+Harris»+today",
		"Nachname:",
		"// Written by «Frank Harris».\nfunc run() {\n\tFrankHarris := load(\"«Maria Gonzalez» owes us\")\n\treturn Jordan + 1\n}",
	} {
		equal(t, marked(t, m, unmark(want)), want)
	}
}

func TestOnlyASureNamePropagates(t *testing.T) {
	s := newSession(t, "")
	first := must.Get(s.Redact(t.Context(), "I spoke with Ingrid Halvorsen, and then Austin called me."))
	equal(t, len(anyToken.FindAllString(first, -1)), 2)
	equal(t, must.Get(s.Restore(t.Context(), first, Recipient{ID: "alice"})), "I spoke with Ingrid Halvorsen, and then Austin called me.")

	later := string(must.Get(s.RedactJSON(t.Context(), []byte(`{"city":"Austin","tag":"x=Ingrid Halvorsen;"}`))))
	equal(t, later, `{"city":"Austin","tag":"x=`+anyToken.FindString(first)+`;"}`)
}

func TestTheRecogniserLeavesAnotherRulesScopeAlone(t *testing.T) {
	s := newSession(t, rule("keyword", "values = ['Frank Harris']\nrestore_scope = {kind = 'any_scope', scope = 'HR'}"))
	masked := must.Get(s.Redact(t.Context(), "How much did Frank Harris spend?"))
	restored := must.Get(s.Restore(t.Context(), masked, Recipient{ID: "bob", Scopes: []string{"HR"}}))
	equal(t, restored, "How much did Frank Harris spend?")
}

func TestTheRecognisersSettings(t *testing.T) {
	const text = "How much did Frank Harris spend?"
	redact := func(config string) string { return must.Get(newSession(t, config).Redact(t.Context(), text)) }
	equal(t, redact("allow = ['frank harris']"), text)
	equal(t, redact("[.rules.name_in_text]\nenabled = false"), text)
	labelled := redact("[.rules.name_in_text]\ntype = 'builtin_ner'\ncategory = 'PERSON'\naction = 'label'")
	equal(t, labelled, "How much did [PERSON] spend?")

	count := func(percent int) int {
		const doubtful = "Frank Harris met Jordan. Paris said no. Ask Tesla. Chelsea won. Heron is late."
		return len(must.Get(newManager(t, Config{NameConfidence: &percent}, nil).Scan(t.Context(), doubtful)))
	}
	if count(1) <= count(30) || count(30) <= count(99) {
		t.Errorf("%d, %d and %d names at 1, 30 and 99", count(1), count(30), count(99))
	}

	for want, cfg := range map[string]Config{
		"name_confidence": {NameConfidence: new(100)},
		"PERSON or":       {Rules: map[string]Rule{"r": {Type: "builtin_ner", Category: "PII"}}},
	} {
		if _, err := New(cfg, nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("want %q in %v", want, err)
		}
	}
}

func TestTheAuditLogNamesTheRecogniser(t *testing.T) {
	var log bytes.Buffer
	s := newManager(t, Config{}, &Options{Audit: &log}).Session("alice", "chat")
	must.Get(s.Redact(t.Context(), "How much did Frank Harris spend?"))
	equal(t, strings.Contains(log.String(), `"engine":"ner","model_revision":"builtin@`), true)
}
