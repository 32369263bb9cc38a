package delegation

import (
	"cmp"
	"fmt"
	"slices"
	"strings"

	"github.com/redactkit/redactkit/internal/names"
)

// maxHops is how far up a reporting line is followed.
const maxHops = 20

// An Agent is one entry of the org chart.
type Agent struct {
	ID          string `toml:"-" json:"id"`
	DisplayName string `toml:"display_name,omitempty" json:"display_name"`
	// ReportsTo is the manager's id. Empty or "none" is nobody.
	ReportsTo string `toml:"reports_to" json:"reports_to"`
	// Department is compared exactly. Agents without one share none.
	Department string `toml:"department" json:"department"`
}

func (a Agent) trimmed() Agent {
	return Agent{
		ID:          strings.TrimSpace(a.ID),
		DisplayName: strings.TrimSpace(a.DisplayName),
		ReportsTo:   names.ManagerID(a.ReportsTo),
		Department:  strings.TrimSpace(a.Department),
	}
}

// An Org is a chart under a config. It never changes, so goroutines may share it.
type Org struct {
	policy   Policy
	trustA2A bool
	pairs    map[[2]string]bool
	tools    map[string]toolRule
	nodes    []node // in the order of their ids
	byID     map[string]*node
}

type node struct {
	manager *node
	Agent
}

// NewOrg refuses an id that is malformed, reserved or repeated. It takes a
// chart with cycles, or with managers that are not in it: a reporting line ends there.
func NewOrg(agents []Agent, cfg Config) (*Org, error) {
	o := &Org{
		policy:   cmp.Or(cfg.Policy, Department),
		trustA2A: cfg.TrustA2A,
		pairs:    map[[2]string]bool{},
		nodes:    make([]node, len(agents)),
		byID:     make(map[string]*node, len(agents)),
	}
	if !o.policy.known() {
		return nil, fmt.Errorf("the policy must be %s", policyNames)
	}
	tools, err := compileTools(cfg.Tools)
	if err != nil {
		return nil, err
	}
	o.tools = tools
	for _, pair := range cfg.Allow {
		a := strings.TrimSpace(pair[0])
		b := strings.TrimSpace(pair[1])
		o.pairs[[2]string{a, b}] = true
		o.pairs[[2]string{b, a}] = true
	}
	for i, agent := range agents {
		o.nodes[i].Agent = agent.trimmed()
		if !names.IsUsableAgent(o.nodes[i].ID) {
			return nil, fmt.Errorf("agent %d: %s", i+1, names.UsableAgentRule)
		}
	}
	slices.SortFunc(o.nodes, func(a, b node) int { return cmp.Compare(a.ID, b.ID) })
	for i := range o.nodes {
		n := &o.nodes[i]
		if o.byID[n.ID] != nil {
			return nil, fmt.Errorf("two agents have the id %s", n.ID)
		}
		o.byID[n.ID] = n
	}
	for i := range o.nodes {
		o.nodes[i].manager = o.byID[o.nodes[i].ReportsTo]
	}
	return o, nil
}

// reportsTo reports whether boss is above n, and if not, whether the line goes
// on beyond maxHops. Either may be nil.
func (n *node) reportsTo(boss *node) (found, tooDeep bool) {
	var seen [maxHops + 1]*node
	for hops := 0; n != nil; hops++ {
		switch {
		case slices.Contains(seen[:hops], n):
			return false, false
		case hops > maxHops:
			return false, true
		case hops > 0 && n == boss:
			return true, false
		}
		seen[hops] = n
		n = n.manager
	}
	return false, false
}

// Find returns an agent that the viewer may know of: itself, or one that it may
// give work to. A hidden agent and an absent one give the same answer, and a
// hidden manager is left out of ReportsTo.
func (o *Org) Find(viewer Sender, id string) (Agent, bool) {
	n := o.byID[strings.TrimSpace(id)]
	if !o.sees(viewer, n) {
		return Agent{}, false
	}
	agent := n.Agent
	if _, isSystem := viewer.(System); !isSystem && !o.sees(viewer, n.manager) {
		agent.ReportsTo = ""
	}
	return agent, true
}

// Visible returns all that [Org.Find] would, in the order of their ids. A
// system sender sees the whole chart.
func (o *Org) Visible(viewer Sender) []Agent {
	agents := []Agent{}
	for i := range o.nodes {
		if agent, ok := o.Find(viewer, o.nodes[i].ID); ok {
			agents = append(agents, agent)
		}
	}
	return agents
}

func (o *Org) sees(viewer Sender, n *node) bool {
	if n == nil {
		return false
	}
	d := o.Check(viewer, n.ID)
	return d.Allowed || d.Reason == selfDelegation
}
