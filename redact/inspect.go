package redact

import (
	"context"
	"encoding/json"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/redactkit/redactkit/internal/token"
)

// A Span is a range of a text's bytes that redaction would replace.
type Span struct {
	Start    int    `json:"start"`
	End      int    `json:"end"`
	Category string `json:"category"`
	RuleID   string `json:"rule_id"`
}

// Scan returns what a new session would mask in a text, in order. It stores
// nothing, and reports what a block rule finds instead of refusing.
func (m *Manager) Scan(ctx context.Context, text string) ([]Span, error) {
	e, err := m.engine()
	if err != nil || e.passes(ToolResults) {
		return nil, err
	}
	p, err := e.find(ctx, input{text: text, source: ToolResults})
	if err == nil {
		err = p.recall(nil, time.Now().Unix())
	}
	if err != nil {
		return nil, err
	}
	splice := splicer{replace: func(*verdict, identity, *pointer) string { return "" }}
	edits := splice.layer(&pointer{layer: p.top})
	spans := make([]Span, len(edits))
	for i, e := range edits {
		spans[i] = Span{int(e.start), int(e.end), e.by.category, e.by.rule}
	}
	return spans, nil
}

// A Report is the outcome of [Session.DryRun].
type Report struct {
	Hits []Hit `json:"hits"`
	// TokenCount is the number of distinct tokens.
	TokenCount int `json:"token_count"`
	// RestoredOK is set if every token gave its value back, in its place.
	RestoredOK bool `json:"restored_ok"`
}

// A Hit is one replacement.
type Hit struct {
	// Pointer is a JSON pointer, with # before the part inside a string.
	Pointer  string `json:"pointer"`
	RuleID   string `json:"rule_id"`
	Category string `json:"category"`
	// Token is what the model would see.
	Token string `json:"token"`
	// Preview is the value's first character and stars for the rest.
	Preview string `json:"preview"`
}

// DryRun redacts a sample as if the session were empty, restores it again, and
// reports on both. It stores and logs nothing. The sample is JSON or text, and
// the call, if not nil, is the one that it is the result of.
func (s *Session) DryRun(ctx context.Context, call *ToolCall, sample []byte) (*Report, error) {
	e, err := s.manager.engine()
	if err != nil {
		return nil, err
	}
	dry := s.unstored()
	dry.silent = true
	in := input{text: string(sample), isJSON: json.Valid(sample), source: s.source}
	if call != nil {
		if in.call, err = newCallState(dry, e, call); err != nil {
			return nil, err
		}
		in.failed = call.Failed
	}
	report := &Report{Hits: []Hit{}}
	values := map[string]string{}
	out, err := dry.redact(ctx, e, in, func(v *verdict, value, replacement string, at *pointer) {
		category := v.category
		if m, status := token.Read(replacement); status == token.Found {
			values[replacement], category = value, m.Category
		}
		report.Hits = append(report.Hits, Hit{at.String(), v.rule, category, replacement, preview(value)})
	})
	if err != nil {
		return nil, err
	}
	report.TokenCount = len(values)
	report.RestoredOK, err = dry.restoresAll(ctx, e, out, in.isJSON, values)
	return report, err
}

func (s *Session) restoresAll(ctx context.Context, e *engine, redacted []byte, isJSON bool, values map[string]string) (bool, error) {
	ok := true
	r := newRestorer(isJSON, false)
	err := s.with(ctx, e, nil, func(t *txn) error {
		out := r.feed(string(redacted), true, func(tok token.Token) (*entry, string) {
			found, _ := t.lookup(tok)
			if want, ours := values[tok.String()]; ours {
				ok = ok && found != nil && found.value == want
			}
			return found, ""
		})
		for _, m := range token.All(string(out)) {
			_, left := values[m.String()]
			ok = ok && !left
		}
		ok = ok && (!isJSON || json.Valid(out))
		return nil
	})
	return ok, err
}

func preview(value string) string {
	first, _ := utf8.DecodeRuneInString(value)
	rest := utf8.RuneCountInString(value) - 1
	if rest == 0 {
		return "*"
	}
	return string(first) + strings.Repeat("*", min(rest, 63))
}
