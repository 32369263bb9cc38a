// Package policy is tenants' versioned definitions of what is confidential to
// their business, class B. The eight personal classes are not theirs to change.
package policy

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// The built-in policies.
const (
	Standard   = "pii-standard"
	StandardEN = "pii-standard-en"
	Reversible = "pii-reversible"
)

// MaxNames is how many policies a tenant may have, and MaxVersions how many versions of each.
const (
	MaxNames    = 20
	MaxVersions = 1000
	maxEntries  = 100
)

// An Error has the status and type that the API reports it with.
type Error struct {
	Status        int
	Type, Message string
}

func (e *Error) Error() string { return e.Message }

func invalid(format string, args ...any) *Error {
	return &Error{http.StatusUnprocessableEntity, "INVALID_POLICY", fmt.Sprintf(format, args...)}
}

// A Body is what a version says. It never changes once it is stored.
type Body struct {
	Description string       `json:"description"`
	Business    Confidential `json:"businessConfidential"`
}

// Confidential defines class B.
type Confidential struct {
	Definition string   `json:"definition"`
	Include    []Term   `json:"include"`
	Exclude    []string `json:"exclude"`
	Examples   []string `json:"examples"`
}

// A Term is masked itself (literal), or with the clause that gives its value (value_clause).
type Term struct {
	Text string `json:"text"`
	Mode string `json:"mode"`
}

// NeedsModel reports whether the policy would find nothing without a local model.
func (c Confidential) NeedsModel() bool { return c.Definition != "" && len(c.Include) == 0 }

// A Draft is a body as it is sent, with the policy's name unless the path has it.
type Draft struct {
	Name string `json:"name,omitempty"`
	Body
}

// Decode reads one JSON object strictly.
func Decode(data []byte, into any) error {
	d := json.NewDecoder(bytes.NewReader(data))
	d.DisallowUnknownFields()
	if !utf8.Valid(data) {
		return invalid("the body must be UTF-8")
	}
	if syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(data, new(any))); ok {
		return invalid("the body must be one JSON object; line %d: %v", 1+bytes.Count(data[:syntax.Offset], []byte("\n")), syntax)
	}
	if err := d.Decode(into); err != nil {
		return invalid("%s", strings.TrimPrefix(err.Error(), "json: "))
	}
	return nil
}

var validName = regexp.MustCompile(`^[a-z0-9][a-z0-9_-]{0,63}$`)

// ParseDraft checks a draft, and gives it the one spelling by which equal drafts are known.
func ParseDraft(data []byte) (d Draft, _ error) {
	if err := Decode(data, &d); err != nil {
		return d, err
	}
	var problems []string
	wrong := func(is bool, format string, args ...any) {
		if problem := fmt.Sprintf(format, args...); is && !slices.Contains(problems, problem) {
			problems = append(problems, problem)
		}
	}
	clean := func(field string, text *string, least, most int) {
		*text = strings.TrimSpace(norm.NFC.String(strings.ReplaceAll(*text, "\r\n", "\n")))
		n := utf8.RuneCountInString(*text)
		wrong(n < least || n > most, "%s takes %d to %d characters", field, least, most)
		wrong(strings.ContainsFunc(*text, func(r rune) bool { return unicode.IsControl(r) && r != '\n' && r != '\t' }), "%s holds a control character", field)
	}
	list := func(field string, texts []string, most int) []string {
		for i := range texts {
			clean(field, &texts[i], 1, most)
		}
		return append([]string{}, slices.Compact(slices.Sorted(slices.Values(texts)))...)
	}
	d.Name = strings.TrimSpace(d.Name)
	wrong(d.Name != "" && !validName.MatchString(d.Name), "name is up to 64 of a-z, 0-9, - and _")
	wrong(slices.Contains([]string{Standard, StandardEN, Reversible, "validate"}, d.Name), "that name is reserved")
	b := &d.Business
	clean("description", &d.Description, 0, 1000)
	clean("definition", &b.Definition, 0, 4000)
	wrong(max(len(b.Include), len(b.Exclude), len(b.Examples)) > maxEntries, "include, exclude and examples take at most %d entries each", maxEntries)
	wrong(b.Definition == "" && len(b.Include) == 0, "businessConfidential needs a definition or an include")
	b.Exclude, b.Examples = list("exclude", b.Exclude, 200), list("examples", b.Examples, 1000)
	for i := range b.Include {
		term := &b.Include[i]
		if clean("include's text", &term.Text, 1, 200); term.Mode == "" {
			term.Mode = "literal"
		}
		wrong(term.Mode != "literal" && term.Mode != "value_clause", "include's mode is literal or value_clause")
		wrong(slices.Contains(b.Exclude, term.Text), "a text is in both include and exclude")
	}
	slices.SortFunc(b.Include, func(a, b Term) int { return strings.Compare(a.Text+"\x00"+a.Mode, b.Text+"\x00"+b.Mode) })
	if b.Include = append([]Term{}, slices.Compact(b.Include)...); problems != nil {
		return d, invalid("%s", strings.Join(problems, "; "))
	}
	return d, nil
}
