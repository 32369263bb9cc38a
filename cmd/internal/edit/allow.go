package edit

import (
	"context"
	"crypto/rand"
	"errors"
	"slices"
	"strings"

	"github.com/redactkit/redactkit/internal/token"
	"github.com/redactkit/redactkit/redact"
)

// A Value is one that a session masks everywhere.
type Value struct {
	redact.KnownValue
	// Value is empty if the reader may not have it.
	Value string `json:"value"`
}

// Values lists what a session masks everywhere. Each value is restored for the reader, so its scope is checked
// and the audit log has a line for it.
func Values(ctx context.Context, session *redact.Session, reader redact.Recipient) ([]Value, error) {
	known, err := session.KnownValues(ctx)
	if err != nil {
		return nil, err
	}
	tokens := make([]string, len(known))
	for i, value := range known {
		tokens[i] = value.Token
	}
	texts, err := RestoreEach(ctx, session, reader, tokens)
	if err != nil {
		return nil, err
	}
	values := make([]Value, len(known))
	for i := range known {
		values[i] = Value{KnownValue: known[i], Value: texts[i]}
	}
	return values, nil
}

// RestoreEach returns the value of each token, or "" for one that is not restored.
func RestoreEach(ctx context.Context, session *redact.Session, reader redact.Recipient, tokens []string) ([]string, error) {
	// One call keeps the audit log to one write. The separator is random, so no value holds it.
	separator := "\n" + rand.Text() + "\n"
	joined, err := session.Restore(ctx, strings.Join(tokens, separator), reader)
	if err != nil {
		return nil, err
	}
	texts := strings.Split(joined, separator)[:len(tokens)]
	for i, text := range texts {
		if text == tokens[i] || strings.HasPrefix(text, "[expired PII ") {
			texts[i] = ""
		}
	}
	return texts, nil
}

var (
	// ErrNotAToken refuses an argument of [Editor.Allow] that is anything but one token.
	ErrNotAToken = errors.New("that is not a token; copy one whole, and put it in quotes for the shell")
	// ErrUnknownToken refuses a token whose value the reader cannot have.
	ErrUnknownToken = errors.New("the token is not one of this session, has expired, or needs another scope")
)

// Allow adds the values of a session's tokens to redaction.allow, so that only field rules mask them from now on.
// The tokens still restore.
func (e *Editor) Allow(
	ctx context.Context, session *redact.Session, reader redact.Recipient, tokens ...string,
) (Outcome, error) {
	for _, text := range tokens {
		if match, status := token.Read(text); status != token.Found || match.Len != len(text) {
			return Outcome{}, ErrNotAToken
		}
	}
	values, err := RestoreEach(ctx, session, reader, tokens)
	if err != nil {
		return Outcome{}, err
	}
	if slices.Contains(values, "") {
		return Outcome{}, ErrUnknownToken
	}
	return e.Save(ctx, func(d *Draft) error {
		allowed := d.Config().Allow
		for _, value := range values {
			if !slices.Contains(allowed, value) {
				allowed = append(allowed, value)
			}
		}
		return d.Set(allowed, "redaction", "allow")
	})
}
