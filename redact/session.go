package redact

import (
	"cmp"
	"context"
	"time"
	"unsafe"

	"github.com/redactkit/redactkit/internal/audit"
	"github.com/redactkit/redactkit/internal/shape"
	"github.com/redactkit/redactkit/redact/internal/ledger"
)

// A Session is one owner's conversation: within it equal values get equal
// tokens, and a value masked once is masked everywhere. It is a cheap handle,
// safe for concurrent use, and two with the same names are the same session.
type Session struct {
	manager *Manager
	values  ledger.Session
	source  Source
	options CallOptions
	// isUnrecorded is set for a handle that leaves no audit lines and no reports.
	isUnrecorded bool
}

// Session returns the owner's session with that id. Neither may be empty.
func (m *Manager) Session(owner, id string) *Session {
	return &Session{manager: m, values: m.store.Session(ledger.LogID{Owner: owner, Session: id}), source: ToolResults}
}

// transientID is hashed into the tokens of every transient session of an owner.
const transientID = "\x00transient"

// Transient returns a session that stores nothing: its values live as long as
// the handle does. An owner's transient sessions give a value the same token,
// and know what is in [Manager.Shared].
func (m *Manager) Transient(owner string) *Session {
	s := m.Session(owner, transientID).unstored()
	s.values = s.values.ReadingOwner()
	return s
}

// Shared returns the session that all of an owner's others read. Use it to mask
// documents once, before they are indexed: any later session of that owner
// restores their tokens, and gives the same values the same tokens. Its values
// do not expire; they stay until they are erased or forgotten.
func (m *Manager) Shared(owner string) *Session {
	return &Session{manager: m, values: m.store.Shared(owner), source: ToolResults}
}

// unstored returns an empty session that makes the same tokens as s, and stores nothing.
func (s *Session) unstored() *Session {
	other := *s
	id := s.values.ID()
	id.Session = cmp.Or(id.Session, transientID)
	other.values = s.manager.store.Transient(id)
	return &other
}

// Owner returns whose session it is.
func (s *Session) Owner() string { return s.values.ID().Owner }

// From returns the same session, for text from another source than a tool.
func (s *Session) From(source Source) *Session {
	other := *s
	other.source = source
	return &other
}

// engine returns the engine in force for this handle.
func (s *Session) engine() (*engine, error) {
	e, err := s.manager.engine()
	if err != nil {
		return nil, err
	}
	return s.withOptions(e)
}

// withOptions adds [CallOptions.Defaults] and the owner's own rules to an engine.
func (s *Session) withOptions(e *engine) (*engine, error) {
	if s.options.Defaults {
		var err error
		if e, err = e.withDefaults(); err != nil {
			return nil, err
		}
	}
	return s.manager.forOwner(e, s.Owner())
}

// Redact returns the text with its sensitive values replaced. JSON anywhere in
// it is treated as [Session.RedactJSON] would. The text must be UTF-8.
func (s *Session) Redact(ctx context.Context, text string) (string, error) {
	e, err := s.engine()
	if err != nil {
		return "", err
	}
	out, err := s.newRedaction(e, text, false).run(ctx)
	return borrow(out), err
}

// RedactJSON redacts one JSON value: its strings, numbers and keys, and JSON
// inside its strings. Every other byte stays. A masked number becomes a string,
// and is a number again when it is restored.
func (s *Session) RedactJSON(ctx context.Context, doc []byte) ([]byte, error) {
	e, err := s.engine()
	if err != nil {
		return nil, err
	}
	if request := shape.RequestOf(s.options.Shape); request != nil && request.History != nil {
		return s.redactConversation(ctx, e, borrow(doc), request)
	}
	return s.newRedaction(e, borrow(doc), true).run(ctx)
}

// borrow reads bytes as a string without a copy. They must not change while it
// is in use, so whatever outlives the call is cloned.
func borrow(b []byte) string { return unsafe.String(unsafe.SliceData(b), len(b)) }

// Forget erases the session's values. Those of cross_session_stable rules
// belong to the owner, and go with [Manager.Forget].
func (s *Session) Forget(ctx context.Context) error {
	if err := s.values.Forget(ctx); err != nil || !s.values.IsStored() {
		return err
	}
	return s.record(time.Now(), audit.Line{Event: audit.EventForget})
}

// lock returns a transaction that is ready to look tokens up. It must be ended.
func (s *Session) lock(ctx context.Context, e *engine) (*ledger.Txn, error) {
	txn, err := s.values.Begin(ctx, e.rules)
	if err != nil {
		return nil, err
	}
	if err := txn.Lock(ctx); err != nil {
		txn.End()
		return nil, err
	}
	return txn, nil
}
