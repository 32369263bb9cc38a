package org

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/redactkit/redactkit/delegation"
	"github.com/redactkit/redactkit/internal/home"
	"github.com/redactkit/redactkit/internal/testutil/must"
)

type fixture struct {
	*Store
	t testing.TB
}

func newFixture(t testing.TB) fixture {
	dir := t.TempDir()
	f := fixture{New(home.Home{Dir: dir}), t}
	f.write("config.toml", "# mine\n[db_sources.crm]\n[db_sources.pay]\n\n[delegation]\n")
	f.agent("ceo", "", "")
	f.agent("lead", "ceo", "sales")
	f.agent("mei", "lead", "sales")
	f.agent("yui", "ceo", "stock")
	return f
}

func (f fixture) write(name, text string) {
	must.Do(os.MkdirAll(filepath.Dir(f.path(name)), 0o700))
	must.Do(os.WriteFile(f.path(name), []byte(text), 0o600))
}

func (f fixture) read(name string) string {
	data, _ := os.ReadFile(f.path(name))
	return string(data)
}

func (f fixture) agent(id, manager, department string) {
	f.write("agents/"+id+"/agent.toml", fmt.Sprintf("[agent]\nrole = 'x' # the host's\ndisplay_name = %q\nreports_to = %q\ndepartment = %q\n", strings.ToUpper(id), manager, department))
}

func (f fixture) expect(from, to, want string) {
	f.t.Helper()
	org, err := f.Org(f.t.Context())
	got := fmt.Sprint(err)
	if err == nil {
		got = org.Check(delegation.AgentID(from), to).Reason
	}
	f.has(got, want)
}

func (f fixture) has(got any, parts ...string) {
	f.t.Helper()
	for _, part := range parts {
		if !strings.Contains(fmt.Sprint(got), part) {
			f.t.Errorf("no %q in %v", part, got)
		}
	}
}

func (f fixture) findings() string {
	findings, _ := f.Findings()
	return fmt.Sprint(findings)
}

func TestTheChartDecidesOnceSeeded(t *testing.T) {
	f := newFixture(t)
	if f.has(f.findings(), "there is no"); f.read(ChartFile) != "" {
		t.Error("Findings wrote the chart")
	}
	f.expect("mei", "yui", "different_department")
	f.agent("mei", "lead", "stock")
	f.expect("mei", "yui", "different_department")
	f.has(f.findings(), `drift: mei has department = "sales" in org.toml, which decides, and "stock"`, "org sync --agent mei")

	drifts := must.Get(f.Drifts("mei"))
	f.agent("mei", "", "stock") // after the operator looked
	must.Do(f.Sync(t.Context(), drifts))
	f.expect("mei", "yui", "same_department")
	f.expect("mei", "lead", "reporting_line")

	f.agent("late", "mei", "")
	f.expect("ceo", "late", "reporting_line")
	f.has(f.findings(), "late is not in org.toml")
	f.write("agents/late/agent.toml", "[agent]\nreport_to = 'mei'")
	f.expect("ceo", "lead", `agent.toml:2: agent.report_to: unknown key; did you mean "reports_to"`)
	must.Do(os.RemoveAll(f.path("agents/late")))
	f.expect("ceo", "late", "missing_department")

	f.write(ChartFile, "[agents")
	f.expect("ceo", "lead", "not valid TOML")
	must.Do(os.Remove(f.path(ChartFile)))
	f.expect("ceo", "lead", "is missing, though it was seeded")
	f.has(f.Apply(t.Context(), Change{ID: "new", Create: true}), "is missing")
	must.Do(f.Sync(t.Context(), must.Get(f.Drifts(""))))
	f.expect("ceo", "lead", "reporting_line")
}

func TestAnEditInTheSameTickIsSeen(t *testing.T) {
	f := newFixture(t)
	f.expect("mei", "yui", "different_department")
	info := must.Get(os.Stat(f.path(ChartFile)))
	f.write(ChartFile, strings.ReplaceAll(f.read(ChartFile), "stock", "sales"))
	must.Do(os.Chtimes(f.path(ChartFile), time.Time{}, info.ModTime()))
	f.expect("mei", "yui", "same_department")
}

func TestTheLastAgentCanBeRemoved(t *testing.T) {
	f := fixture{New(home.Home{Dir: t.TempDir()}), t}
	f.agent("only", "", "")
	must.Do(f.Remove(t.Context(), "only"))
	if members, err := f.Members(t.Context()); len(members) != 0 || err != nil {
		t.Error(members, err)
	}
}

func TestFindingsAndTree(t *testing.T) {
	f := fixture{New(home.Home{Dir: t.TempDir()}), t}
	f.write("config.toml", "delegation.allow = [['a', 'typo']]")
	f.write(ChartFile, `[agents]
a.reports_to = "c"
b.reports_to = "c"
c.reports_to = "b"
d.reports_to = "gone"
e = { display_name = "\u001b[2J", department = "営業👩\u200d🔧" }
f.reports_to = "f"`)
	f.agent("cron", "", "")
	f.has(f.findings(), "cycle: c -> b -> c;", "cycle: f -> f;", `d reports to "gone"`, `names "typo"`, `"agents/cron" is left out`)
	want := `d  ! reports to "gone", who is not in the chart
e ("\x1b[2J") [営業👩` + "\u200d" + `🔧]
c  ! reports to b, in a cycle
├── a
└── b
f  ! reports to f, in a cycle
`
	if got := Tree(must.Get(f.Org(t.Context())).Visible(delegation.Dashboard)); got != want || strings.Count(f.findings(), "cycle:") != 2 {
		t.Errorf("drew\n%s", got)
	}
	must.Do(os.Remove(f.path(ChartFile)))
	f.expect("a", "b", "is missing")
}

