package find

import (
	"cmp"
	"encoding/base64"
	"slices"
	"strings"
	"unicode"

	"github.com/redactkit/redactkit/internal/jsontape"
	"github.com/redactkit/redactkit/internal/token"
	"github.com/redactkit/redactkit/redact/internal/rules"
	"github.com/redactkit/redactkit/redact/internal/scan"
)

// A Finding is one value to replace. It is valid only during the call that is given it.
type Finding struct {
	Key rules.ValueKey
	// Policy is the winning rule's, with the scope, action and stability of all
	// the rules that found the value. Winner is that rule's own.
	Policy, Winner *rules.Policy

	verdict *verdict
	at      *pointer
}

// Propagation says whether the value is masked wherever else it turns up.
func (f *Finding) Propagation() rules.Propagation { return f.verdict.propagation(f.Key.Text) }

// Hint returns the action that leaves a hint of the value, or nil. None is left
// of a value that needs a scope. Nor is one where the rules that found the whole
// value disagree on what it is, unless a field rule settles that.
func (f *Finding) Hint() *rules.Hint {
	v := f.verdict
	if f.Policy.Scope.Names != "" || len(f.Key.Text) != int(v.end-v.start) {
		return nil
	}
	var hint *rules.Hint
	for _, m := range v.marks {
		switch {
		case !v.isWhole(m):
		case m.policy.Category == f.Policy.Category:
			hint = cmp.Or(hint, m.policy.Hint)
		case !f.Policy.IsField:
			return nil
		}
	}
	return hint
}

// Basis says why the value was found, and whether that is sure.
func (f *Finding) Basis() scan.Basis { return f.verdict.basis }

// Pointer returns the value's JSON pointer, with # before the part inside a
// string. A key that is itself masked shows as *.
func (f *Finding) Pointer() string { return f.at.String() }

// An Outcome is what a pass makes of its input.
type Outcome struct {
	Edits []Edit
	// Blocker is a rule with action = "block" that found something, or nil.
	Blocker *rules.Policy
	// SplitsWord is set if an edit splits a word, whose rest may now match a rule.
	SplitsWord bool
}

// Edits merges the marks that overlap, and asks replace what stands for each value. It uses the marks up.
func (p *Pass) Edits(replace func(*Finding) string) Outcome {
	s := &splicer{replace: replace, oneWay: p.OneWay}
	s.outcome.Edits = s.layerEdits(&pointer{layer: p.top})
	return s.outcome
}

// A splicer turns marks into edits.
type splicer struct {
	replace func(*Finding) string
	oneWay  bool
	finding Finding // reused, since an input may have millions
	outcome Outcome
}

// layerEdits returns the edits of a layer and of those inside it, in order.
func (s *splicer) layerEdits(at *pointer) []Edit {
	l := at.layer
	sortMarks(l.marks)
	edits := make([]Edit, 0, countSpans(l.marks)+len(l.fixed))
	inner := l.inner
	v := &verdict{}
	for marks := l.marks; len(marks) > 0; marks = marks[len(v.marks):] {
		v.merge(marks)
		for ; len(inner) > 0 && l.Node(inner[0].node).Start < v.end; inner = inner[1:] {
			if l.Node(inner[0].node).Start < v.start {
				edits = s.appendInner(edits, at, inner[0])
			} else {
				inner[0].each(v.joinCovered)
			}
		}
		edits = s.appendVerdict(edits, at, v)
	}
	l.marks = nil // they may be many, and the edits of the outer layers are still to come
	for _, rest := range inner {
		edits = s.appendInner(edits, at, rest)
	}
	if len(l.fixed) > 0 {
		edits = append(edits, l.fixed...)
		slices.SortStableFunc(edits, func(a, b Edit) int { return cmp.Compare(a.Start, b.Start) })
	}
	return edits
}

// countSpans returns how many are left of some sorted marks when those that overlap are merged.
func countSpans(marks []mark) (count int) {
	end := int32(0)
	for _, m := range marks {
		if m.start >= end {
			count++
		}
		end = max(end, m.end)
	}
	return count
}

