package redact

import (
	"context"
	"encoding/json"
	"strings"
	"unicode/utf8"

	"github.com/redactkit/redactkit/internal/token"
	"github.com/redactkit/redactkit/redact/internal/find"
	"github.com/redactkit/redactkit/redact/internal/restore"
)

// A Span is a range of a text's bytes that redaction would replace.
type Span struct {
	Start    int    `json:"start"`
	End      int    `json:"end"`
	Category string `json:"category"`
	RuleID   string `json:"rule_id"`
	// Tier is "sure", or "guess" for a value that is masked only where it stands.
	Tier string `json:"tier"`
	// Reason says why the value was found: "pattern", "checksum", "context", "keyword", "key", "field_rule",
	// "ner", "known_value" or "spelling".
	Reason string `json:"reason"`
}

// Scan returns what a new session would mask in a text, in order. It stores
// nothing, and reports what a block rule finds instead of refusing.
func (m *Manager) Scan(ctx context.Context, text string) ([]Span, error) {
	e, err := m.engine()
	if err != nil {
		return nil, err
	}
	edits, err := m.Session("scan", transientID).unstored().newRedaction(e, text, false).preview(ctx)
	if err != nil || e.rules.Passes(string(ToolResults)) {
		return nil, err
	}
	spans := make([]Span, len(edits))
	for i, edit := range edits {
		spans[i] = Span{
			Start: int(edit.Start), End: int(edit.End), Category: edit.By.Category, RuleID: edit.By.Rule,
			Tier: edit.Basis.Tier.String(), Reason: edit.Basis.Reason.String(),
		}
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
	// Token is what the LLM would see.
	Token string `json:"token"`
	// Preview is the value's first character and stars for the rest.
	Preview string `json:"preview"`
	// Tier and Reason are as in a [Span].
	Tier   string `json:"tier"`
	Reason string `json:"reason"`
}

// DryRun redacts a sample as if the session were empty, restores it again, and
// reports on both. It stores and logs nothing. The sample is JSON or text, and
// the call, if not nil, is the one that it is the result of. What its tool has
// declared through [Session.Masking] counts, as it does in AfterCall.
func (s *Session) DryRun(ctx context.Context, call *ToolCall, sample []byte) (*Report, error) {
	e, err := s.engine()
	if err != nil {
		return nil, err
	}
	dry := s.unstored()
	dry.isUnrecorded = true
	r := dry.newRedaction(e, string(sample), json.Valid(sample))
	if call != nil {
		c, err := dry.dryState(*call)
		if err != nil {
			return nil, err
		}
		r.answers(&c.call, c.agent, call.Failed)
		r.source = s.source
	}
	report := &Report{Hits: []Hit{}}
	values := map[string]string{} // by token
	r.observe = func(found *find.Finding, replacement string) {
		hit := Hit{
			Pointer:  found.Pointer(),
			RuleID:   found.Policy.Rule,
			Category: found.Policy.Category,
			Token:    replacement,
			Preview:  preview(found.Key.Text),
			Tier:     found.Basis().Tier.String(),
			Reason:   found.Basis().Reason.String(),
		}
		if match, status := token.Read(replacement); status == token.Found {
			values[replacement] = found.Key.Text
			hit.Category = match.Category
		}
		report.Hits = append(report.Hits, hit)
	}
	out, err := r.run(ctx)
	if err != nil {
		return nil, err
	}
	report.TokenCount = len(values)
	report.RestoredOK, err = dry.restoresAll(ctx, e, out, r.input.IsJSON, values)
	if err != nil {
		return nil, err
	}
	return report, nil
}

// dryState begins an attempt on a copy of a call, with the origins that its tool declared.
func (s *Session) dryState(call ToolCall) (*callState, error) {
	tried := s.knownState(&call)
	c, err := s.beginAttempt(&call)
	if err != nil || tried == nil {
		return c, err
	}
	tried.mu.Lock()
	defer tried.mu.Unlock()
	c.call.Origins = tried.call.Origins
	c.call.Computed = tried.call.Computed
	c.call.Keys = tried.call.Keys
	return c, nil
}

// restoresAll reports whether each of the tokens gives its value back, and leaves valid JSON valid.
func (s *Session) restoresAll(
	ctx context.Context, e *engine, redacted []byte, isJSON bool, values map[string]string,
) (bool, error) {
	txn, err := s.lock(ctx, e)
	if err != nil {
		return false, err
	}
	defer txn.End()
	ok := true
	restorer := restore.New(restore.Options{IsJSON: isJSON})
	out := restorer.Feed(string(redacted), true, func(tok token.Token) restore.Answer {
		value, _ := txn.Lookup(tok)
		if want, isOurs := values[tok.String()]; isOurs && value.Text != want {
			ok = false
		}
		return restore.Answer{Value: value}
	})
	for _, match := range token.All(string(out)) {
		if _, isLeft := values[match.String()]; isLeft {
			ok = false
		}
	}
	return ok && (!isJSON || json.Valid(out)), txn.Err()
}

func preview(value string) string {
	first, _ := utf8.DecodeRuneInString(value)
	rest := utf8.RuneCountInString(value) - 1
	if rest == 0 {
		return "*"
	}
	return string(first) + strings.Repeat("*", min(rest, 63))
}
