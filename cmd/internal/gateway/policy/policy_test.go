package policy

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"unicode/utf8"

	_ "github.com/mattn/go-sqlite3"

	"github.com/redactkit/redactkit/internal/testutil/must"
	"github.com/redactkit/redactkit/internal/testutil/testdb"
	"github.com/redactkit/redactkit/redact"
)

func draft(name, term string) Draft {
	return must.Get(ParseDraft(fmt.Appendf(nil, `{"name":%q,"businessConfidential":{"include":[{"text":%q}]}}`, name, term)))
}

func kind(_ Version, err error) string {
	if refusal, ok := errors.AsType[*Error](err); ok {
		return refusal.Code
	}
	return fmt.Sprint(err)
}

func TestStores(t *testing.T) {
	for name, open := range map[string]func(*testing.T) *sql.DB{
		"sqlite": func(t *testing.T) *sql.DB {
			return must.Get(sql.Open("sqlite3", "file:"+filepath.Join(t.TempDir(), "v.db")+"?_busy_timeout=30000&_journal_mode=WAL"))
		},
		"postgres": func(t *testing.T) *sql.DB { return testdb.Postgres(t).DB },
	} {
		t.Run(name, func(t *testing.T) {
			db := open(t)
			defer func() { _ = db.Close() }()
			must.Do(db.Ping())
			stores := make([]*Store, 20)
			race(func(i int) { stores[i] = must.Get(Open(t.Context(), db, name == "postgres")) })
			testLife(t, stores[0])
			testRaces(t, stores)
		})
	}
}

func race(run func(i int)) {
	var all sync.WaitGroup
	for i := range 20 {
		all.Go(func() { run(i) })
	}
	all.Wait()
}

func testLife(t *testing.T, s *Store) {
	ctx := t.Context()
	add := func(term string, first bool) (Version, error) {
		v, _, err := s.Add(ctx, "acme", draft("p", term), first)
		return v, err
	}
	is := func(want string) func(Version, error) {
		return func(v Version, err error) {
			t.Helper()
			if got := fmt.Sprint(v.Version, " ", v.Status); err == nil && got != want || err != nil && kind(v, err) != want {
				t.Errorf("got %s, %v; want %s", got, err, want)
			}
		}
	}
	is("POLICY_NOT_FOUND")(add("a", false))
	is("1 DRAFT")(add("a", true))
	is("1 DRAFT")(add(" a ", true))
	is("DRAFT_ALREADY_EXISTS")(add("b", true))
	is("UNKNOWN_REDACTION_POLICY")(s.Active(ctx, "acme", "p"))
	is("POLICY_NOT_FOUND")(s.Activate(ctx, "other", "p", 1, 0, false))
	is("1 ACTIVE")(s.Activate(ctx, "acme", "p", 1, 0, false))
	is("UNKNOWN_REDACTION_POLICY")(s.Active(ctx, "other", "p"))
	is("2 DRAFT")(add("b", false))
	is("2 DELETED")(s.Delete(ctx, "acme", "p", 2))
	is("3 DRAFT")(add("c", false))
	is("ACTIVE_VERSION_CONFLICT")(s.Activate(ctx, "acme", "p", 3, 0, false))
	is("3 ACTIVE")(s.Activate(ctx, "acme", "p", 3, 1, false))
	is("VERSION_NOT_DRAFT")(s.Delete(ctx, "acme", "p", 1))
	is("1 ACTIVE")(s.Activate(ctx, "acme", "p", 1, 3, false))
	is("ACTIVE_VERSION_CONFLICT")(s.Archive(ctx, "acme", "p", 3))
	is("1 ARCHIVED")(s.Archive(ctx, "acme", "p", 1))
	is("UNKNOWN_REDACTION_POLICY")(s.Active(ctx, "acme", "p"))
	_, _, err := s.Add(ctx, "acme", must.Get(ParseDraft([]byte(`{"name":"vague","businessConfidential":{"definition":"plans"}}`))), true)
	must.Do(err)
	is("LOCAL_MODEL_REQUIRED")(s.Activate(ctx, "acme", "vague", 1, 0, false))
	is("1 ACTIVE")(s.Activate(ctx, "acme", "vague", 1, 0, true))
}