// joinCovered adds the demands of the marks in a layer that the verdict masks whole.
func (v *verdict) joinCovered(l *layer) {
	for _, m := range l.marks {
		if !m.policy.Yields {
			v.join(m.policy, false)
		}
	}
}

// appendInner adds an inner layer's edits, spelled for the string that it came from.
func (s *splicer) appendInner(edits []Edit, at *pointer, l *layer) []Edit {
	if len(l.marks)+len(l.inner)+len(l.fixed) == 0 {
		return edits
	}
	at.node = l.node
	inner := s.layerEdits(&pointer{layer: l, outer: at})
	if len(inner) == 0 {
		return edits
	}
	n := at.layer.Node(l.node)
	at.layer.leaves[l.node] = leafMasked
	if l.isBase64 {
		return append(edits, Edit{Start: n.Start, End: n.End, Text: base64.StdEncoding.EncodeToString(Apply(l.Src, inner))})
	}
	offsets := jsontape.Offsets{Raw: at.layer.Raw(l.node)}
	if cap(edits) == 0 { // as for a message that is one long text
		edits = inner[:0]
	}
	edits = slices.Grow(edits, len(inner))
	done := int32(0)
	for _, e := range inner {
		if e.Start < done {
			continue
		}
		done = e.End
		e.Start = n.Start + int32(offsets.At(int(e.Start)))
		e.End = n.Start + int32(offsets.At(int(e.End)))
		e.Text = jsontape.Escape(e.Text, 1)
		edits = append(edits, e)
	}
	return edits
}

// appendVerdict adds the edits for one verdict. Tokens inside it stay as they are.
func (s *splicer) appendVerdict(edits []Edit, at *pointer, v *verdict) []Edit {
	if s.oneWay {
		v.policy.Action = max(v.policy.Action, rules.ActionLabel)
	}
	at.node = v.node
	if v.node != jsontape.None {
		at.layer.leaves[v.node] = leafMasked
	}
	src := at.layer.Src
	if !token.MayHoldExact(src[v.start:v.end]) {
		return append(edits, s.mask(at, v, v.start, v.end))
	}
	from := v.start
	maskUpTo := func(end int32) {
		if from < end && strings.ContainsFunc(src[from:end], isLetterOrDigit) {
			edits = append(edits, s.mask(at, v, from, end))
		}
	}
	for start, match := range token.Exact(src[v.start:v.end]) {
		maskUpTo(v.start + int32(start))
		from = v.start + int32(start+match.Len)
		hintLength, _ := token.ReadHint(src[from:])
		from += int32(hintLength)
	}
	if from == v.start {
		return append(edits, s.mask(at, v, v.start, v.end))
	}
	maskUpTo(v.end)
	return edits
}

// mask returns the edit for one value in a verdict.
func (s *splicer) mask(at *pointer, v *verdict, start, end int32) Edit {
	src := at.layer.Src
	key := rules.ValueKey{Text: src[start:end], Kind: at.layer.kindOf(v.node), Scope: v.policy.Scope}
	s.finding = Finding{Key: key, Policy: &v.policy, Winner: v.winner, verdict: v, at: at}
	text := s.replace(&s.finding)
	if v.node != jsontape.None && v.policy.Action != rules.ActionToken {
		text = jsontape.Escape(text, 1)
	}
	if key.Kind != rules.KindString {
		text = `"` + text + `"`
	}
	if s.outcome.Blocker == nil {
		s.outcome.Blocker = v.blocker
	}
	if isInsideWord(src, start) || isInsideWord(src, end) {
		s.outcome.SplitsWord = true
	}
	return Edit{Start: start, End: end, Text: text, By: v.winner, Basis: v.basis}
}

func (l *layer) kindOf(node int32) rules.Kind {
	switch {
	case l.Is(node, jsontape.Number):
		return rules.KindNumber
	case l.Is(node, jsontape.Bool):
		return rules.KindBool
	}
	return rules.KindString
}

func isInsideWord(text string, at int32) bool {
	return at > 0 && int(at) < len(text) && isWordPart(text[at-1]) && isWordPart(text[at])
}

func isWordPart(c byte) bool      { return rules.IsAlnum(c) || c == '_' || c == '-' || c == '@' }
func isLetterOrDigit(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }
