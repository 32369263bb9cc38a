package delegation

import (
	"strings"

	"github.com/redactkit/redactkit/internal/names"
)

// CheckPlacement decides whether the sender may put next into the chart, as a
// new agent or in place of the one with its id. Under every policy, an agent
// may place only those below it, under itself or one of them. So it never moves
// itself, though it may change its own display name.
//
// It is allowed for system_sender or own_subtree. It is denied for:
//   - invalid_agent_id and untrusted_a2a, as in [Org.Check];
//   - outside_subtree;
//   - foreign_department: the department's members are all outside the sender's
//     subtree, so the agent would be a way to reach them;
//   - id_in_use: a new id is another's but for its case or, for an agent, is
//     named as a manager or in a pair, whose rights the new agent would inherit;
//   - invalid_new_id, unknown_manager and reporting_cycle, which bind system senders too.
func (o *Org) CheckPlacement(sender Sender, next Agent) Decision {
	next = next.trimmed()
	by, d := o.identify(sender)
	old := o.byID[next.ID]
	manager := o.byID[next.ReportsTo]
	if old != nil {
		d.Target = old.ID
	}
	if d.Reason != "" && !d.Allowed {
		return d
	}
	isSystem := d.Allowed
	moves := old == nil || old.ReportsTo != next.ReportsTo
	transfers := old == nil || old.Department != next.Department
	switch {
	case old == nil && !names.IsNewAgent(next.ID):
		return d.deny(invalidNewID)
	case isSystem:
	case old != nil && !by.heads(old), old == by && (moves || transfers), moves && !by.heads(manager):
		return d.deny(outsideSubtree)
	case transfers && o.isForeign(by, next.Department):
		return d.deny(foreignDepartment)
	}
	switch {
	case old == nil && o.refersTo(next.ID, !isSystem):
		return d.deny(idInUse)
	case moves && o.leadsTo(next.ReportsTo, next.ID):
		return d.deny(reportingCycle)
	case moves && manager == nil && next.ReportsTo != "":
		return d.deny(unknownManager)
	case isSystem:
		return d.allow(systemSender)
	}
	return d.allow(ownSubtree)
}

// heads reports whether other is n or below it. In a cycle, where each is above
// the other, neither counts as below.
func (n *node) heads(other *node) bool {
	below, _ := other.reportsTo(n)
	above, _ := n.reportsTo(other)
	return n != nil && (n == other || below && !above)
}

// isForeign reports whether a department has members, and none of them is in the sender's subtree.
func (o *Org) isForeign(by *node, department string) (foreign bool) {
	for i := range o.nodes {
		if n := &o.nodes[i]; department != "" && n.Department == department {
			if by.heads(n) {
				return false
			}
			foreign = true
		}
	}
	return foreign
}

// refersTo reports whether an agent has the id in any casing. With asRelation, a manager or a pair that names it
// counts too.
func (o *Org) refersTo(id string, asRelation bool) bool {
	for i := range o.nodes {
		if n := &o.nodes[i]; strings.EqualFold(n.ID, id) || asRelation && n.ReportsTo == id {
			return true
		}
	}
	for pair := range o.pairs {
		if asRelation && pair[0] == id {
			return true
		}
	}
	return false
}

// leadsTo reports whether the reporting line that starts at from reaches id, however long it is.
func (o *Org) leadsTo(from, id string) bool {
	for range len(o.nodes) + 1 {
		n := o.byID[from]
		if from == id || n == nil {
			break
		}
		from = n.ReportsTo
	}
	return from == id
}
