package envelope

import "strings"

// What the model APIs share. A member that is not listed is masked as JSON,
// since providers add fields often; a kind that is not listed is refused.
var (
	// An id that is not shaped like one is scanned.
	id = &Layout{Role: Word, Valid: func(s string) bool {
		return !strings.ContainsFunc(s, func(r rune) bool { return r <= ' ' || r > '~' || r == '@' })
	}}
	common = members{"model": word, "redactionPolicyId": {Role: Omit}}

	inlineBinary = refuse("inline binary content")
	storedFile   = refuse("a file that is stored at the provider")
	providerTool = refuse("what a provider-side tool returns")
	unknownPart  = refuse("a content part of an unknown kind")
	unknownItem  = refuse("a message of an unknown kind")
)

func refuse(what string) *Layout { return &Layout{Role: Refuse, Note: what} }

// by picks a layout by the text at a pointer. A scalar in its place is text.
func by(pointer string, otherwise *Layout, kinds ...members) *Layout {
	known := frame(kinds...).Members
	return &Layout{Pick: func(at func(string) string) *Layout {
		if l := known[at(pointer)]; l != nil {
			return l
		}
		return otherwise
	}}
}

// typed is a frame with the ids that any part or item may have.
func typed(parts ...members) *Layout {
	l := frame(parts...)
	for key := range strings.FieldsSeq("type id role status") {
		if l.Members[key] == nil {
			l.Members[key] = id
		}
	}
	return l
}

func reply(parts ...members) *Layout {
	l := typed(parts...)
	l.Reply = true
	return l
}

func exchange(x Exchange, parts ...members) *Layout {
	l := typed(parts...)
	l.Exchange, l.Reply = &x, x.Result == ""
	return l
}
