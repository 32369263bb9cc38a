package redact

import "github.com/redactkit/redactkit/internal/textnorm"

// A part is the nodes of a model's reply, or of a tool's call or result, in a request.
type part struct {
	from, to int32
	call     string // the callKey, if it is a call or a result
	isReply  bool   // it is no result
}

// callKey is the text whose fingerprint finds what was restored into a call.
func callKey(id string) string { return "\xff" + id }

// forgetsReplies reports whether the session has no record of what earlier
// replies were given. Any value that the request masks may then be in one.
func (r *recall) forgetsReplies() bool {
	return r.request != nil && r.request.Label == nil && len(r.ledgers) > 0 && r.ledgers[0].vault == nil
}

// A partWalk is asked, for each node of a request in turn, which restored values may be in it.
type partWalk struct {
	*recall
	next []part
	open []openPart
	// anywhere has the plain values, and inCalls those of them that each call holds.
	anywhere *echo
	inCalls  map[string][]restoredValue
}

type openPart struct {
	to     int32
	echoes []*echo
}

func (r *recall) newPartWalk(outside []*echo) *partWalk {
	w := &partWalk{recall: r, next: r.request.parts, open: []openPart{{int32(len(r.top.Nodes)), outside}}}
	if r.plain != nil {
		w.anywhere, w.inCalls = newEcho(r.plain), map[string][]restoredValue{}
	}
	return w
}

func (w *partWalk) echoesAt(node int32) []*echo {
	for node >= w.open[len(w.open)-1].to {
		w.open = w.open[:len(w.open)-1]
	}
	if len(w.next) > 0 && w.next[0].from == node {
		w.open, w.next = append(w.open, openPart{w.next[0].to, w.echoesOf(w.next[0])}), w.next[1:]
	}
	return w.open[len(w.open)-1].echoes
}

func (w *partWalk) echoesOf(p part) (echoes []*echo) {
	if echoes = w.open[0].echoes; p.call != "" {
		echoes = w.withReplay(echoes, p.call)
	}
	switch {
	case w.anywhere == nil:
	case p.isReply:
		for node := p.from; p.call != "" && node < p.to; node++ {
			if w.top.leaves[node] != leafSkipped {
				w.noteInCall(p.call, w.top.Text(node))
			}
		}
		return append([]*echo{w.anywhere}, echoes...)
	case w.inCalls[p.call] != nil:
		return append([]*echo{newEcho(w.inCalls[p.call])}, echoes...)
	}
	return echoes
}

func (w *partWalk) noteInCall(call, text string) {
	view := textnorm.Of(text)
	for _, reading := range append(view.Unescaped(), view) {
		w.fail(w.anywhere.words.Each(reading.Text, func(start, end int, by *policy) {
			w.inCalls[call] = append(w.inCalls[call], restoredValue{value: reading.Text[start:end], policy: by})
		}))
	}
}
