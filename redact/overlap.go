package redact

import (
	"cmp"
	"slices"
)

// A verdict is what becomes of marks that overlap: their union is masked.
type verdict struct {
	start, end int32
	node       int32
	// policy is the leading rule's, with the scope, action and stability of all.
	policy
	leader, blocker *policy
	marks           []mark
}

func sortMarks(marks []mark) {
	byStart := func(a, b mark) int { return cmp.Compare(a.start, b.start) }
	if !slices.IsSortedFunc(marks, byStart) {
		slices.SortFunc(marks, byStart)
	}
}

// settle decides on the first of some sorted marks and all that it runs into.
func settle(marks []mark) verdict {
	v := verdict{start: marks[0].start, end: marks[0].end, node: marks[0].node}
	n := 1
	for ; n < len(marks) && marks[n].start < v.end; n++ {
		if v.end = max(v.end, marks[n].end); marks[n].node != v.node {
			v.node = -1
		}
	}
	v.marks = marks[:n]
	whole := func(m mark) bool { return m.start == v.start && m.end == v.end }
	// A known value that is only a part, as a name is of an address, does not name the whole.
	speaks := func(m mark) bool { return !m.known || whole(m) }
	leader := marks[0]
	for _, m := range v.marks[1:] {
		if speaks(m) != speaks(leader) && speaks(m) || speaks(m) == speaks(leader) && m.policy.outranks(leader.policy) {
			leader = m
		}
	}
	v.leader, v.policy = leader.policy, *leader.policy
	v.action, v.stable = actionToken, false
	for _, m := range v.marks {
		v.join(m.policy, whole(m))
	}
	return v
}

// join adds what one more rule demands. A rule that found less than the whole
// cannot make its token stable, nor show its last characters.
func (v *verdict) join(by *policy, whole bool) {
	v.scope = v.scope.and(by.scope)
	v.stable = v.stable || by.stable && whole
	demand := by.action
	if demand == actionPartial && !whole {
		demand = actionLabel
	}
	if v.action = max(v.action, demand); by.action == actionBlock {
		v.blocker = by
	}
}

func (v *verdict) spreads(value string) bool {
	return slices.ContainsFunc(v.marks, func(m mark) bool { return m.policy.spreads(value) })
}
