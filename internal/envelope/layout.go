// Package envelope tells the engine which parts of a protocol's message are
// the protocol's own words and which are data. Whatever a layout does not
// mention is data, so an unknown field is redacted rather than trusted.
package envelope

import "context"

// A Role says how a value is treated.
type Role uint8

const (
	// Frame is an object whose listed keys are the protocol's, or a list of
	// such objects. A scalar in its place is scanned as text.
	Frame Role = iota
	// Word is a scalar that passes untouched. A container in its place is data.
	Word
	// Text is what a tool says. JSON inside it is a document for field rules.
	Text
	// Document is data that field rules start from.
	Document
	// Schema is a JSON Schema: its keys and keywords pass, and its prose,
	// defaults and examples are scanned.
	Schema
	// Omit is a member that is removed.
	Omit
	// Replace is a member whose value, unless it is null, becomes the layout's Note.
	Replace
	// Refuse is a value that cannot be inspected, for the reason in Note. Null,
	// and an empty list or object, hold nothing and pass.
	Refuse
)

// A Layout describes one value. A nil Layout is data.
type Layout struct {
	Role    Role
	Members map[string]*Layout
	// Each describes the members that are not listed, whose keys then pass too.
	Each *Layout
	// ByType replaces the layout of an object whose "type" is listed.
	ByType map[string]*Layout
	// Valid, if set, limits a Word's strings to those that the protocol has.
	Valid func(string) bool
}

type key struct{}

// With makes the next redaction of JSON follow a layout. It travels in the
// context because it must pass through interceptors that know nothing of it.
func With(ctx context.Context, layout *Layout) context.Context {
	return context.WithValue(ctx, key{}, layout)
}

// From returns the layout set by [With], or nil.
func From(ctx context.Context) *Layout {
	layout, _ := ctx.Value(key{}).(*Layout)
	return layout
}
