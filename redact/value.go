package redact

import (
	"context"
	"reflect"

	"github.com/redactkit/redactkit/redact/internal/find"
	"github.com/redactkit/redactkit/redact/internal/govalue"
	"github.com/redactkit/redactkit/redact/internal/rules"
)

// Value returns a deep copy of a Go value with its sensitive parts masked. A
// struct is read as its JSON would be, so a field counts by its name: the one in
// its json or db tag, or else its own. A redact tag decides outright:
//
//	Nickname string `redact:"PERSON"` // always masked, under that category
//	Support  string `redact:"keep"`   // never inspected
//
// Strings, bytes that are text, and values in an interface take tokens. What is
// masked but cannot hold one, such as an int or a time.Time, is zero in the
// copy. So is what cannot be inspected: unexported fields, other bytes, channels
// and functions. Of an error only its message is kept.
func Value[T any](ctx context.Context, s *Session, value T) (T, error) {
	var masked, none T
	e, err := s.engine()
	if err != nil {
		return none, err
	}
	if e.rules.Passes(string(s.source)) {
		return value, nil
	}
	doc, err := govalue.Describe(reflect.ValueOf(&value).Elem())
	if err != nil {
		return none, err
	}
	r := s.newRedaction(e, borrow(doc.JSON), true)
	for _, part := range doc.Tagged {
		by := &rules.Policy{
			Rule: "struct_tag", Category: part.Category, Priority: defaultPriority, Scope: rules.OwnerOnly, IsField: true,
		}
		r.input.Claims = append(r.input.Claims, find.Claim{Start: part.Start, End: part.End, By: by})
	}
	out, err := r.run(ctx)
	if err != nil {
		return none, err
	}
	if err := doc.Rebuild(out, reflect.ValueOf(&masked).Elem()); err != nil {
		return none, err
	}
	return masked, nil
}
