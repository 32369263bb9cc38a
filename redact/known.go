package redact

import (
	"slices"
	"strings"

	"github.com/redactkit/redactkit/internal/jsontape"
	"github.com/redactkit/redactkit/internal/textnorm"
	"github.com/redactkit/redactkit/redact/internal/dict"
	"github.com/redactkit/redactkit/redact/internal/slots"
)

// term is the spelling in which a known value is looked for. A credential is
// masked with its scheme, and is just as secret without it.
func term(value string) string {
	return strings.TrimPrefix(strings.TrimSpace(textnorm.String(value)), "Bearer ")
}

// markIfKnown spares a value from being scanned if the session has a token for
// all of it. Where every rule and value is plainly the owner's, nothing that a
// rule could find in it would change that token.
func (p *pass) markIfKnown(l *layer, node int32) bool {
	if p.ledger == nil || p.engine.varied {
		return false
	}
	value := l.Raw(node)
	var by *policy
	p.ledger.mu.RLock()
	for e := range p.ledger.byValue.Near(slots.Hash(value)) {
		if e.value == value && e.live(p.began) && !p.ledger.scoped && e.policy.spread == spreadAlways {
			by = e.policy
		}
	}
	p.ledger.mu.RUnlock()
	if by == nil || !p.admitsCategory(by.category) || p.engine.allows(value) {
		return false
	}
	l.leaves[node] = leafKnown
	l.markIn(node, 0, len(value), by, true)
	return true
}

// A recall masks, everywhere in an input, the values that are masked anywhere:
// in the session so far, or in this input itself.
type recall struct {
	*pass
	ledgers []*ledger
	now     int64
	learnt  dict.Dict[*policy]
	plain   []restoredValue // what is masked here but does not spread, if [recall.forgetsReplies]
	clean   map[string]bool // texts that were searched in vain
}

func (p *pass) recall(ledgers []*ledger, now int64) error {
	r := &recall{pass: p, ledgers: ledgers, now: now}
	p.top.each(r.learn)
	var restored []*echo
	if p.call != nil && len(p.call.restored) > 0 {
		restored = append(restored, newEcho(p.call.restored))
	}
	idle := r.learnt.Len()+len(r.plain) == 0 && restored == nil && !slices.ContainsFunc(ledgers, func(l *ledger) bool {
		return l.known.Len()+len(l.replies) > 0
	})
	if !idle {
		r.clean = map[string]bool{}
		r.layer(p.top, restored)
	}
	return p.err
}

func (r *recall) learn(l *layer) {
	for _, m := range l.marks {
		value := l.Src[m.start:m.end]
		if m.known {
			continue
		}
		if !m.policy.spreads(value) {
			if r.forgetsReplies() {
				r.plain = append(r.plain, restoredValue{value: value, policy: m.policy})
			}
			continue
		}
		t := term(value)
		if !r.isKnown(t, m.policy) && !strings.Contains(t, textnorm.Hole) {
			r.learnt.Add(t, m.policy)
		}
	}
}

func (r *recall) isKnown(t string, by *policy) bool {
	for _, l := range r.ledgers {
		for e := range l.known.Get(t) {
			if e.live(r.now) && e.policy.scope == by.scope && by.action == actionToken && (e.policy.stable || !by.stable) {
				return true
			}
		}
	}
	return false
}

func (r *recall) layer(l *layer, echoes []*echo) {
	echoes = r.withReplay(echoes, l.Src)
	if !l.Pure {
		r.text(l.Src, echoes, func(start, end int, by *policy) { l.markText(start, end, by, true) })
	}
	inner := l.inner
	var walk *partWalk
	if l == r.top && r.request != nil {
		walk = r.newPartWalk(echoes)
	}
	for i, state := range l.leaves {
		node := int32(i)
		if walk != nil {
			echoes = walk.echoesAt(node)
		}
		var decoded *layer
		if len(inner) > 0 && inner[0].node == node {
			decoded, inner = inner[0], inner[1:]
		}
		switch {
		case state != leafOpen || l.Nodes[i].Kind == jsontape.Bool && echoes == nil:
		case decoded != nil:
			r.layer(decoded, echoes)
		default:
			text := l.Raw(node)
			memo := len(text) >= shortestMemo && len(echoes) == 0
			if memo && r.clean[text] {
				continue
			}
			marks := len(l.marks)
			r.text(text, r.withReplay(echoes, text), func(start, end int, by *policy) { l.markIn(node, start, end, by, true) })
			if memo && len(l.marks) == marks && len(r.clean) < maxMemos {
				r.clean[text] = true
			}
		}
	}
}

func (r *recall) text(text string, echoes []*echo, found func(start, end int, by *policy)) {
	if textnorm.IsPlain(text) {
		r.view(&textnorm.View{Text: text}, text, echoes, found)
		return
	}
	view := textnorm.Of(text)
	r.view(&view, text, echoes, found)
	others := view.Unescaped()
	for i := range others {
		r.view(&others[i], text, echoes, found)
	}
}

func (r *recall) view(view *textnorm.View, text string, echoes []*echo, found func(start, end int, by *policy)) {
	report := func(start, end int, by *policy, always bool) {
		start, end = view.Span(start, end)
		if always || r.admitsCategory(by.category) && !r.engine.allows(text[start:end]) {
			found(start, end, by)
		}
	}
	for _, l := range r.ledgers {
		r.fail(l.known.Each(view.Text, func(start, end int, e *entry) {
			if e.live(r.now) {
				report(start, end, e.policy, false)
			}
		}))
	}
	each := func(d *dict.Dict[*policy], always bool) {
		r.fail(d.Each(view.Text, func(start, end int, by *policy) { report(start, end, by, always) }))
	}
	each(&r.learnt, false)
	for _, e := range echoes {
		each(&e.words, true)
		each(&e.parts, true)
	}
}
