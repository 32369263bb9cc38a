package redact

import (
	"fmt"
	"runtime"
	"strings"
	"testing"

	"github.com/redactkit/redactkit/internal/testutil/must"
)

func keywords(values ...string) map[string]Rule {
	return map[string]Rule{"projects": {Type: "keyword", Category: "PROJECT", Values: values}}
}

func TestOwnerRulesAddToTheConfigs(t *testing.T) {
	m := newManager(t, Config{}, nil)
	rules := keywords("Bluebird")
	rules["email"] = Rule{Enabled: new(false)}
	rules["member"] = Rule{Type: "regex", Category: "MEMBER", Pattern: `\b[A-Z]\d{3}\b`, Context: []string{"member"}}
	rules["pet"] = Rule{Type: "json_path", Category: "PET", Paths: []string{"$.pet"}}
	equal(t, m.SetOwnerRules("acme", rules), nil)
	mask := func(owner string) string {
		return categorised(redacted(t, m.Transient(owner), `{"note":"bluebird, mei@example.com","member":"K123","room":"B456","pet":"rex"}`))
	}
	const plain = `{"note":"bluebird, <EMAIL>","member":"K123","room":"B456","pet":"rex"}`
	const own = `{"note":"<PROJECT>, <EMAIL>","member":"<MEMBER>","room":"B456","pet":"<PET>"}`
	equal(t, mask("acme"), own)
	equal(t, mask("globex"), plain)

	equal(t, m.Reload(Config{}), nil)
	equal(t, mask("acme"), own)
	equal(t, categorised(must.Get(callTool(t, m.Session("acme", "chat"), "search", "", `"Bluebird"`))), `"<PROJECT>"`)

	failsWith(t, m.SetOwnerRules("acme", keywords()), "projects", "at least one keyword")
	_, err := m.Transient("acme").Redact(t.Context(), "Bluebird")
	failsWith(t, err, "not valid")
	equal(t, mask("globex"), plain)

	equal(t, m.SetOwnerRules("acme", nil), nil)
	equal(t, mask("acme"), plain)
}

// BenchmarkThousandOwners gives the memory of 1,000 owners with ten keywords each, after a call of each.
func BenchmarkThousandOwners(b *testing.B) {
	heap := func() float64 {
		runtime.GC()
		var stats runtime.MemStats
		runtime.ReadMemStats(&stats)
		return float64(stats.HeapAlloc) / 1e6
	}
	for b.Loop() {
		before := heap()
		m := newManager(b, Config{}, nil)
		redacted(b, m.Transient("first"), "mei@example.com")
		one := heap() - before
		for i := range 1000 {
			var values []string
			for j := range 10 {
				values = append(values, fmt.Sprintf("Project %d-%d", i, j))
			}
			owner := fmt.Sprint("tenant", i)
			must.Do(m.SetOwnerRules(owner, keywords(values...)))
			equal(b, categorised(redacted(b, m.Session(owner, "chat"), strings.Join(values[:2], ", "))), "<PROJECT>, <PROJECT>")
		}
		all := heap() - before
		b.ReportMetric(all, "MB")
		b.ReportMetric(all/one, "managers")
		runtime.KeepAlive(m)
	}
}
