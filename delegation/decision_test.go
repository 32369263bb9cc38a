package delegation

import (
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"

	"pgregory.net/rapid"

	"github.com/redactkit/redactkit/internal/testutil/must"
)

var company = []Agent{
	{ID: "ceo", ReportsTo: "none"},
	{ID: "sales-lead", ReportsTo: "ceo", Department: "sales"},
	{ID: "mei", ReportsTo: "sales-lead", Department: "sales"},
	{ID: "ken", ReportsTo: "sales-lead", Department: " sales "},
	{ID: "stock-lead", ReportsTo: "ceo", Department: "stock"},
	{ID: "yui", ReportsTo: "stock-lead", Department: "Sales"},
	{ID: "temp", ReportsTo: "ghost"},
}

func TestCheck(t *testing.T) {
	pair := [][2]string{{"stock-lead", "sales-lead"}}
	for _, c := range []struct {
		cfg          Config
		sender       Sender
		target, want string
	}{
		{Config{}, AgentID("ceo"), "mei", "+reporting_line"},
		{Config{}, AgentID(" mei "), "ceo\n", "+reporting_line"},
		{Config{}, AgentID("mei"), "ken", "+same_department"},
		{Config{}, AgentID("mei"), "yui", "different_department"},
		{Config{}, AgentID("mei"), "temp", "missing_department"},
		{Config{}, AgentID("ghost"), "temp", "missing_department"},
		{Config{}, AgentID("mei"), "mei", "self_delegation"},
		{Config{}, AgentID("mei"), " ", "invalid_agent_id"},
		{Config{Policy: Hierarchy}, AgentID("mei"), "ken", "no_hierarchy_relation"},
		{Config{Policy: Hierarchy, Allow: pair}, AgentID("sales-lead"), "stock-lead", "+allow_pair"},
		{Config{Allow: pair}, AgentID("sales-lead"), "yui", "different_department"},
		{Config{Policy: Open}, AgentID("mei"), "yui", "+open_policy"},
		{Config{Policy: Open}, AgentID("mei"), "ken,yui", "invalid_agent_id"},
		{Config{Policy: Open}, AgentID("cron"), "yui", "invalid_agent_id"},
		{Config{Policy: Open}, AgentID("Dashboard"), "yui", "invalid_agent_id"},
		{Config{Policy: Open}, AgentID("__untrusted__"), "yui", "invalid_agent_id"},
		{Config{Policy: Open}, nil, "yui", "invalid_agent_id"},
		{Config{Policy: Open}, System(0), "yui", "invalid_agent_id"},
		{Config{Policy: Open}, A2AClient, "yui", "untrusted_a2a"},
		{Config{TrustA2A: true}, A2AClient, "yui", "+system_sender"},
		{Config{TrustA2A: true}, AgentID("a2a-client"), "yui", "invalid_agent_id"},
		{Config{Policy: Hierarchy}, Cron, "yui", "+system_sender"},
	} {
		d := must.Get(NewOrg(company, c.cfg)).Check(c.sender, c.target)
		if got := verdict(d); got != c.want || errors.Is(d.Err(), ErrDenied) == d.Allowed {
			t.Errorf("%v to %q under %+v: %s, %v; want %s", c.sender, c.target, c.cfg, got, d.Err(), c.want)
		}
	}
}

func verdict(d Decision) string {
	if d.Allowed {
		return "+" + d.Reason
	}
	return d.Reason
}

func TestNewOrgRefusals(t *testing.T) {
	for _, agents := range [][]Agent{{{ID: "a"}, {ID: "a "}}, {{ID: "CRON"}}, {{ID: "default"}}, {{ID: "../a"}}, {{}}} {
		if _, err := NewOrg(agents, Config{}); err == nil {
			t.Errorf("took %v", agents)
		}
	}
	if _, err := NewOrg(nil, Config{Policy: "strict"}); err == nil {
		t.Error("took an unknown policy")
	}
}

// A model states the rules by distances between all pairs, with no walk.
type model struct {
	agents map[string]Agent
	cfg    Config
	hops   map[[2]string]int // from an agent up to another
}

