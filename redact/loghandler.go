package redact

import (
	"context"
	"errors"
	"log/slog"
	"slices"
	"time"
	"unicode/utf8"

	"github.com/redactkit/redactkit/redact/internal/govalue"
)

// logRecords is the source of what goes to a log, which no config can switch off.
const logRecords Source = "log"

// logTimeout bounds a record's wait for its session and the vault.
const logTimeout = 2 * time.Second

// ForLogs returns a handle of the session for text that goes to a log or a
// trace. It masks by the rules and by the values that the session knows, with
// labels such as [EMAIL]. It stores nothing, refuses nothing for a block rule,
// and leaves no audit line or report.
func (s *Session) ForLogs() *Session {
	other := s.From(logRecords).With(CallOptions{Label: func(category string) string { return "[" + category + "]" }})
	other.isUnrecorded = true
	return other
}

// LogHandler returns a handler that masks each record's message and attributes,
// as [Session.ForLogs] and [Value] do, before next sees them. The function
// sessionOf gives the session of a record's context. Where it is nil or returns
// nil, only the rules apply. Of a record that cannot be masked, next gets the
// time and the level.
func (m *Manager) LogHandler(next slog.Handler, sessionOf func(context.Context) *Session) slog.Handler {
	return &logHandler{next: next, sessionOf: sessionOf, rulesOnly: m.Session("log", transientID).unstored()}
}

type logHandler struct {
	next      slog.Handler
	sessionOf func(context.Context) *Session
	rulesOnly *Session
	// scopes are masked anew for each record, since its session may know more by then.
	scopes []logScope
}

// A logScope is one call of WithGroup or of WithAttrs.
type logScope struct {
	group string
	attrs []slog.Attr
}

func (h *logHandler) Enabled(ctx context.Context, level slog.Level) bool {
	return h.next.Enabled(ctx, level)
}

func (h *logHandler) WithAttrs(attrs []slog.Attr) slog.Handler { return h.with(logScope{attrs: attrs}) }
func (h *logHandler) WithGroup(name string) slog.Handler       { return h.with(logScope{group: name}) }

func (h *logHandler) with(scope logScope) slog.Handler {
	other := *h
	other.scopes = append(slices.Clip(h.scopes), scope)
	return &other
}

func (h *logHandler) Handle(ctx context.Context, record slog.Record) error {
	out := slog.NewRecord(record.Time, record.Level, "", record.PC)
	masked, err := h.mask(ctx, h.members(record))
	if err != nil {
		out.Message = "[record withheld: it could not be masked]"
		if safe, ok := errors.AsType[SafeError](err); ok {
			out.AddAttrs(slog.String("reason", safe.Safe()))
		}
		return h.next.Handle(ctx, out)
	}
	out.Message, _ = masked[0].Value.(string)
	out.AddAttrs(toAttrs(masked[1:])...)
	return h.next.Handle(ctx, out)
}

// members returns a record's message, and then its attributes inside the handler's scopes.
func (h *logHandler) members(record slog.Record) govalue.Record {
	attrs := slices.Collect(record.Attrs)
	for _, scope := range slices.Backward(h.scopes) {
		if scope.group != "" {
			attrs = []slog.Attr{slog.GroupAttrs(scope.group, attrs...)}
		}
		attrs = slices.Concat(scope.attrs, attrs)
	}
	return toMembers(slices.Insert(attrs, 0, slog.String(slog.MessageKey, record.Message)))
}

// A vault or a detector may itself log through the handler. These keys mark the
// contexts that they are given, so that masking such a record does not call them again.
type (
	insideVault      struct{}
	insideLogHandler struct{}
)

func markInsideVault(ctx context.Context) context.Context {
	return context.WithValue(ctx, insideVault{}, true)
}

var errLogLoop = errors.New("the record was written while another was being masked")

func (h *logHandler) mask(ctx context.Context, members govalue.Record) (govalue.Record, error) {
	if ctx == nil { // slog allows that
		ctx = context.Background()
	}
	isFromVault := ctx.Value(insideVault{}) != nil
	depth, _ := ctx.Value(insideLogHandler{}).(int)
	if depth > 1 || depth > 0 && !isFromVault {
		return nil, errLogLoop
	}
	session := h.rulesOnly
	if h.sessionOf != nil && !isFromVault {
		if own := h.sessionOf(ctx); own != nil {
			session = own
		}
	}
	// A request that was cancelled is still logged.
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), logTimeout)
	defer cancel()
	return Value(context.WithValue(ctx, insideLogHandler{}, depth+1), session.ForLogs(), members)
}

func toMembers(attrs []slog.Attr) govalue.Record {
	members := make(govalue.Record, len(attrs))
	for i, attr := range attrs {
		members[i].Key = attr.Key
		switch value := attr.Value.Resolve(); {
		case value.Kind() == slog.KindGroup:
			members[i].Value = toMembers(value.Group())
		case value.Kind() == slog.KindString && !utf8.ValidString(value.String()):
			members[i].Value = "[not UTF-8]"
		default:
			members[i].Value = value.Any()
		}
	}
	return members
}

func toAttrs(members govalue.Record) []slog.Attr {
	attrs := make([]slog.Attr, len(members))
	for i, member := range members {
		if group, ok := member.Value.(govalue.Record); ok {
			attrs[i] = slog.GroupAttrs(member.Key, toAttrs(group)...)
		} else {
			attrs[i] = slog.Any(member.Key, member.Value)
		}
	}
	return attrs
}
