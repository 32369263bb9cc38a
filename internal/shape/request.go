package shape

import (
	"net/url"
	"strings"

	"github.com/redactkit/redactkit/internal/jsontape"
)

// A Request describes one request to an LLM.
type Request struct {
	Layout *Layout
	// Allow names the kinds of block and provider-side tool that pass, though they
	// cannot be inspected. A name may end with *.
	Allow []string
	// OnWithheld, if set, is told of each part that cannot be inspected but that a notice
	// to the LLM can stand for. Such a part then does not refuse the request.
	OnWithheld func(*Unsupported)
	// History is nil for a request that repeats no earlier turns.
	History *History
}

// Container is what a [RequestRules.Pick] is told of an object or a list.
const Container = "\x00container"

// RequestRules are the parts of a [Layout] that only a request to an LLM needs.
type RequestRules struct {
	// Request is set by [OfRequest], on the layout of the whole body.
	Request *Request
	// Pick, if set, returns an object's layout, given the text at any JSON pointer
	// in it. That is "" for null and for what is not there, and may be [Container].
	Pick func(at func(pointer string) string) *Layout
	// Closed refuses the members that are not listed.
	Closed bool
	// NoNumbers refuses a number in this place.
	NoNumbers bool
	// Refused names what RoleRefuse or NoNumbers refuses, as in "inline binary content".
	Refused string
	// Kind is a name by which what is refused can be allowed, beside its own type or key.
	Kind string
	// Credentials are the keys whose values pass untouched in a part that is allowed.
	Credentials []string
	// Notice, if set, returns the JSON that can stand in this place and show the LLM a text.
	Notice func(text string) string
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

// For returns the layout that Pick gives an object, or else l.
func (l *Layout) For(t *jsontape.Tape, object int32) *Layout {
	for l.Pick != nil {
		l = l.Pick(func(pointer string) string { return TextAt(t, object, pointer) })
	}
	return l
}

// TextAt returns what Pick is told of the value at a JSON pointer in an object.
func TextAt(t *jsontape.Tape, object int32, pointer string) string {
	switch n := t.Pointer(object, pointer); {
	case t.IsScalar(n):
		return t.Text(n)
	case t.Is(n, jsontape.Object), t.Is(n, jsontape.Array):
		return Container
	}
	return ""
}

// An Exchange locates the parts of a tool's call or result.
type Exchange struct {
	// ID, Server, Name, Args and Failed are JSON pointers. Only a call has a Name.
	ID, Server, Name, Args, Failed string
	// Result is the key that holds a result's content.
	Result string
	// InOrder is set where calls need have no ids. A result without one then answers the first
	// call that is still open, among those of the name at the JSON pointer Answers.
	InOrder bool
	Answers string
	// ToolName turns the texts at Name and Server into the names that rules use.
	// If it is nil they are used as they are.
	ToolName func(name, server string) (serverName, toolName string)
	// ReadsAsError, if set, reports whether a result's plain text is a report of failure.
	ReadsAsError func(text string) bool
}

// IsRemoteURL reports whether a text can be a URL that only points at its content, as a data URL does not.
func IsRemoteURL(text string) bool {
	scheme, _, hasScheme := strings.Cut(strings.TrimSpace(text), "://")
	if !hasScheme {
		return false
	}
	address, err := url.Parse(scheme + "://host")
	return err == nil && address.Scheme != "" && address.Scheme != "data" && address.Opaque == ""
}

// An Unsupported error refuses what cannot be inspected. Of the request, it quotes
// only the keys and types that are spelt as a protocol's are.
type Unsupported struct {
	What string
	// Kind is the name by which an operator can allow it, or "".
	Kind string
	// Pointer is where in the body it stands, or "".
	Pointer string
}

func (u *Unsupported) Error() string {
	message := u.What
	if u.Pointer != "" {
		message += " at " + u.Pointer
	}
	message += " cannot be inspected, so the request was not sent"
	if u.Kind != "" {
		message += `; an operator can let it pass with allow = ["` + u.Kind + `"]`
	}
	return message
}

// Safe returns the whole message, which anyone may read.
func (u *Unsupported) Safe() string { return u.Error() }

// The kinds by which an operator allows media, whatever a provider calls its blocks.
const (
	KindImage    = "image"
	KindAudio    = "audio"
	KindVideo    = "video"
	KindDocument = "document"
)

// MediaKind returns the kind of some content by its media type.
func MediaKind(mediaType string) string {
	switch class, _, _ := strings.Cut(strings.ToLower(mediaType), "/"); class {
	case KindImage, KindAudio, KindVideo:
		return class
	}
	return KindDocument
}
