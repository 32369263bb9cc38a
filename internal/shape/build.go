package shape

import (
	"maps"
	"regexp"
	"slices"
	"strings"
)

// The layouts of single values.
var (
	// Word is an id or a name of the protocol, which passes untouched.
	Word = &Layout{Role: RoleWord}
	// Number is a number or a boolean of the protocol. A string in its place is scanned.
	Number = OneOf("")
	// Date is an ISO 8601 date or time.
	Date = Matching(`^\d{4}-\d\d-\d\d(?:T[\d:.]+(?:Z|[+-][\d:]+)?)?$`)
	// MIMEType is a media type with its parameters.
	MIMEType = Matching(`^[\w.+-]+/[\w.+-]+(?:; ?[\w-]+=[\w-]+)*$`)
	// Text is what a tool says.
	Text = &Layout{Role: RoleText}
	// Prose is scanned, but is not a tool's result.
	Prose = &Layout{Role: RoleFrame}
	// Document is data that field rules start from.
	Document = &Layout{Role: RoleDocument}
	// Schema is a JSON Schema.
	Schema = &Layout{Role: RoleSchema}
)

// Frame returns the layout of an object that has all the given members. Where
// two parts list one key, the later wins.
func Frame(parts ...Members) *Layout {
	layout := &Layout{Members: Members{}}
	for _, part := range parts {
		maps.Copy(layout.Members, part)
	}
	return layout
}

// All gives each of the space-separated keys the same layout.
func All(layout *Layout, keys string) Members {
	members := Members{}
	for key := range strings.FieldsSeq(keys) {
		members[key] = layout
	}
	return members
}

// OneOf passes any of the space-separated words, and has other strings scanned.
func OneOf(words string) *Layout {
	list := strings.Fields(words)
	return &Layout{Role: RoleWord, Valid: func(s string) bool { return slices.Contains(list, s) }}
}

// Matching passes the strings that a pattern matches, and has others scanned.
func Matching(pattern string) *Layout {
	return &Layout{Role: RoleWord, Valid: regexp.MustCompile(pattern).MatchString}
}

// Refuse returns the layout of a value that cannot be inspected. What names it
// in the refusal.
func Refuse(what string) *Layout {
	return &Layout{Role: RoleRefuse, RequestRules: RequestRules{Refused: what}}
}

// Replace returns the layout of a member whose value becomes the given JSON.
func Replace(json string) *Layout {
	return &Layout{Role: RoleReplace, RequestRules: RequestRules{Replacement: json}}
}