func newModel(agents []Agent, cfg Config) model {
	m := model{map[string]Agent{}, cfg, map[[2]string]int{}}
	for _, a := range agents {
		m.agents[a.ID] = a
	}
	for _, a := range agents {
		if _, ok := m.agents[a.ReportsTo]; ok {
			m.hops[[2]string{a.ID, a.ReportsTo}] = 1
		}
	}
	for via := range m.agents {
		for from := range m.agents {
			for to := range m.agents {
				first, second, old := m.hops[[2]string{from, via}], m.hops[[2]string{via, to}], m.hops[[2]string{from, to}]
				if first > 0 && second > 0 && (old == 0 || first+second < old) {
					m.hops[[2]string{from, to}] = first + second
				}
			}
		}
	}
	return m
}

func (m model) above(boss, id string) bool {
	hops := m.hops[[2]string{id, boss}]
	return boss != id && hops > 0 && hops <= 20
}

func (m model) tooDeep(id string) (deep bool) {
	for boss := range m.agents {
		deep = deep || boss != id && m.hops[[2]string{id, boss}] > 20
	}
	return deep
}

func (m model) check(from, to string) string {
	a, b := m.agents[from].Department, m.agents[to].Department
	switch {
	case from == to:
		return "self_delegation"
	case m.cfg.Policy == Open:
		return "+open_policy"
	case m.above(from, to) || m.above(to, from):
		return "+reporting_line"
	case m.cfg.Policy == Department && a != "" && a == b:
		return "+same_department"
	case slices.Contains(m.cfg.Allow, [2]string{from, to}) || slices.Contains(m.cfg.Allow, [2]string{to, from}):
		return "+allow_pair"
	case m.tooDeep(from) || m.tooDeep(to):
		return "chain_too_deep"
	case m.cfg.Policy == Hierarchy:
		return "no_hierarchy_relation"
	case a == "" || b == "":
		return "missing_department"
	}
	return "different_department"
}

var departments = rapid.SampledFrom([]string{"", "x", "y", "X"})

// drawChart makes long lines, cycles and dangling managers. The last id is nobody's.
func drawChart(t *rapid.T) (agents []Agent, cfg Config, ids []string) {
	size := rapid.SampledFrom([]int{2, 4, 8, 21, 22, 23, 28}).Draw(t, "size")
	for i := range size + 1 {
		ids = append(ids, fmt.Sprintf("a%02d", i))
	}
	for i, id := range ids[:size] {
		agents = append(agents, Agent{ID: id, ReportsTo: ids[i+1], Department: departments.Draw(t, "department")})
	}
	anyID := rapid.SampledFrom(ids)
	for range rapid.IntRange(0, 6).Draw(t, "moves") {
		agents[size-1-rapid.IntRange(0, size-1).Draw(t, "who")].ReportsTo = rapid.OneOf(anyID, rapid.Just("")).Draw(t, "manager")
	}
	cfg.Policy = rapid.SampledFrom([]Policy{Department, Hierarchy, Open}).Draw(t, "policy")
	for range rapid.IntRange(0, 3).Draw(t, "pairs") {
		cfg.Allow = append(cfg.Allow, [2]string{anyID.Draw(t, "a"), anyID.Draw(t, "b")})
	}
	return agents, cfg, ids
}

func TestRandomChartsAgreeWithTheRules(t *testing.T) {
	met := map[string]bool{}
	for seed := range 200 {
		type chart struct {
			agents []Agent
			cfg    Config
			ids    []string
		}
		c := rapid.Custom(func(t *rapid.T) (c chart) { c.agents, c.cfg, c.ids = drawChart(t); return c }).Example(seed)
		org, m := must.Get(NewOrg(c.agents, c.cfg)), newModel(c.agents, c.cfg)
		for _, from := range c.ids {
			var want, got []string
			met["a cycle"] = met["a cycle"] || m.hops[[2]string{from, from}] > 1
			for _, to := range c.ids {
				rule := m.check(from, to)
				if met[rule] = true; verdict(org.Check(AgentID(from), to)) != rule {
					t.Fatalf("%s to %s: %+v, want %s, in %+v", from, to, org.Check(AgentID(from), to), rule, c)
				}
				if _, exists := m.agents[to]; exists && (from == to || rule[0] == '+') {
					want = append(want, to)
				}
			}
			for _, agent := range org.Visible(AgentID(from)) {
				if got = append(got, agent.ID); agent.ReportsTo != "" && !slices.Contains(want, agent.ReportsTo) {
					t.Fatalf("%s learns of %s in %+v", from, agent.ReportsTo, c)
				}
			}
			if !slices.Equal(got, want) {
				t.Fatalf("%s sees %v, want %v, in %+v", from, got, want, c)
			}
		}
	}
	if len(met) != 10 || !met["a cycle"] {
		t.Errorf("the charts met only %v", met)
	}
}

