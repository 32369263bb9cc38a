package redact

import (
	"cmp"
	"encoding/base64"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/redactkit/redactkit/internal/jsontape"
	"github.com/redactkit/redactkit/internal/token"
)

// An edit replaces a range of a layer's source.
type edit struct {
	start, end int32
	text       string
	by         *policy // nil unless it masks a value
}

// A splicer turns marks into edits.
type splicer struct {
	// replace returns what stands for one value.
	replace func(v *verdict, id identity, at *pointer) string
	blocker *policy
	oneWay  bool // every value becomes a label
	// exposed is set if an edit splits a word, whose rest may now match a rule.
	exposed bool
}

func (s *splicer) run(top *layer) ([]edit, error) {
	edits := s.layer(&pointer{layer: top})
	if b := s.blocker; b != nil {
		return nil, fmt.Errorf("%w: rule %s found %s, and its action is block", ErrBlocked, b.rule, b.category)
	}
	return edits, nil
}

func (s *splicer) layer(at *pointer) []edit {
	l := at.layer
	sortMarks(l.marks)
	edits := make([]edit, 0, min(len(l.marks), len(l.marks)/2+4096)+len(l.fixed))
	inner := l.inner
	var v verdict
	for marks := l.marks; len(marks) > 0; marks = marks[len(v.marks):] {
		v = settle(marks)
		for ; len(inner) > 0 && l.Nodes[inner[0].node].Start < v.end; inner = inner[1:] {
			if l.Nodes[inner[0].node].Start < v.start {
				edits = s.lift(edits, at, inner[0])
				continue
			}
			inner[0].each(func(covered *layer) {
				for _, m := range covered.marks {
					v.join(m.policy, false)
				}
			})
		}
		edits = s.mask(edits, at, &v)
	}
	for _, rest := range inner {
		edits = s.lift(edits, at, rest)
	}
	if len(l.fixed) > 0 {
		edits = append(edits, l.fixed...)
		slices.SortStableFunc(edits, func(a, b edit) int { return cmp.Compare(a.start, b.start) })
	}
	return edits
}

// lift adds an inner layer's edits, spelled for the string that it came from.
func (s *splicer) lift(edits []edit, at *pointer, l *layer) []edit {
	if len(l.marks)+len(l.inner)+len(l.fixed) == 0 {
		return edits
	}
	at.node = l.node
	inner := s.layer(&pointer{layer: l, outer: at})
	if len(inner) == 0 {
		return edits
	}
	n := at.Nodes[l.node]
	at.leaves[l.node] = leafMasked
	if l.base64 {
		return append(edits, edit{start: n.Start, end: n.End, text: base64.StdEncoding.EncodeToString(apply(l.Src, inner))})
	}
	offsets := jsontape.Offsets{Raw: at.Raw(l.node)}
	edits = slices.Grow(edits, len(inner))
	done := int32(0)
	for _, e := range inner {
		if e.start >= done {
			done = e.end
			edits = append(edits, edit{n.Start + int32(offsets.At(int(e.start))), n.Start + int32(offsets.At(int(e.end))), jsontape.Escape(e.text, 1), e.by})
		}
	}
	return edits
}

// mask adds the edits for one verdict. Tokens inside it stay as they are.
func (s *splicer) mask(edits []edit, at *pointer, v *verdict) []edit {
	src := at.Src
	kind := kindString
	if s.oneWay {
		v.action = max(v.action, actionLabel)
	}
	if at.node = v.node; v.node != jsontape.None {
		at.leaves[v.node] = leafMasked
		switch at.Nodes[v.node].Kind {
		case jsontape.Number:
			kind = kindNumber
		case jsontape.Bool:
			kind = kindBool
		}
	}
	piece := func(start, end int32) {
		s.blocker = cmp.Or(s.blocker, v.blocker)
		text := s.replace(v, identity{src[start:end], kind, v.scope}, at)
		if v.node != jsontape.None && v.action != actionToken {
			text = jsontape.Escape(text, 1)
		}
		if kind != kindString {
			text = `"` + text + `"`
		}
		splits := func(i int32) bool { return i > 0 && int(i) < len(src) && isWordPart(src[i-1]) && isWordPart(src[i]) }
		s.exposed = s.exposed || splits(start) || splits(end)
		edits = append(edits, edit{start, end, text, v.leader})
	}
	from := v.start
	between := func(end int32) {
		if strings.ContainsFunc(src[from:end], isLetterOrDigit) {
			piece(from, end)
		}
	}
	if !strings.Contains(src[from:v.end], "REDACT") {
		piece(from, v.end)
		return edits
	}
	for start, m := range token.All(src[v.start:v.end]) {
		between(v.start + int32(start))
		from = v.start + int32(start+m.Len)
	}
	if from == v.start {
		piece(from, v.end)
	} else {
		between(v.end)
	}
	return edits
}

func isWordPart(c byte) bool      { return isAlnum(c) || c == '_' || c == '-' || c == '@' }
func isLetterOrDigit(r rune) bool { return unicode.IsLetter(r) || unicode.IsDigit(r) }

// oneWay returns the replacement for an action that stores nothing.
func oneWay(v *verdict, value string, labels map[string]string) string {
	if v.action != actionPartial || v.scope.names != "" {
		return "[" + cmp.Or(labels[v.category], v.category) + "]"
	}
	runes := []rune(value)
	if len(runes) < 7 {
		return "****"
	}
	runes = slices.DeleteFunc(runes, func(r rune) bool { return !isLetterOrDigit(r) })
	return "****" + string(runes[max(len(runes)-4, 0):])
}

func apply(src string, edits []edit) []byte {
	size := len(src)
	for _, e := range edits {
		size += len(e.text) - int(e.end-e.start)
	}
	out := make([]byte, 0, max(size, 0))
	done := int32(0)
	for _, e := range edits {
		if e.start >= done { // a notice may lie inside a masked value
			out, done = append(append(out, src[done:e.start]...), e.text...), e.end
		}
	}
	return append(out, src[done:]...)
}