func testRaces(t *testing.T, stores []*Store) {
	var won, made atomic.Int32
	_, _, err := stores[0].Add(t.Context(), "racer", draft("p", "a"), true)
	must.Do(err)
	race(func(i int) {
		if got := kind(stores[i].Activate(t.Context(), "racer", "p", 1, 0, false)); got == "<nil>" {
			won.Add(1)
		} else if got != "ACTIVE_VERSION_CONFLICT" {
			t.Error(got)
		}
		if _, _, err := stores[i].Add(t.Context(), "racer", draft(fmt.Sprint("p", i), "a"), true); err == nil {
			made.Add(1)
		}
	})
	if won.Load() != 1 || made.Load() != MaxNames-1 {
		t.Errorf("%d activations won, and %d more names were made", won.Load(), made.Load())
	}
}

func TestBadDrafts(t *testing.T) {
	for body, want := range map[string]string{
		`{"name":"p","enabledCategories":["B"]}`: "unknown field", `{"name":"pii-standard"}`: "reserved", `{"name":"A b"}`: "name is", `{}`: "needs a definition",
		`{"businessConfidential":{"include":[{"text":" ","mode":"regex"}]}}`: "literal or value_clause", `{"description":"\u0000"}`: "control", `{} {}`: "one JSON", "{\n\"a\":1,}": "line 2", "": "line 1",
	} {
		if _, err := ParseDraft([]byte(body)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%s: %v", body, err)
		}
	}
}

var terms = Confidential{
	Include: []Term{{"契約金額", "value_clause"}, {"Contract Value", "value_clause"}, {"orca", "literal"}, {"価格表", "literal"}},
	Exclude: []string{"公開済みの価格表"},
}

func mark(text, keys string) string {
	detector := Version{Body: Body{Business: terms}}.Detector(nil)
	found := must.Get(detector.Detect(context.Background(), []redact.Sample{{Text: text, Path: keys}}))
	for _, s := range slices.Backward(found[0]) {
		text = text[:s.Start] + "«" + text[s.Start:s.End] + "»" + text[s.End:]
	}
	return text
}

func TestTerms(t *testing.T) {
	for _, want := range []string{
		"«架空会社Aとの契約金額は3,200万円です»", "先日、«契約金額は、3,200万円です»。納期は来月です。", "«契約金額:\n3,200万円»\n以上", "«契約金額は以下の通りです。\n3,200万円»",
		"«3,200万円が契約金額です»。了解", "契約金額を教えてください", "What is the contract value?", "«Is the contract value $5»?",
		"Hello, «the contract value, agreed in May, is $3,200.50». Thanks.", "«ORCA» and «orcas», not majorca", "公開済みの価格表と新しい«価格表»",
	} {
		if got := mark(strings.NewReplacer("«", "", "»", "").Replace(want), ""); got != want {
			t.Errorf("got %q\nwant %q", got, want)
		}
	}
	if got := mark("3200", "\ndeal\ncontractValue"); got != "«3200»" {
		t.Error(got)
	}
}

func FuzzPolicy(f *testing.F) {
	f.Add(`{"name":"p","businessConfidential":{"include":[{"text":"契約金額"}],"exclude":["b","a"]}}`)
	f.Add("a, contract value。\n3 orca")
	f.Fuzz(func(t *testing.T, text string) {
		if d, err := ParseDraft([]byte(text)); err == nil {
			once := must.Get(json.Marshal(d))
			if twice := must.Get(json.Marshal(must.Get(ParseDraft(once)))); string(once) != string(twice) {
				t.Errorf("%s, then %s", once, twice)
			}
		}
		if utf8.ValidString(text) && len(text) < clauseReach && !utf8.ValidString(mark(text, "")) {
			t.Errorf("a span of %q splits a character", text)
		}
	})
}
