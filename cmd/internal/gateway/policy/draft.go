package policy

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

const maxEntries = 100

var (
	validName = regexp.MustCompile(`^[a-z0-9][a-z0-9_-]{0,63}$`)
	// "validate" is a route of the policy API, where a name would be.
	reservedNames = []string{Standard, StandardEN, Reversible, "validate"}
)

// A Draft is a body as it is sent, with the policy's name unless the path has it.
type Draft struct {
	Name string `json:"name,omitempty"`
	Body
}

// Decode reads exactly one JSON object, and refuses unknown fields.
func Decode(data []byte, into any) error {
	if !utf8.Valid(data) {
		return Invalidf("the body must be UTF-8")
	}
	if syntax, ok := errors.AsType[*json.SyntaxError](json.Unmarshal(data, new(any))); ok {
		line := 1 + bytes.Count(data[:syntax.Offset], []byte("\n"))
		return Invalidf("the body must be one JSON object; line %d: %v", line, syntax)
	}
	decoder := json.NewDecoder(bytes.NewReader(data))
	decoder.DisallowUnknownFields()
	if err := decoder.Decode(into); err != nil {
		return Invalidf("%s", strings.TrimPrefix(err.Error(), "json: "))
	}
	return nil
}

// ParseDraft checks a draft and puts it in canonical form, so that equal drafts encode to equal bytes.
func ParseDraft(data []byte) (Draft, error) {
	var draft Draft
	if err := Decode(data, &draft); err != nil {
		return Draft{}, err
	}
	var check draftChecker
	draft.Name = check.name(draft.Name)
	draft.Description = check.text("description", draft.Description, 0, 1000)
	draft.Business = check.confidential(draft.Business)
	if len(check.problems) > 0 {
		return Draft{}, Invalidf("%s", strings.Join(check.problems, "; "))
	}
	return draft, nil
}

// A draftChecker collects a draft's problems. Each method returns its part in canonical form.
type draftChecker struct{ problems []string }

func (c *draftChecker) addf(format string, args ...any) {
	if problem := fmt.Sprintf(format, args...); !slices.Contains(c.problems, problem) {
		c.problems = append(c.problems, problem)
	}
}

func (c *draftChecker) name(name string) string {
	name = strings.TrimSpace(name)
	if name != "" && !validName.MatchString(name) {
		c.addf("name is up to 64 of a-z, 0-9, - and _")
	}
	if slices.Contains(reservedNames, name) {
		c.addf("that name is reserved")
	}
	return name
}

func (c *draftChecker) confidential(b Confidential) Confidential {
	b.Definition = c.text("definition", b.Definition, 0, 4000)
	if max(len(b.Include), len(b.Exclude), len(b.Examples)) > maxEntries {
		c.addf("include, exclude and examples take at most %d entries each", maxEntries)
	}
	if b.Definition == "" && len(b.Include) == 0 {
		c.addf("businessConfidential needs a definition or an include")
	}
	b.Exclude = c.texts("exclude", b.Exclude, 200)
	b.Examples = c.texts("examples", b.Examples, 1000)
	b.Include = c.terms(b.Include, b.Exclude)
	return b
}

func (c *draftChecker) text(field, text string, minChars, maxChars int) string {
	text = strings.TrimSpace(norm.NFC.String(strings.ReplaceAll(text, "\r\n", "\n")))
	if n := utf8.RuneCountInString(text); n < minChars || n > maxChars {
		c.addf("%s takes %d to %d characters", field, minChars, maxChars)
	}
	if strings.ContainsFunc(text, func(r rune) bool { return unicode.IsControl(r) && r != '\n' && r != '\t' }) {
		c.addf("%s holds a control character", field)
	}
	return text
}

func (c *draftChecker) texts(field string, texts []string, maxChars int) []string {
	cleaned := []string{} // encoded as [], not null
	for _, text := range texts {
		cleaned = append(cleaned, c.text(field, text, 1, maxChars))
	}
	slices.Sort(cleaned)
	return slices.Compact(cleaned)
}

func (c *draftChecker) terms(terms []Term, exclude []string) []Term {
	cleaned := []Term{} // encoded as [], not null
	for _, term := range terms {
		term.Text = c.text("include's text", term.Text, 1, 200)
		term.Mode = cmp.Or(term.Mode, modeLiteral)
		if term.Mode != modeLiteral && term.Mode != modeValueClause {
			c.addf("include's mode is literal or value_clause")
		}
		if slices.Contains(exclude, term.Text) {
			c.addf("a text is in both include and exclude")
		}
		cleaned = append(cleaned, term)
	}
	slices.SortFunc(cleaned, func(a, b Term) int {
		return cmp.Or(strings.Compare(a.Text, b.Text), strings.Compare(a.Mode, b.Mode))
	})
	return slices.Compact(cleaned)
}
