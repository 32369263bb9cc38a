package delegation

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/redactkit/redactkit/internal/names"
)

// ErrDenied is wrapped by every denial. Any other error of a [Gate] means that
// it could not decide, which also stops the work but may pass.
var ErrDenied = errors.New("denied")

// A Decision is the answer to one check.
type Decision struct {
	Allowed bool
	// Reason is a stable code. Work is allowed for system_sender, open_policy,
	// reporting_line, same_department or allow_pair. It is denied for
	// invalid_agent_id, self_delegation, untrusted_a2a, chain_too_deep,
	// no_hierarchy_relation, missing_department or different_department.
	// [Org.CheckPlacement] lists its own.
	Reason string
	// Sender and Target are the two ids. One that is malformed is left empty.
	Sender, Target string
}

const (
	systemSender   = "system_sender"
	openPolicy     = "open_policy"
	reportingLine  = "reporting_line"
	sameDepartment = "same_department"
	allowPair      = "allow_pair"
	ownSubtree     = "own_subtree"

	invalidAgentID      = "invalid_agent_id"
	selfDelegation      = "self_delegation"
	untrustedA2A        = "untrusted_a2a"
	chainTooDeep        = "chain_too_deep"
	noHierarchyRelation = "no_hierarchy_relation"
	missingDepartment   = "missing_department"
	differentDepartment = "different_department"

	outsideSubtree    = "outside_subtree"
	foreignDepartment = "foreign_department"
	unknownManager    = "unknown_manager"
	reportingCycle    = "reporting_cycle"
	idInUse           = "id_in_use"
	invalidNewID      = "invalid_new_id"
)

// Err returns nil if the decision allows. Otherwise its text, which is fit for
// a model, names the two agents and what is missing.
func (d Decision) Err() error {
	if d.Allowed {
		return nil
	}
	const unrelated = "neither is above the other, they are not a pair in [delegation] allow, and "
	act, why := "give work to", ""
	switch d.Reason {
	case invalidAgentID:
		why = "the sender and the target must each be named by one agent id, and a sender's cannot be a reserved name"
	case selfDelegation:
		why = "an agent cannot delegate to itself"
	case untrustedA2A:
		why = "calls from outside need [acp] trusted = true"
	case chainTooDeep:
		why = fmt.Sprintf("neither is above the other within %d levels, which is as far as a reporting line is followed", maxHops)
	case noHierarchyRelation:
		why = unrelated + "the hierarchy policy takes no account of departments"
	case missingDepartment:
		why = unrelated + "they share no department, since at least one has none"
	case differentDepartment:
		why = unrelated + "they are in different departments"
	case outsideSubtree:
		act, why = "place", "an agent may place only those below it, and only under itself or one of them"
	case foreignDepartment:
		act, why = "place", "that department has members, and none of them is in the sender's subtree"
	case unknownManager:
		act, why = "place", "the manager is not in the org chart"
	case reportingCycle:
		act, why = "place", "it would be above its own manager"
	case idInUse:
		act, why = "place", "the org chart or [delegation] allow already refers to that id"
	case invalidNewID:
		act, why = "place", "a new id is 1 to 64 of a-z, 0-9 and inner hyphens, and not a reserved name"
	}
	return fmt.Errorf("%w (%s): %s may not %s %s: %s", ErrDenied, d.Reason, cmp.Or(d.Sender, "an unnamed sender"), act, cmp.Or(d.Target, "that agent"), why)
}

func (d Decision) allow(reason string) Decision {
	d.Allowed, d.Reason = true, reason
	return d
}

func (d Decision) deny(reason string) Decision {
	d.Reason = reason
	return d
}

// resolve returns an id's node, if it has one, and the id if it is well formed.
func (o *Org) resolve(id string) (*node, string) {
	id = strings.TrimSpace(id)
	if n := o.byID[id]; n != nil || names.IsWellFormedAgent(id) {
		return n, id
	}
	return nil, ""
}

// identify begins a decision. It has a reason already if the sender settles it.
func (o *Org) identify(sender Sender) (from *node, d Decision) {
	if sender == nil {
		return nil, d.deny(invalidAgentID)
	}
	from, d.Sender = o.resolve(sender.String())
	system, isSystem := sender.(System)
	switch {
	case d.Sender == "", !isSystem && from == nil && names.IsReservedAgent(d.Sender):
		d = d.deny(invalidAgentID)
	case system == A2AClient && !o.trustA2A:
		d = d.deny(untrustedA2A)
	case isSystem:
		d = d.allow(systemSender)
	}
	return from, d
}

// Check decides whether the sender may give work to the target. Its cost
// depends on the depth of the two, and not on the size of the chart. An id that
// is not in the chart has no manager and no department.
func (o *Org) Check(sender Sender, target string) Decision {
	from, d := o.identify(sender)
	var to *node
	switch to, d.Target = o.resolve(target); {
	case d.Target == "" || d.Reason == invalidAgentID:
		return Decision{Reason: invalidAgentID, Sender: d.Sender, Target: d.Target}
	case d.Sender == d.Target:
		return Decision{Reason: selfDelegation, Sender: d.Sender, Target: d.Target}
	case d.Reason != "":
		return d
	case o.policy == Open:
		return d.allow(openPolicy)
	}
	down, deepTarget := to.reportsTo(from)
	up, deepSender := from.reportsTo(to)
	placed := from != nil && to != nil && from.Department != "" && to.Department != ""
	switch {
	case down || up:
		return d.allow(reportingLine)
	case o.policy == Department && placed && from.Department == to.Department:
		return d.allow(sameDepartment)
	case o.pairs[[2]string{d.Sender, d.Target}]:
		return d.allow(allowPair)
	case deepTarget || deepSender:
		return d.deny(chainTooDeep)
	case o.policy == Hierarchy:
		return d.deny(noHierarchyRelation)
	case !placed:
		return d.deny(missingDepartment)
	}
	return d.deny(differentDepartment)
}
