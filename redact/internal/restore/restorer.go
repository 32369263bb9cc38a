// Package restore puts values in the place of tokens. Who may have which value
// is decided by its caller, through a [Resolver].
package restore

import (
	"bytes"
	"html"
	"net/url"
	"strings"
	"unsafe"

	"github.com/redactkit/redactkit/internal/jsontape"
	"github.com/redactkit/redactkit/internal/token"
	"github.com/redactkit/redactkit/redact/internal/rules"
)

// An Answer says what becomes of a token. The zero Answer leaves it as it is.
type Answer struct {
	// Value, if its Policy is not nil, takes the token's place.
	Value rules.Value
	// Note takes the token's place if there is no Value.
	Note string
}

// A Resolver decides on one whole token. It may be asked about a token again.
type Resolver func(token.Token) Answer

// Options say what kind of text a [Restorer] is given.
type Options struct {
	// IsJSON says that the text is one JSON value, which may be a scalar.
	IsJSON bool
	// SkipURLs leaves the tokens that stand in a URL.
	SkipURLs bool
}

// A Restorer replaces tokens in one pass over a text that may come in pieces.
// Whole texts and streams both go through it, so they cannot differ.
type Restorer struct {
	cursor jsontape.Cursor
	links  *linkTracker // nil unless URLs are skipped

	heldInput string // may be the start of a token
	heldQuote []byte // is dropped if a number's token follows
	lastByte  byte   // of the output
	lastPlain byte   // likewise, but 0 after a token

	// mayHaveHint is set after a token that was replaced, whose hint goes with it.
	mayHaveHint bool

	restored []rules.Restored
	byHash   map[uint64]int // indexes restored
	// justEnded is 1 more than the index of a value that the next byte would touch, or 0.
	justEnded   int
	fingerprint uint64
}

// New returns a Restorer at the start of a text.
func New(options Options) *Restorer {
	r := &Restorer{byHash: map[uint64]int{}}
	if options.IsJSON {
		r.cursor.StartDocument()
	}
	if options.SkipURLs {
		r.links = &linkTracker{}
		r.cursor.Text = r.links.feed
	}
	return r
}

// Restored lists the distinct values that have been put in so far.
func (r *Restorer) Restored() []rules.Restored { return r.restored }

// Fingerprint returns the [rules.Fingerprint] of the output so far.
func (r *Restorer) Fingerprint() uint64 { return r.fingerprint }

// Feed takes the next piece of the text, and returns as much of the output as is
// certain. After the final piece nothing is held back.
func (r *Restorer) Feed(piece string, final bool, resolve Resolver) []byte {
	text := r.heldInput + piece
	out := append(make([]byte, 0, len(r.heldQuote)+len(text)), r.heldQuote...)
	read := token.ReadPartial
	if final {
		read = token.Read
	}
	at := 0
	for at < len(text) {
		if r.mayHaveHint {
			length, status := token.ReadHint(text[at:])
			if status == token.Unfinished && !final {
				break
			}
			r.mayHaveHint = false
			at += length
			continue
		}
		var match token.Match
		status := token.Absent
		if token.MayStartAfter(r.lastPlain, text[at]) {
			match, status = read(text[at:])
		}
		if status == token.Unfinished && !final {
			break
		}
		if status != token.Found {
			r.noteByte(text[at])
			r.cursor.Feed(text[at])
			r.lastPlain = text[at]
			out = append(out, text[at])
			at++
			continue
		}
		var used int
		out, used = r.replace(out, text[at:], match, final, resolve)
		if used == 0 {
			break
		}
		at += used
		r.lastPlain = 0
	}
	r.heldInput = strings.Clone(text[at:])
	r.heldQuote = nil
	if quote := r.openingQuote(out); quote != "" && !final {
		out = out[:len(out)-len(quote)]
		r.heldQuote = []byte(quote)
	}
	r.fingerprint += rules.Fingerprint(unsafe.String(unsafe.SliceData(out), len(out)))
	return out
}

// noteByte records the next byte of the output.
func (r *Restorer) noteByte(c byte) {
	if r.justEnded > 0 && rules.IsAlnum(c) {
		r.restored[r.justEnded-1].Glued = true
	}
	r.justEnded = 0
	r.lastByte = c
}

// openingQuote returns the quote that ends the output, if it opens a JSON value.
func (r *Restorer) openingQuote(out []byte) string {
	if !r.cursor.AtValueStart() {
		return ""
	}
	if quote := jsontape.Escape(`"`, r.cursor.Depth()-1); bytes.HasSuffix(out, []byte(quote)) {
		return quote
	}
	return ""
}

// replace appends what stands for the token at the start of text, and says how
// many bytes of text it used. It uses none if it must see more first.
func (r *Restorer) replace(out []byte, text string, match token.Match, final bool, resolve Resolver) ([]byte, int) {
	var answer Answer
	if r.links == nil || !r.links.inURL() {
		answer = resolve(match.Token)
	}
	hasValue := answer.Value.Policy != nil

	// A number that is alone in its string loses the quotes that masking gave it.
	closingQuote := ""
	if quote := r.openingQuote(out); quote != "" && answer.Value.Kind != rules.KindString {
		hintLength, hintStatus := token.ReadHint(text[match.Len:])
		rest := text[match.Len+hintLength:]
		switch {
		case strings.HasPrefix(rest, quote):
			out = out[:len(out)-len(quote)]
			closingQuote = quote
			match.Len += hintLength
		case !final && (hintStatus == token.Unfinished || strings.HasPrefix(quote, rest)):
			return out, 0
		}
	}

	plain := answer.Note
	if hasValue {
		plain = answer.Value.Text
	}
	replacement := text[:match.Len]
	if plain != "" {
		replacement = jsontape.Escape(encode(plain, match.Encoding), max(r.cursor.Depth(), match.Layers))
	}
	r.mayHaveHint = plain != "" && closingQuote == ""
	glued := rules.IsAlnum(r.lastByte)
	r.noteByte(replacement[0])
	r.lastByte = replacement[len(replacement)-1]
	if hasValue {
		i := r.noteValue(answer.Value, glued)
		if closingQuote == "" {
			r.justEnded = i + 1
		}
	}
	for _, c := range []byte("x" + closingQuote) { // to the cursor a token is one letter
		r.cursor.Feed(c)
	}
	return append(out, replacement...), match.Len + len(closingQuote)
}

// noteValue lists a value as restored, and returns its index.
func (r *Restorer) noteValue(value rules.Value, glued bool) int {
	i, ok := r.byHash[value.Hash]
	if !ok {
		i = len(r.restored)
		r.byHash[value.Hash] = i
		r.restored = append(r.restored, rules.Restored{Value: value})
	}
	if glued {
		r.restored[i].Glued = true
	}
	return i
}

// encode does to a value what was done to its token, so that it stays text in
// the page or URL that it is part of.
func encode(value string, how token.Encoding) string {
	switch how {
	case token.HTML:
		return html.EscapeString(value)
	case token.Percent:
		return strings.ReplaceAll(url.QueryEscape(value), "+", "%20")
	}
	return value
}
