package delegation

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"github.com/redactkit/redactkit/internal/names"
)

// ErrDenied is wrapped by every denial. Any other error of a [Gate] means that
// it could not decide. That also stops the work, but a retry may succeed.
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
// an LLM, names the two agents and what is missing.
func (d Decision) Err() error {
	if d.Allowed {
		return nil
	}
	action := "place"
	why := placementDenial(d.Reason)
	if why == "" {
		action = "give work to"
		why = workDenial(d.Reason)
	}
	sender := cmp.Or(d.Sender, "an unnamed sender")
	target := cmp.Or(d.Target, "that agent")
	return fmt.Errorf("%w (%s): %s may not %s %s: %s", ErrDenied, d.Reason, sender, action, target, why)
}

// workDenial explains a reason of [Org.Check].
func workDenial(reason string) string {
	const unrelated = "neither is above the other, they are not a pair in [delegation] allow, and "
	switch reason {
	case invalidAgentID:
		return "the sender and the target must each be named by one agent id, and a sender's cannot be a reserved name"
	case selfDelegation:
		return "an agent cannot delegate to itself"
	case untrustedA2A:
		return "calls from outside need [acp] trusted = true"
	case chainTooDeep:
		const format = "neither is above the other within %d levels, which is as far as a reporting line is followed"
		return fmt.Sprintf(format, maxHops)
	case noHierarchyRelation:
		return unrelated + "the hierarchy policy takes no account of departments"
	case missingDepartment:
		return unrelated + "they share no department, since at least one has none"
	case differentDepartment:
		return unrelated + "they are in different departments"
	}
	return ""
}

// placementDenial explains a reason that only [Org.CheckPlacement] gives.
func placementDenial(reason string) string {
	switch reason {
	case outsideSubtree:
		return "an agent may place only those below it, and only under itself or one of them"
	case foreignDepartment:
		return "that department has members, and none of them is in the sender's subtree"
	case unknownManager:
		return "the manager is not in the org chart"
	case reportingCycle:
		return "it would be above its own manager"
	case idInUse:
		return "the org chart or [delegation] allow already refers to that id"
	case invalidNewID:
		return "a new id is 1 to 64 of a-z, 0-9 and inner hyphens, and not a reserved name"
	}
	return ""
}

func (d Decision) allow(reason string) Decision {
	d.Allowed = true
	d.Reason = reason
	return d
}

func (d Decision) deny(reason string) Decision {
	d.Allowed = false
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

// identify returns the sender's node and a decision with its id. The decision has a reason only if the sender alone
// settles the check: it is invalid, untrusted, or a system sender.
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
	to, d.Target = o.resolve(target)
	switch {
	case d.Target == "" || d.Reason == invalidAgentID:
		return d.deny(invalidAgentID)
	case d.Sender == d.Target:
		return d.deny(selfDelegation)
	case d.Reason != "":
		return d
	case o.policy == Open:
		return d.allow(openPolicy)
	}
	down, deepTarget := to.reportsTo(from)
	up, deepSender := from.reportsTo(to)
	haveDepartments := from != nil && to != nil && from.Department != "" && to.Department != ""
	switch {
	case down || up:
		return d.allow(reportingLine)
	case o.policy == Department && haveDepartments && from.Department == to.Department:
		return d.allow(sameDepartment)
	case o.pairs[[2]string{d.Sender, d.Target}]:
		return d.allow(allowPair)
	case deepTarget || deepSender:
		return d.deny(chainTooDeep)
	case o.policy == Hierarchy:
		return d.deny(noHierarchyRelation)
	case !haveDepartments:
		return d.deny(missingDepartment)
	}
	return d.deny(differentDepartment)
}
