package find

import (
	"slices"

	"github.com/redactkit/redactkit/internal/textnorm"
	"github.com/redactkit/redactkit/redact/internal/dict"
	"github.com/redactkit/redactkit/redact/internal/rules"
)

// A restoredMatcher finds values that were restored, where they come back.
type restoredMatcher struct {
	words dict.Dict[*rules.Policy]
	// glued has the values that may stand inside a word.
	glued dict.Dict[*rules.Policy]
	// traced, if not nil, is the session's search, which takes the place of both.
	traced func(text string, found foundFunc) error
}

func newRestoredMatcher(values []rules.Restored) *restoredMatcher {
	m := &restoredMatcher{glued: dict.Dict[*rules.Policy]{Substrings: true}}
	for _, v := range values {
		if v.Glued {
			m.glued.Add(rules.Term(v.Text), v.Policy)
		} else {
			m.words.Add(rules.Term(v.Text), v.Policy)
		}
	}
	return m
}

func (m *restoredMatcher) each(text string, found foundFunc) error {
	if m.traced != nil {
		return m.traced(text, found)
	}
	if err := m.words.Each(text, found); err != nil {
		return err
	}
	return m.glued.Each(text, found)
}

// withReplay adds the values that were restored into a text, if it is a reply of ours.
func (s *knownValueSearch) withReplay(restored []*restoredMatcher, text string) []*restoredMatcher {
	if !s.known.HasReplays() {
		return restored
	}
	return s.withFingerprint(restored, rules.Fingerprint(text))
}

func (s *knownValueSearch) withFingerprint(restored []*restoredMatcher, fingerprint uint64) []*restoredMatcher {
	if traced := s.known.Traced(fingerprint); traced != nil {
		restored = append(slices.Clip(restored), &restoredMatcher{traced: traced})
	}
	return withValues(restored, s.known.Replayed(fingerprint))
}

func withValues(restored []*restoredMatcher, values []rules.Restored) []*restoredMatcher {
	if values == nil {
		return restored
	}
	return append(slices.Clip(restored), newRestoredMatcher(values))
}

// lacksReplays reports whether the session has no record of what earlier replies
// were given. Any value that the request masks may then be in one of them.
func (s *knownValueSearch) lacksReplays() bool {
	return s.IsRequest && !s.OneWay && !s.known.IsStored()
}

// A turn is a part of a request into which values may have been restored: an
// LLM's reply, a tool's call, or the result that may repeat the call's arguments.
type turn struct {
	from, to int32 // its nodes
	// isExchange is set for a call or a result, which has a callID.
	isExchange bool
	callID     string
	isReply    bool // it is no result
}

// A turnWalk is asked, for each node of a request in order, which restored values may be in it.
type turnWalk struct {
	*knownValueSearch
	next []turn
	open []openTurn // innermost last; the first is the whole request
	// allLocal finds the request's values that do not propagate, if the session
	// lacks replays. inCall has those of them that each call holds.
	allLocal *restoredMatcher
	inCall   map[string][]rules.Restored
}

type openTurn struct {
	to       int32
	restored []*restoredMatcher
}

func (s *knownValueSearch) newTurnWalk(everywhere []*restoredMatcher) *turnWalk {
	whole := openTurn{to: s.top.Len(), restored: everywhere}
	w := &turnWalk{knownValueSearch: s, next: s.request.turns, open: []openTurn{whole}}
	if s.local != nil {
		w.allLocal = newRestoredMatcher(s.local)
		w.inCall = map[string][]rules.Restored{}
	}
	return w
}

func (w *turnWalk) restoredAt(node int32) []*restoredMatcher {
	for node >= w.open[len(w.open)-1].to {
		w.open = w.open[:len(w.open)-1]
	}
	if len(w.next) > 0 && w.next[0].from == node {
		w.open = append(w.open, openTurn{to: w.next[0].to, restored: w.restoredIn(w.next[0])})
		w.next = w.next[1:]
	}
	return w.open[len(w.open)-1].restored
}

func (w *turnWalk) restoredIn(t turn) []*restoredMatcher {
	restored := w.open[0].restored
	if t.isExchange {
		restored = w.withFingerprint(restored, rules.CallFingerprint(t.callID))
	}
	if w.allLocal == nil {
		return restored
	}
	if !t.isReply {
		return withValues(restored, w.inCall[t.callID])
	}
	for node := t.from; t.isExchange && node < t.to; node++ {
		if w.top.leaves[node] != leafSkipped {
			w.noteInCall(t.callID, w.top.Text(node))
		}
	}
	return append(slices.Clip(restored), w.allLocal)
}

// noteInCall records which of the request's local values a text of a call holds.
func (w *turnWalk) noteInCall(callID, text string) {
	normal := textnorm.Of(text)
	for _, view := range append(normal.Unescaped(), normal) {
		w.check(w.allLocal.words.Each(view.Text, func(start, end int, by *rules.Policy) {
			value := rules.Value{Text: view.Text[start:end], Policy: by}
			w.inCall[callID] = append(w.inCall[callID], rules.Restored{Value: value})
		}))
	}
}
