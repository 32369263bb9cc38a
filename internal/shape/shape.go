// Package shape tells the engine which parts of a JSON message are a protocol's
// own words and which are data. Whatever a layout does not mention is data, so
// an unknown field is redacted rather than trusted.
package shape

// A Shape is a layout in the form that package redact's public API takes. It
// has no exported field or method, so only this module can make or read one.
type Shape struct {
	layout    *Layout
	isRequest bool
}

// Of returns the shape of a message that follows a layout.
func Of(layout *Layout) Shape { return Shape{layout: layout} }

// OfRequest returns the shape of a whole request to an LLM. Every part of one
// is masked whatever [redaction.sources] says, and a part that cannot be
// inspected refuses the request.
func OfRequest(layout *Layout) Shape { return Shape{layout: layout, isRequest: true} }

// Open returns what a Shape was made from. The zero Shape has a nil layout.
func Open(s Shape) (layout *Layout, isRequest bool) { return s.layout, s.isRequest }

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

// RequestRules are the parts of a [Layout] that only a request to an LLM needs.
type RequestRules struct {
	// Pick, if set, returns an object's layout, given the text at any JSON pointer in it.
	Pick func(at func(pointer string) string) *Layout
	// Closed refuses the members that are not listed.
	Closed bool
	// NoNumbers refuses a number in this place.
	NoNumbers bool
	// Refused names what RoleRefuse or NoNumbers refuses, as in "inline binary content".
	Refused string
	// Replacement is the JSON that RoleReplace writes.
	Replacement string
	// Others describes the objects among the members that are not listed, which
	// are otherwise data.
	Others *Layout
	// Reply is set for a message that the LLM wrote, into which values may have
	// been restored.
	Reply bool
	// Exchange is set for an object that is a tool's call or its result.
	Exchange *Exchange
}

// An Exchange locates the parts of a tool's call or result.
type Exchange struct {
	// ID, Server, Name, Args and Failed are JSON pointers. Only a call has a Name.
	ID, Server, Name, Args, Failed string
	// Result is the key that holds a result's content.
	Result string
	// ToolName turns the texts at Name and Server into the names that rules use.
	// If it is nil they are used as they are.
	ToolName func(name, server string) (serverName, toolName string)
}

// An Unsupported error refuses what cannot be inspected. It quotes nothing from the request.
type Unsupported struct{ What string }

func (u *Unsupported) Error() string {
	return u.What + " cannot be inspected, so the request was not sent"
}

// Safe returns the whole message, which anyone may read.
func (u *Unsupported) Safe() string { return u.Error() }
