package mcpwire

import (
	"bytes"
	"net/url"
	"regexp"
	"slices"
	"strings"

	lru "github.com/hashicorp/golang-lru/v2"

	"github.com/redactkit/redactkit/internal/jsontape"
	"github.com/redactkit/redactkit/internal/rawjson"
	"github.com/redactkit/redactkit/internal/token"
)

// How many offers a connection remembers.
const (
	maxOffers    = 65536
	maxTemplates = 1024
)

// offers remembers the masked strings that a server sent for the client to pick from: URIs,
// a form's choices, and completions. The server may have one back, since that tells it
// nothing. Any other string with a token could carry the value anywhere, and needs tool_egress.
type offers struct {
	uris      *lru.Cache[string, struct{}]
	choices   *lru.Cache[string, struct{}]
	templates *lru.Cache[string, *regexp.Regexp]
}

func newOffers() offers {
	var o offers // a cache fails only for a size below one
	o.uris, _ = lru.New[string, struct{}](maxOffers)
	o.choices, _ = lru.New[string, struct{}](maxOffers)
	o.templates, _ = lru.New[string, *regexp.Regexp](maxTemplates)
	return o
}

var offerKeys = [][]byte{[]byte(`"uri`), []byte(`"requestedSchema"`), []byte(`"completion"`)}

// note remembers what a redacted payload offers, and returns it as the client gets it.
func (o offers) note(raw, redacted []byte) []byte {
	hasKey := func(key []byte) bool { return bytes.Contains(redacted, key) }
	if !slices.ContainsFunc(offerKeys, hasKey) || !token.MayHoldBytes(redacted) {
		return redacted
	}
	tape, err := jsontape.Parse(string(redacted))
	if err != nil {
		return redacted
	}
	r := offerReader{offers: o, tape: &tape, echoed: map[token.Token]bool{}}
	for _, m := range token.All(string(raw)) {
		r.echoed[m.Token] = true
	}
	for node := range tape.Len() {
		if tape.Is(node, jsontape.Object) {
			r.readObject(node)
		}
	}
	// A token fits no format, and the client would refuse the form's own default.
	for _, member := range slices.Backward(r.formats) {
		redacted = slices.Concat(redacted[:member[0]], redacted[member[1]:])
	}
	return redacted
}

type offerReader struct {
	offers
	tape *jsontape.Tape
	// echoed has the tokens that the server wrote itself. An LLM may have put it up to that.
	echoed map[token.Token]bool
	// formats are the byte ranges of the "format" members to remove, each with one comma.
	formats [][2]int32
}

func (r *offerReader) readObject(object int32) {
	t := r.tape
	if uri, ok := r.masked(t.Member(object, "uri")); ok {
		r.uris.Add(uri, struct{}{})
	}
	if template, ok := r.masked(t.Member(object, "uriTemplate")); ok {
		r.uris.Add(template, struct{}{})
		r.templates.Add(template, expansionsOf(template))
	}
	if values := t.Pointer(object, "/completion/values"); t.Is(values, jsontape.Array) {
		r.readChoices(values)
	}
	if fields := t.Pointer(object, "/requestedSchema/properties"); t.Is(fields, jsontape.Object) {
		for _, field := range t.Members(fields) {
			r.readChoices(field)
			r.dropFormat(field)
		}
	}
}

func (r *offerReader) readChoices(parent int32) {
	for node := parent; node < r.tape.Node(parent).Next; node++ {
		if choice, ok := r.masked(node); ok {
			r.choices.Add(choice, struct{}{})
		}
	}
}

func (r *offerReader) dropFormat(field int32) {
	t := r.tape
	format := t.Member(field, "format")
	preset := t.Member(field, "default")
	if _, isMasked := r.masked(preset); !isMasked || !t.Is(format, jsontape.String) {
		return
	}
	start := t.Node(format-1).Start - 1
	end := t.Node(format).End + 1
	if format < preset {
		end = t.Node(format+1).Start - 1
	} else {
		start = int32(strings.LastIndexByte(t.Src[:start], ','))
	}
	if len(r.formats) == 0 || r.formats[len(r.formats)-1][1] <= start {
		r.formats = append(r.formats, [2]int32{start, end})
	}
}

// masked returns a string in which redaction put a token.
func (r *offerReader) masked(node int32) (text string, ok bool) {
	if !r.tape.Is(node, jsontape.String) {
		return "", false
	}
	text = r.tape.Text(node)
	for _, m := range token.All(text) {
		if r.echoed[m.Token] {
			return "", false
		}
		ok = true
	}
	return strings.Clone(plainTokens(text)), ok
}

var templateVariable = regexp.MustCompile(`\{[^{}]*\}`)

// expansionsOf matches what a URI template can become. Each group is one variable.
func expansionsOf(template string) *regexp.Regexp {
	literals := templateVariable.Split(strings.ToValidUTF8(template, ""), -1)
	for i, literal := range literals {
		literals[i] = regexp.QuoteMeta(literal)
	}
	return regexp.MustCompile(`^` + strings.Join(literals, `(.*?)`) + `$`)
}

// offeredURI returns the spelling in which a URI was offered.
func (o offers) offeredURI(uri string) (_ string, ok bool) {
	// Clients percent-encode what a URI may not hold: the brackets, and perhaps more.
	decoded, _ := url.PathUnescape(uri)
	for _, spelling := range []string{plainTokens(uri), plainTokens(decoded)} {
		if _, ok := o.uris.Get(spelling); ok {
			return spelling, true
		}
	}
	uri = plainTokens(uri)
	for _, expansions := range o.templates.Values() {
		if groups := expansions.FindStringSubmatch(uri); groups != nil && !slices.ContainsFunc(groups[1:], o.isOwnToken) {
			return uri, true
		}
	}
	return "", false
}

// isOwnToken reports whether a text holds a token that the client chose, and the server did not offer.
func (o offers) isOwnToken(text string) bool { return hasToken(text) && !o.isChoice(text) }

func (o offers) isChoice(text string) bool { return o.choices.Contains(plainTokens(text)) }

func hasToken(text string) bool {
	for range token.All(text) {
		return true
	}
	return false
}

// plainTokens gives each token one spelling, whatever a client has encoded.
func plainTokens(s string) string {
	var out strings.Builder
	done := 0
	for start, m := range token.All(s) {
		out.WriteString(s[done:start] + m.String())
		done = start + m.Len
	}
	return out.String() + s[done:]
}

// editStrings returns a JSON value in which change has replaced each string that holds a
// token. Keys stay as they are.
func editStrings(value []byte, change func(text string) ([]byte, error)) ([]byte, error) {
	if !token.MayHoldBytes(value) {
		return value, nil
	}
	var err error
	switch value[0] {
	case '"':
		if text := rawjson.Text(value); hasToken(text) {
			return change(text)
		}
	case '[':
		elements, _ := rawjson.Elements(value)
		for i := 0; i < len(elements) && err == nil; i++ {
			elements[i], err = editStrings(elements[i], change)
		}
		return rawjson.Array(elements), err
	case '{':
		object, invalid := rawjson.Parse(value)
		if invalid != nil {
			return value, nil // its tokens stay
		}
		for i := 0; i < len(object) && err == nil; i++ {
			object[i].Value, err = editStrings(object[i].Value, change)
		}
		return object.Bytes(), err
	}
	return value, nil
}