func TestPlacementLiftsNobodyOut(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		agents, cfg, ids := drawChart(t)
		org, before := must.Get(NewOrg(agents, cfg)), newModel(agents, cfg)
		anyID := rapid.SampledFrom(append(ids, ""))
		for range 10 {
			by, next := anyID.Draw(t, "by"), Agent{ID: anyID.Draw(t, "id"), ReportsTo: anyID.Draw(t, "to"), Department: departments.Draw(t, "in")}
			if old := before.agents[next.ID]; !org.CheckPlacement(AgentID(by), next).Allowed || old == next {
				continue
			}
			after := newModel(append(slices.DeleteFunc(slices.Clone(agents), func(a Agent) bool { return a.ID == next.ID }), next), cfg)
			if next.ID == by || after.hops[[2]string{next.ID, by}] == 0 || after.hops[[2]string{next.ID, next.ID}] > 0 && before.hops[[2]string{next.ID, next.ID}] == 0 {
				t.Fatalf("%s placed %+v", by, next)
			}
			for id := range before.agents {
				if up := [2]string{id, by}; (before.hops[up] > 0) != (after.hops[up] > 0) && id != by {
					t.Fatalf("%s placed %+v, which moved %s in or out of its subtree", by, next, id)
				}
			}
		}
	})
}

func TestCheckPlacement(t *testing.T) {
	org := must.Get(NewOrg(append(company[:len(company):len(company)], Agent{ID: "HR"}), Config{Policy: Open, Allow: [][2]string{{"typo", "ceo"}}}))
	lead := AgentID("sales-lead")
	for _, c := range []struct {
		by   Sender
		next Agent
		want string
	}{
		{lead, Agent{"new", "", "sales-lead", "sales"}, "+own_subtree"},
		{lead, Agent{"new", "", "mei", "research"}, "+own_subtree"},
		{lead, Agent{"ken", "", "mei", "sales"}, "+own_subtree"},
		{lead, Agent{"sales-lead", "Lead", "ceo", "sales"}, "+own_subtree"},
		{lead, Agent{"new", "", "ceo", ""}, "outside_subtree"},
		{lead, Agent{"new", "", "nobody", ""}, "outside_subtree"},
		{lead, Agent{"new", "", "", ""}, "outside_subtree"},
		{lead, Agent{"yui", "", "mei", "Sales"}, "outside_subtree"},
		{lead, Agent{"sales-lead", "", "", "sales"}, "outside_subtree"},
		{lead, Agent{"sales-lead", "", "ceo", "stock"}, "outside_subtree"},
		{lead, Agent{"mei", "", "sales-lead", "stock"}, "foreign_department"},
		{lead, Agent{"ghost", "", "mei", ""}, "id_in_use"},
		{lead, Agent{"typo", "", "mei", ""}, "id_in_use"},
		{lead, Agent{"autopilot", "", "mei", ""}, "invalid_new_id"},
		{AgentID("ceo"), Agent{"mei", "", "yui", "stock"}, "+own_subtree"},
		{AgentID("ceo"), Agent{"sales-lead", "", "mei", "sales"}, "reporting_cycle"},
		{AgentID("dashboard"), Agent{"new", "", "", ""}, "invalid_agent_id"},
		{Dashboard, Agent{"ghost", "", "", "stock"}, "+system_sender"},
		{Dashboard, Agent{"ghost", "", "temp", ""}, "reporting_cycle"},
		{Dashboard, Agent{"hr", "", "", ""}, "id_in_use"},
		{Dashboard, Agent{"new", "", "nobody", ""}, "unknown_manager"},
		{Dashboard, Agent{"new-", "", "", ""}, "invalid_new_id"},
		{Dashboard, Agent{strings.Repeat("a", 65), "", "", ""}, "invalid_new_id"},
	} {
		if got := verdict(org.CheckPlacement(c.by, c.next)); got != c.want {
			t.Errorf("%v placing %+v: %s, want %s", c.by, c.next, got, c.want)
		}
	}
}
