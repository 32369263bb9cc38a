// Package shape tells the engine which parts of a JSON message are a protocol's
// own words and which are data. Whatever a layout does not mention is data, so
// an unknown field is redacted rather than trusted.
package shape

// A Shape is a layout in the form that package redact's public API takes. It
// has no exported field or method, so only this module can make or read one.
type Shape struct{ layout *Layout }

// Of returns the shape of a message that follows a layout.
func Of(layout *Layout) Shape { return Shape{layout: layout} }

// OfRequest returns the shape of a whole request to an LLM. Every part of one
// is masked whatever [redaction.sources] says, and a part that cannot be
// inspected refuses the request.
func OfRequest(request *Request) Shape {
	outermost := *request.Layout
	outermost.Request = request
	return Shape{layout: &outermost}
}

// Open returns a Shape's layout, which is nil for the zero Shape, and whether it is a request's.
func Open(s Shape) (layout *Layout, isRequest bool) { return s.layout, RequestOf(s) != nil }

// RequestOf returns what [OfRequest] was given, or nil.
func RequestOf(s Shape) *Request {
	if s.layout == nil {
		return nil
	}
	return s.layout.Request
}

// A Role says how a value is treated.
type Role uint8

const (
	// RoleFrame is an object whose listed keys are the protocol's, or a list of
	// such objects. A scalar in its place is scanned as text.
	RoleFrame Role = iota
	// RoleWord is a scalar that passes untouched. A container in its place is data.
	RoleWord
	// RoleText is what a tool says. JSON inside it is a document for field rules.
	RoleText
	// RoleDocument is data that field rules start from.
	RoleDocument
	// RoleSchema is a JSON Schema: its keys and keywords pass, and its prose,
	// defaults and examples are scanned.
	RoleSchema
	// RoleOmit is a member that is removed.
	RoleOmit
	// RoleReplace is a member whose value, unless it is null, becomes the
	// layout's Replacement.
	RoleReplace
	// RoleRefuse is a value that cannot be inspected. Null, and an empty list or
	// object, hold nothing and pass.
	RoleRefuse
	// RoleUnknown is a block of a kind that no layout describes. It is a frame if it
	// holds only text and JSON, and is refused if anything in it is opaque.
	RoleUnknown
)

// Members maps an object's keys to the layouts of their values.
type Members = map[string]*Layout

// A Layout describes one JSON value. A nil Layout is data.
type Layout struct {
	Role    Role
	Members Members
	// Each describes the members that are not listed, whose keys then pass too.
	Each *Layout
	// ByType replaces the layout of an object whose "type" is listed.
	ByType Members
	// Valid, if set, limits a word's strings to those that the protocol has.
	Valid func(string) bool

	// RequestRules count only in a shape made by [OfRequest].
	RequestRules
}
