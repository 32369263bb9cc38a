package redact

import (
	"context"
	"encoding/json"
	"io"
	"strings"
	"time"

	"github.com/redactkit/redactkit/internal/audit"
	"github.com/redactkit/redactkit/internal/safeerr"
	"github.com/redactkit/redactkit/internal/token"
	"github.com/redactkit/redactkit/redact/internal/ledger"
	"github.com/redactkit/redactkit/redact/internal/restore"
)

// A Recipient is the person who will read restored text.
type Recipient struct {
	// ID is compared with the session's owner.
	ID     string
	Scopes []string
	// SkipURLs leaves tokens in link and image URLs, where rendering the text
	// would send the value to another host. Set it for an LLM's reply.
	SkipURLs bool
}

// Restore puts back the values that the recipient may see. Any other token
// stays as it is, except that an expired one becomes a note that says so.
// Inside JSON, or HTML-escaped, a value is escaped as its place requires.
func (s *Session) Restore(ctx context.Context, text string, to Recipient) (string, error) {
	out, err := s.newRestoration(ctx, to, false).feed(text, true)
	return borrow(out), err
}

// RestoreJSON is [Session.Restore] for one JSON value.
func (s *Session) RestoreJSON(ctx context.Context, doc []byte, to Recipient) ([]byte, error) {
	if !json.Valid(doc) {
		return nil, safeerr.Newf(ErrInvalidInput, "not one valid JSON value")
	}
	return s.newRestoration(ctx, to, true).feed(borrow(doc), true)
}

// RestoreWriter is [Session.Restore] for a stream, which may be cut at any
// byte. It holds back only an unfinished token, or the quote before one. Close
// writes the rest and leaves w open. After an error nothing more is written.
func (s *Session) RestoreWriter(ctx context.Context, w io.Writer, to Recipient) io.WriteCloser {
	return &restoreWriter{restoration: s.newRestoration(ctx, to, false), out: w}
}

type restoreWriter struct {
	*restoration
	out    io.Writer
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
		_, w.err = w.out.Write(out)
	}
	return w.err
}

// A restoration is one text being restored for one recipient.
type restoration struct {
	ctx      context.Context
	session  *Session
	engine   *engine
	to       Recipient
	isJSON   bool
	restorer *restore.Restorer
	// arguments is the text so far, if it is for a tool.
	arguments strings.Builder
	// audited has the tokens that have their audit lines already.
	audited map[token.Token]bool
	// err is the first failure, after which nothing is restored.
	err   error
	tally *tally

	// txn is open from a piece's first whole token to that piece's end, and lines
	// are written when it commits. A piece with no whole token never reads the vault.
	txn   *ledger.Txn
	lines []audit.Line
}

func (s *Session) newRestoration(ctx context.Context, to Recipient, isJSON bool) *restoration {
	r := &restoration{ctx: ctx, session: s, to: to, isJSON: isJSON, audited: map[token.Token]bool{}}
	r.restorer = restore.New(restore.Options{IsJSON: isJSON, SkipURLs: to.SkipURLs})
	r.engine, r.err = s.manager.engine()
	if s.options.ForTool == nil { // egress makes its own report
		r.tally = s.beginTally("restore", "")
	}
	return r
}

// feed restores the next piece of the text.
func (r *restoration) feed(piece string, final bool) ([]byte, error) {
	r.tally.resume()
	out, err := r.restorePiece(piece, final)
	if !final && err == nil {
		r.tally.pause()
		return out, nil
	}
	r.tally.end(r.ctx, err)
	r.tally = nil
	return out, err
}

func (r *restoration) restorePiece(piece string, final bool) ([]byte, error) {
	if r.err == nil {
		r.err = r.ctx.Err()
	}
	if r.err != nil {
		return nil, r.err
	}
	if r.session.options.ForTool != nil {
		return r.feedArguments(piece, final)
	}
	defer r.endTxn()
	out := r.restorer.Feed(piece, final, r.resolve)
	if final && len(r.restorer.Restored()) > 0 {
		r.beginTxn()
	}
	if r.txn != nil {
		r.err = r.commit(final)
	}
	if r.err != nil {
		return nil, r.err
	}
	return out, nil
}

// feedArguments waits for the whole of a call's arguments, which get all of their values or none.
func (r *restoration) feedArguments(piece string, final bool) (out []byte, _ error) {
	r.arguments.WriteString(piece)
	if final {
		out, r.err = r.session.releaseToRequested(r.ctx, r.engine, r.arguments.String(), r.isJSON, r.to)
	}
	return out, r.err
}

func (r *restoration) beginTxn() {
	if r.txn == nil && r.err == nil {
		r.txn, r.err = r.session.lock(r.ctx, r.engine)
	}
}

func (r *restoration) endTxn() {
	if r.txn != nil {
		r.txn.End()
	}
	r.txn = nil
	r.lines = nil
}

// commit records what was restored, so that it is masked when the text comes back.
func (r *restoration) commit(final bool) error {
	if final {
		r.txn.Remember(r.restorer.Fingerprint(), r.restorer.Restored())
	}
	return r.txn.Commit(r.ctx, func() error { return r.session.record(r.txn.Now(), r.lines...) })
}

func (r *restoration) resolve(tok token.Token) restore.Answer {
	r.beginTxn()
	if r.err != nil {
		return restore.Answer{}
	}
	answer, lines := r.resolveForPerson(tok)
	if r.session.isAudited() && !r.audited[tok] {
		tok.Category = strings.Clone(tok.Category) // it lies in the caller's buffer
		r.audited[tok] = true
		r.lines = append(r.lines, lines()...)
	}
	return answer
}

// resolveForPerson decides on a token, and returns how to make its audit lines.
func (r *restoration) resolveForPerson(tok token.Token) (restore.Answer, func() []audit.Line) {
	isOwner := r.to.ID == r.session.Owner()
	var answer restore.Answer
	event := audit.EventRestoreOK
	target := "user_channel"
	value, expired := r.txn.Lookup(tok)
	switch {
	case !expired.IsZero():
		event = audit.EventRestoreMiss
		target += "#expired"
		answer.Note = "[expired PII · " + expired.UTC().Format(time.DateOnly) + "]"
	case value.Policy == nil:
		event = audit.EventRestoreMiss
	case !value.Policy.Scope.Admits(isOwner, r.to.Scopes):
		event = audit.EventRestoreDenied
		r.tally.deny()
	default:
		r.tally.count(value.Policy)
		answer.Value = value
	}
	return answer, func() []audit.Line {
		kind := "user"
		if isOwner {
			kind = "owner"
		}
		line := audit.Line{Event: event, Target: target, Token: tok.String(), Caller: callerName(kind, r.to.ID, r.to.Scopes)}
		if event == audit.EventRestoreDenied {
			line.RequiredScope = value.Policy.Scope.String()
		}
		return []audit.Line{line}
	}
}
