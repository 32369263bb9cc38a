package redact

import (
	"context"
	"errors"
	"fmt"
	"time"
	"unsafe"

	"github.com/redactkit/redactkit/internal/envelope"
)

// A Session is one owner's conversation: within it equal values get equal
// tokens, and a value masked once is masked everywhere. It is a cheap handle,
// safe for concurrent use, and two with the same names are the same session.
type Session struct {
	manager   *Manager
	id        LogID
	source    Source
	options   CallOptions
	transient *[2]*ledger // its own and its stable values, if it stores nothing
	silent    bool        // a dry run, which writes no audit lines
}

// Session returns the owner's session with that id. Neither may be empty.
func (m *Manager) Session(owner, id string) *Session {
	return &Session{manager: m, id: LogID{owner, id}, source: ToolResults}
}

// transientID is hashed into the tokens of every transient session of an owner.
const transientID = "\x00transient"

// Transient returns a session that stores nothing: its values live as long as
// the handle does. An owner's transient sessions give a value the same token.
func (m *Manager) Transient(owner string) *Session { return m.Session(owner, transientID).unstored() }

func (s *Session) unstored() *Session {
	other := *s
	key := s.manager.cache.keys[:1]
	other.transient = &[2]*ledger{newLedger(key, s.id, nil), newLedger(key, LogID{Owner: s.id.Owner}, nil)}
	return &other
}

// Owner returns whose session it is.
func (s *Session) Owner() string { return s.id.Owner }

// From returns the same session, for text from another source than a tool.
func (s *Session) From(source Source) *Session {
	other := *s
	other.source = source
	return &other
}

func (s *Session) ledgers() (own, stable *ledger, release func(), err error) {
	switch {
	case s.id.Owner == "" || s.id.Session == "":
		return nil, nil, nil, errors.New("a session needs an owner and an id")
	case s.transient != nil:
		return s.transient[0], s.transient[1], func() {}, nil
	}
	cache := &s.manager.cache
	own, stable = cache.acquire(s.id), cache.acquire(LogID{Owner: s.id.Owner})
	return own, stable, func() { cache.release(own, stable) }, nil
}

// Redact returns the text with its sensitive values replaced. JSON anywhere in
// it is treated as [Session.RedactJSON] would. The text must be UTF-8.
func (s *Session) Redact(ctx context.Context, text string) (string, error) {
	out, err := s.redactNow(ctx, input{text: text, source: s.source})
	return borrow(out), err
}

// RedactJSON redacts one JSON value: its strings, numbers and keys, and JSON
// inside its strings. Every other byte stays. A masked number becomes a string,
// and is a number again when it is restored.
func (s *Session) RedactJSON(ctx context.Context, doc []byte) ([]byte, error) {
	in := input{text: borrow(doc), isJSON: true, layout: envelope.From(ctx), source: s.source}
	if options, ok := envelope.RequestFrom(ctx); ok {
		return s.redactRequest(ctx, in, options)
	}
	return s.redactNow(ctx, in)
}

// borrow reads bytes as a string without a copy. They must not change while it
// is in use, so whatever outlives the call is cloned.
func borrow(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }

func (s *Session) redactNow(ctx context.Context, in input) ([]byte, error) {
	e, err := s.manager.engine()
	if err != nil {
		return nil, err
	}
	return s.redact(ctx, e, in, nil)
}

// maxRounds bounds the redactions of what an earlier one exposed.
const maxRounds = 4

// redact is the whole path from an input to its output. The function seen, if
// not nil, is told of each replacement.
func (s *Session) redact(ctx context.Context, e *engine, in input, seen func(v *verdict, value, replacement string, at *pointer)) ([]byte, error) {
	if auditNames[in.source] == "" {
		return nil, fmt.Errorf("unknown source %q", in.source)
	}
	if e.passes(in.source) {
		return []byte(in.text), nil
	}
	for round := 1; ; round++ {
		var p *pass
		var edits []edit
		var splice splicer
		err := s.with(ctx, e, func(own *ledger) (err error) {
			in.ledger = own
			p, err = e.find(ctx, in)
			return err
		}, func(t *txn) (err error) {
			if err := p.recall(t.ledgers(), t.now.Unix()); err != nil {
				return err
			}
			t.input, splice.oneWay = &in, in.request != nil && in.request.Label != nil
			splice.replace = func(v *verdict, id identity, at *pointer) string {
				text := t.replace(v, id, at)
				if seen != nil {
					seen(v, id.value, text, at)
				}
				return text
			}
			edits, err = splice.run(p.top)
			return err
		})
		if err != nil {
			return nil, s.refused(in, err)
		}
		out := apply(in.text, edits)
		if !splice.exposed || round == maxRounds {
			return out, nil
		}
		in.text, in.layout, in.again = borrow(out), p.layout, true
	}
}

func (t *txn) replace(v *verdict, id identity, at *pointer) string {
	if r := t.input.request; r != nil && r.Label != nil {
		return r.Label(v.category)
	}
	if v.action != actionToken {
		return oneWay(v, id.value, t.engine.labels)
	}
	e, isNew := t.tokenFor(id, v.policy, v.spreads(id.value))
	if isNew && t.session.audited() {
		m := minted{entry: e, by: v.leader}
		if v.field {
			m.path = at.String()
		}
		t.minted = append(t.minted, m)
	}
	return e.token().String()
}

// refused notes in the audit log a result that a rule kept back.
func (s *Session) refused(in input, err error) error {
	if !errors.Is(err, ErrBlocked) && !errors.Is(err, ErrWithheld) {
		return err
	}
	line := auditLine{Event: "result_denied", SourceCategory: auditNames[in.source], Reason: err.Error()}
	if in.call != nil {
		line.Agent, line.Tool = in.call.agent, in.call.name
	}
	return errors.Join(err, s.record(time.Now(), line))
}

// Forget erases the session's values. Those of cross_session_stable rules
// belong to the owner, and go with [Manager.Forget].
func (s *Session) Forget(ctx context.Context) error {
	own, stable, release, err := s.ledgers()
	if err != nil {
		return err
	}
	defer release()
	if s.transient != nil {
		own.erase()
		stable.erase()
		return nil
	}
	if err := own.vault.Forget(ctx, s.id); err != nil {
		return fmt.Errorf("erasing from the vault: %w", err)
	}
	own.erase()
	return s.record(time.Now(), auditLine{Event: "forget"})
}