func TestTheOperatorChangesSeveralOrNone(t *testing.T) {
	f := newFixture(t)
	ops := new("ops")
	before := f.read("agents/mei/agent.toml")
	f.has(f.Apply(t.Context(), Change{ID: "mei", Department: ops}, Change{ID: "ceo", ReportsTo: new("mei")}), `"ceo"`, "reporting_cycle")
	f.has(f.Apply(t.Context(), Change{ID: "mei", DBSources: &[]string{"hr"}}), `["crm" "pay"]`)
	f.has(f.Apply(t.Context(), Change{ID: "mei", Department: new("a\nb")}), "one line")
	if f.read("agents/mei/agent.toml") != before {
		t.Error("a refused change was written")
	}
	must.Do(f.Apply(t.Context(), Change{ID: "mei", Department: ops, AddDBSources: []string{"crm"}}, Change{ID: "yui", Department: ops, ReportsTo: new("lead")}))
	f.expect("mei", "yui", "same_department")
	want := strings.Replace(before, "sales", "ops", 1) + "\n[capabilities]\ndb_sources = [\"crm\"]\n"
	if got := f.read("agents/mei/agent.toml"); got != want || f.findings() != "[]" {
		t.Errorf("wrote\n%s%s", got, f.findings())
	}
	f.write("agents/yui/agent.toml", "[")
	members := must.Get(f.Members(t.Context()))
	if mei := (Member{delegation.Agent{ID: "mei", DisplayName: "MEI", ReportsTo: "lead", Department: "ops"}, []string{"crm"}, ""}); !reflect.DeepEqual(members[2], mei) {
		t.Errorf("got %+v", members)
	}
	f.has(members[3].Problem, "not valid TOML")
}

func TestWritersTakeTurns(t *testing.T) {
	f := newFixture(t)
	var group sync.WaitGroup
	for i := range 8 {
		group.Go(func() {
			for _, s := range []*Store{New(f.home), f.Store} {
				if _, err := s.Org(t.Context()); err != nil {
					t.Error(err)
				}
			}
			if err := New(f.home).Apply(t.Context(), Change{ID: fmt.Sprint("n", i), Create: true}); err != nil {
				t.Error(err)
			}
		})
	}
	group.Wait()
	if got := strings.Count(f.read(ChartFile), "[agents."); got != 12 {
		t.Errorf("%d agents are left", got)
	}
}

func TestSaveSettings(t *testing.T) {
	f := newFixture(t)
	save := func(pairs ...[2]string) error {
		return f.SaveSettings(t.Context(), delegation.Config{Policy: delegation.Hierarchy, Allow: pairs})
	}
	f.has(save([2]string{"mei", "yui"}, [2]string{"mei", "yiu"}), `pair 2: no agent has the id or display name "yiu"`)
	f.has(save(make([][2]string, MaxPairs+1)...), "at most 200")
	f.expect("mei", "yui", "different_department")
	must.Do(save([2]string{"MEI", "yui"}, [2]string{"yui", "mei"}, [2]string{"ceo", "CEO"}))
	f.expect("mei", "yui", "allow_pair")
	f.has(f.read("config.toml"), "# mine\n", "[delegation]\npolicy = \"hierarchy\"\nallow = [[\"mei\", \"yui\"]]\n")
	must.Do(f.Apply(t.Context(), Change{ID: "yui", DisplayName: new("MEI")}))
	f.has(save([2]string{"MEI", "ceo"}), "display name of mei and yui")
}

const sampleTeam = "[team]\nindustry = 'retail'\n[agents.a-clerk]\nreports_to = 'z-desk'\n[agents.z-desk]\ndisplay_name = '受付'\nreports_to = 'ceo'\n[agents.b]"

func TestDeploy(t *testing.T) {
	f := newFixture(t)
	deploy := func(text string) string { return fmt.Sprint(f.Deploy(t.Context(), "team.toml", []byte(text))) }
	f.has(deploy(sampleTeam+"\n[agents.mei]"), `"mei": that id is taken`)
	f.has(deploy(strings.Replace(sampleTeam, "ceo", "a-clerk", 1)), "leads back")
	f.has(deploy("[agents.a]"), "team.industry")
	f.has(deploy(sampleTeam), "[z-desk a-clerk b] <nil>")
	f.has(deploy(sampleTeam), "[] <nil>")
	f.expect("b", "a-clerk", "same_department")
	f.expect("ceo", "a-clerk", "reporting_line")
}

func FuzzFiles(f *testing.F) {
	f.Add(sampleTeam)
	f.Add("[agent]\nreports_to = 'None'\n[capabilities]\ndb_sources = ['a']")
	f.Fuzz(func(t *testing.T, text string) {
		if m, err := parseAgent("", "a", []byte(text)); err == nil && m.Department != strings.TrimSpace(m.Department) {
			t.Fatalf("got %+v", m)
		}
		team, err := parseTeam("t", []byte(text))
		for i, agent := range team {
			for _, later := range team[i:] {
				if err == nil && agent.ReportsTo == later.ID {
					t.Fatalf("%s comes before its manager", agent.ID)
				}
			}
		}
	})
}
