package redact

import (
	"testing"
	"testing/fstest"

	"github.com/redactkit/redactkit/internal/testutil/must"
)

func TestAKeyRuleMasksItsValuesInAnyNotation(t *testing.T) {
	keys := Rule{Type: "key", Category: "PAY", Keys: []string{"baseSalary", "給与"}}
	m := newManager(t, Config{Profiles: []string{}, Rules: map[string]Rule{"pay": keys}}, nil)
	for _, want := range []string{
		`{"base_salary":«5200»,"base":{"salary":"«5,200»"},"salary_band":3}`,
		"BASE_SALARY=«5200»\n給与：«52万円»\n",
		"<BaseSalary>«5200»</BaseSalary>",
		"id,Base Salary\n7,«5200»\n",
		"INSERT INTO staff (id, basesalary) VALUES (7, «5200»);",
		"def pay(base_salary: int):\n    base_salary = lookup(id)\n",
	} {
		equal(t, marked(t, m, unmark(want)), want)
	}
	for _, bad := range [][]string{nil, {"--"}} {
		keys.Keys = bad
		_, err := New(Config{Rules: map[string]Rule{"pay": keys}}, nil)
		failsWith(t, err, "rules.pay.keys")
	}
}

func TestAPathToAKeyAnywhereCoversOtherNotations(t *testing.T) {
	pay := Rule{Type: "json_path", Category: "PAY", Paths: []string{"$..salary", "$.rows[*].grade"}, MatchTool: "hr"}
	m := newManager(t, Config{Profiles: []string{}, Rules: map[string]Rule{"pay": pay}}, nil)
	const result = `{"id":7,"raw":"<salary>5200</salary><grade>B</grade>"}`
	equal(t, categorised(must.Get(callTool(t, m.Transient("alice"), "hr", "{}", result))),
		`{"id":7,"raw":"<salary><PAY></salary><grade>B</grade>"}`)
	equal(t, must.Get(callTool(t, m.Transient("alice"), "other", "{}", result)), result)
}

func TestThePeopleFolderIsKnownInEverySpelling(t *testing.T) {
	people := fstest.MapFS{"ov.md": {Data: []byte("---\ndisplay_name: Ondrel Varrow\n---\n")}}
	staff := Rule{Type: "identity", Category: "STAFF"}
	m := newManager(t, Config{Profiles: []string{}, Rules: map[string]Rule{"staff": staff}}, &Options{People: people})
	const want = "«VARROW, Ondrel» logs in as «ovarrow», not as narrow."
	equal(t, marked(t, m, unmark(want)), want)
}
