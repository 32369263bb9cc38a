package find

import (
	"cmp"
	"slices"

	"github.com/redactkit/redactkit/internal/jsontape"
	"github.com/redactkit/redactkit/redact/internal/rules"
	"github.com/redactkit/redactkit/redact/internal/scan"
)

// A verdict is what becomes of marks that overlap: their union is masked.
type verdict struct {
	start, end int32
	node       int32
	marks      []mark
	// policy is the winner's, with the scope, action and stability of all the marks.
	policy rules.Policy
	winner *rules.Policy
	// basis is the best that the winner, or any mark of the whole span, has.
	basis scan.Basis
	// blocker is a rule whose action is block, or nil.
	blocker *rules.Policy
}

func sortMarks(marks []mark) {
	byStart := func(a, b mark) int { return cmp.Compare(a.start, b.start) }
	if !slices.IsSortedFunc(marks, byStart) {
		slices.SortFunc(marks, byStart)
	}
}

// merge decides on the first of some sorted marks and all that it runs into.
func (v *verdict) merge(marks []mark) {
	*v = verdict{start: marks[0].start, end: marks[0].end, node: marks[0].node}
	n := 1
	for ; n < len(marks) && marks[n].start < v.end; n++ {
		v.end = max(v.end, marks[n].end)
		if marks[n].node != v.node {
			v.node = jsontape.None
		}
	}
	v.marks = marks[:n]

	winner := marks[0]
	for _, m := range v.marks[1:] {
		if v.beats(m, winner) {
			winner = m
		}
	}
	v.winner = winner.policy
	v.basis = winner.basis
	v.policy = *winner.policy
	v.policy.Action = rules.ActionToken
	v.policy.Stable = false
	for _, m := range v.marks {
		v.join(m.policy, v.isWhole(m))
		if v.isWhole(m) && isBetterBasis(m.basis, v.basis) {
			v.basis = m.basis
		}
	}
}

func (v *verdict) isWhole(m mark) bool { return m.start == v.start && m.end == v.end }

// beats reports whether m, and not other, gives the span its category. A known
// value that covers only part of the span (a name inside an address) loses to
// any other mark; then priority decides.
func (v *verdict) beats(m, other mark) bool {
	isPart := m.basis.IsKnown() && !v.isWhole(m)
	otherIsPart := other.basis.IsKnown() && !v.isWhole(other)
	if isPart != otherIsPart {
		return otherIsPart
	}
	return m.policy.Outranks(other.policy)
}

// join adds what one more rule demands. A rule that found less than the whole
// cannot make its token stable, nor show its last characters.
func (v *verdict) join(by *rules.Policy, isWhole bool) {
	v.policy.Scope = v.policy.Scope.And(by.Scope)
	if by.Stable && isWhole {
		v.policy.Stable = true
	}
	action := by.Action
	if action == rules.ActionPartial && !isWhole {
		action = rules.ActionLabel
	}
	v.policy.Action = max(v.policy.Action, action)
	if action == rules.ActionBlock {
		v.blocker = by
	}
}

// isBetterBasis prefers what is sure, and then a rule's own finding to a known value.
func isBetterBasis(a, b scan.Basis) bool {
	if a.Tier != b.Tier {
		return a.Tier == scan.Sure
	}
	return b.IsKnown() && a.Reason < b.Reason
}

// propagation is the widest that any of the marks gives a value. A known value that is only a part of
// it, such as a name inside a guess, gives it none.
func (v *verdict) propagation(value string) rules.Propagation {
	widest := rules.PropagateNever
	for _, m := range v.marks {
		if widest != rules.PropagateAlways && (!m.basis.IsKnown() || v.isWhole(m)) {
			widest = max(widest, m.policy.Decide(value, m.basis))
		}
	}
	return widest
}
