package redact

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"strings"
	"time"

	"github.com/redactkit/redactkit/internal/envelope"
	"github.com/redactkit/redactkit/internal/token"
)

// A Recipient is the person who will read restored text.
type Recipient struct {
	// ID is compared with the session's owner.
	ID     string
	Scopes []string
	// SkipURLs leaves tokens in link and image URLs, where rendering the text
	// would send the value to another host. Set it for a model's reply.
	SkipURLs bool
}

// Restore puts back the values that the recipient may see. Any other token
// stays as it is, except that an expired one becomes a note that says so.
// Inside JSON, or HTML-escaped, a value is escaped as its place requires.
func (s *Session) Restore(ctx context.Context, text string, to Recipient) (string, error) {
	out, err := s.newReveal(ctx, to, false).feed(text, true)
	return borrow(out), err
}

// RestoreJSON is [Session.Restore] for one JSON value.
func (s *Session) RestoreJSON(ctx context.Context, doc []byte, to Recipient) ([]byte, error) {
	if !json.Valid(doc) {
		return nil, errors.New("not one valid JSON value")
	}
	return s.newReveal(ctx, to, true).feed(borrow(doc), true)
}

// RestoreWriter is [Session.Restore] for a stream, which may be cut at any
// byte. It holds back only an unfinished token, or the quote before one. Close
// writes the rest and leaves w open. After an error nothing more is written.
func (s *Session) RestoreWriter(ctx context.Context, w io.Writer, to Recipient) io.WriteCloser {
	return &restoreWriter{reveal: s.newReveal(ctx, to, false), w: w}
}

type restoreWriter struct {
	*reveal
	w      io.Writer
	closed bool
}

func (w *restoreWriter) Write(p []byte) (int, error) {
	if w.closed {
		return 0, io.ErrClosedPipe
	}
	if err := w.send(borrow(p), false); err != nil {
		return 0, err
	}
	return len(p), nil
}

func (w *restoreWriter) Close() error {
	if w.closed {
		return w.err
	}
	w.closed = true
	return w.send("", true)
}

func (w *restoreWriter) send(piece string, final bool) error {
	out, err := w.feed(piece, final)
	if err == nil && len(out) > 0 {
		_, w.err = w.w.Write(out)
	}
	return w.err
}

// A reveal is one text being restored for one recipient.
type reveal struct {
	ctx      context.Context
	session  *Session
	engine   *engine
	to       Recipient
	restorer *restorer
	audited  map[token.Token]bool
	tool     *envelope.ToolUse // set if the text is a call's arguments
	err      error
}

func (s *Session) newReveal(ctx context.Context, to Recipient, isJSON bool) *reveal {
	r := &reveal{ctx: ctx, session: s, to: to, restorer: newRestorer(isJSON, to.SkipURLs), audited: map[token.Token]bool{}}
	r.tool = envelope.ToolUseFrom(ctx)
	r.engine, r.err = s.manager.engine()
	return r
}

func (r *reveal) feed(piece string, final bool) (out []byte, _ error) {
	if r.err == nil {
		r.err = r.ctx.Err()
	}
	if r.err != nil {
		return nil, r.err
	}
	if !strings.Contains(r.restorer.input+piece, "REDACT") && (!final || len(r.restorer.restored) == 0) {
		return r.restorer.feed(piece, final, nil), nil
	}
	r.err = r.session.with(r.ctx, r.engine, nil, func(t *txn) error {
		out = r.restorer.feed(piece, final, func(tok token.Token) (*entry, string) { return r.decide(t, tok) })
		if r.tool != nil {
			t.remember(fingerprint(callKey(r.tool.ID)), r.restorer.restored)
		} else if final {
			t.remember(r.restorer.fingerprint, r.restorer.restored)
		}
		return nil
	})
	if r.err != nil {
		return nil, r.err
	}
	return out, nil
}

func (r *reveal) decide(t *txn, tok token.Token) (e *entry, stand string) {
	if r.tool != nil {
		return r.decideForTool(t, tok), ""
	}
	isOwner := r.to.ID == r.session.id.Owner
	line := auditLine{Event: "restore_ok", Target: "user_channel"}
	e, expired := t.lookup(tok)
	switch {
	case expired != 0:
		line.Event, line.Target = "restore_miss", "user_channel#expired"
		stand = "[expired PII · " + time.Unix(expired, 0).UTC().Format(time.DateOnly) + "]"
	case e == nil:
		line.Event = "restore_miss"
	case !e.policy.scope.admits(isOwner, r.to.Scopes):
		line.Event, line.RequiredScope, e = "restore_denied", e.policy.scope.String(), nil
	}
	if r.session.audited() && !r.audited[tok] {
		kind := "user"
		if isOwner {
			kind = "owner"
		}
		line.Token, line.Caller = tok.String(), callerName(kind, r.to.ID, r.to.Scopes)
		tok.Category = strings.Clone(tok.Category)
		r.audited[tok], t.audit = true, append(t.audit, line)
	}
	return e, stand
}
