package dialect

import (
	"strings"

	"github.com/redactkit/redactkit/internal/shape"
)

// This file has the parts that every dialect's request layouts are built from.
// Providers add fields and blocks often, so one that a layout does not list is
// masked as JSON, and is refused only if it holds something opaque.

// PolicyField is the member by which a request names the gateway's policy. It is never sent on.
const PolicyField = "redactionPolicyId"

type members = shape.Members

// A lookup returns the text at a JSON pointer in an object. See [shape.RequestRules].
type lookup = func(pointer string) string

var (
	// identifier passes unchanged if it is shaped like an id, and is otherwise scanned.
	identifier = &shape.Layout{Role: shape.RoleWord, Valid: isIdentifier}
	// opaque is a provider's own text, such as a signature, which must come back byte for byte.
	opaque  = shape.Word
	omitted = &shape.Layout{Role: shape.RoleOmit}

	commonSettings = members{"model": shape.Word, PolicyField: omitted}

	unknownPart = &shape.Layout{Role: shape.RoleUnknown, Members: shape.All(identifier, "type id call_id tool_use_id")}

	// functionDefinition declares a tool, or the format of a reply.
	functionDefinition = members{
		"name":        identifier,
		"description": shape.Prose,
		"parameters":  shape.Schema,
		"schema":      shape.Schema,
		"strict":      shape.Number,
	}
	toolChoice = item(members{"name": identifier, "function": shape.Frame(members{"name": identifier})})
)

func isIdentifier(s string) bool {
	return !strings.ContainsFunc(s, func(r rune) bool { return r <= ' ' || r > '~' || r == '@' })
}

var (
	inlineBinary = shape.Refuse("inline binary content")
	storedFile   = shape.Refuse("a file that is stored at the provider")
	// providerTool is a tool that the provider runs, so that the LLM reads what we never see.
	// Where it is allowed, the provider needs the credentials in it.
	providerTool = func() *shape.Layout {
		layout := shape.Refuse("what a provider-side tool returns")
		layout.Credentials = []string{"authentication", "authorization", "authorization_token", "headers", "apiKey"}
		return layout
	}()
	tokenIDs = shape.Refuse("text given as token ids")
)

// A noticeMaker returns the JSON of a block that holds a text. Such a block can stand for one that is refused.
type noticeMaker func(text string) string

// refusing returns the layout of a block that is refused for a reason, under a kind's name.
func (notice noticeMaker) refusing(reason *shape.Layout, kind string) *shape.Layout {
	layout := *reason
	layout.Kind = kind
	layout.Notice = notice
	return &layout
}

// unknown returns the layout of a block of a type that we do not know.
func (notice noticeMaker) unknown() *shape.Layout { return notice.refusing(unknownPart, "") }

func picking(pick func(at lookup) *shape.Layout) *shape.Layout {
	return &shape.Layout{RequestRules: shape.RequestRules{Pick: pick}}
}

// switchOn picks an object's layout by the text at a JSON pointer in it; the
// case "" is for an object that has none. A scalar in the object's place is text.
func switchOn(pointer string, otherwise *shape.Layout, cases ...members) *shape.Layout {
	known := shape.Frame(cases...).Members
	return picking(func(at lookup) *shape.Layout {
		if layout := known[at(pointer)]; layout != nil {
			return layout
		}
		return otherwise
	})
}

// anyObject gives every object one layout, even an empty one. A scalar in its place is text.
func anyObject(layout *shape.Layout) *shape.Layout {
	return picking(func(lookup) *shape.Layout { return layout })
}

// textOnly is a string or a list of them, and refuses token ids in their place.
func textOnly(refusal string) *shape.Layout {
	layout := anyObject(unknownPart)
	layout.NoNumbers = true
	layout.Refused = refusal
	return layout
}

// byURL is the layout of a block whose content is at a URL, unless the URL at one of
// some pointers holds the content itself.
func byURL(layout, ifInline *shape.Layout, pointers ...string) *shape.Layout {
	return picking(func(at lookup) *shape.Layout {
		for _, pointer := range pointers {
			if !shape.IsRemoteURL(at(pointer)) {
				return ifInline
			}
		}
		return layout
	})
}

// item is a frame with the identifiers that any message or content part may have.
func item(parts ...members) *shape.Layout {
	layout := shape.Frame(parts...)
	for _, key := range []string{"type", "id", "role", "status"} {
		if layout.Members[key] == nil {
			layout.Members[key] = identifier
		}
	}
	return layout
}

// replyItem is an item that the LLM wrote, and that values may have been restored into.
func replyItem(parts ...members) *shape.Layout {
	layout := item(parts...)
	layout.Reply = true
	return layout
}

// toolItem is an item that is a tool's call, its result, or both.
func toolItem(exchange shape.Exchange, parts ...members) *shape.Layout {
	exchange.ToolName = resolveTool
	if exchange.Result != "" && exchange.Failed == "" {
		exchange.ReadsAsError = readsAsError
	}
	layout := item(parts...)
	layout.Exchange = &exchange
	layout.Reply = exchange.Result == ""
	return layout
}

// closed makes a layout refuse the members that it does not list.
func closed(layout *shape.Layout) *shape.Layout {
	layout.Closed = true
	return layout
}

// minSignatureBytes is far below the length of any provider's signature.
const minSignatureBytes = 24

// signedText is reasoning that a provider has signed, and checks. Its text is kept byte for
// byte. With no signature, or one that plainly is none, the text is the client's own, and is masked.
func signedText(textKey string, parts ...members) *shape.Layout {
	others := shape.Frame(parts...).Members
	signed := item(others, members{textKey: opaque, "signature": opaque})
	unsigned := item(others, members{textKey: shape.Prose, "signature": identifier})
	return picking(func(at lookup) *shape.Layout {
		if signature := at("/signature"); len(signature) >= minSignatureBytes && isIdentifier(signature) {
			return signed
		}
		return unsigned
	})
}
