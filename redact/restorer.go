package redact

import (
	"bytes"
	"html"
	"net/url"
	"strings"

	"github.com/redactkit/redactkit/internal/jsontape"
	"github.com/redactkit/redactkit/internal/token"
)

// A restorer replaces tokens in one pass over a text that may come in pieces.
// Whole texts and streams both go through it, so they cannot differ.
type restorer struct {
	cursor jsontape.Cursor
	links  *linkTracker
	input  string // held back: it may be the start of a token
	quote  []byte // held back: it goes if a number's token follows
	last   byte

	restored    []restoredValue
	index       map[uint64]int
	justClosed  int // 1 + the index of a value that the next byte would touch
	fingerprint uint64
}

func newRestorer(isJSON, skipURLs bool) *restorer {
	r := &restorer{index: map[uint64]int{}}
	if isJSON {
		r.cursor.StartDocument()
	}
	if skipURLs {
		r.links = &linkTracker{}
		r.cursor.Text = r.links.feed
	}
	return r
}

// A resolver returns a token's entry; or a text to stand in its place; or
// neither, to leave it.
type resolver func(token.Token) (*entry, string)

// feed returns as much of the output as is certain.
func (r *restorer) feed(piece string, final bool, resolve resolver) []byte {
	s := r.input + piece
	out := append(make([]byte, 0, len(r.quote)+len(s)), r.quote...)
	at := 0
	for at < len(s) {
		var m token.Match
		status := token.Absent
		if token.MayStart(s[at]) {
			m, status = token.Read(s[at:])
		}
		if status == token.Unfinished && !final {
			break
		}
		if status != token.Found {
			r.touch(s[at])
			r.cursor.Feed(s[at])
			out, at = append(out, s[at]), at+1
			continue
		}
		var used int
		if out, used = r.replace(out, s[at:], m, final, resolve); used == 0 {
			break
		}
		at += used
	}
	r.input, r.quote = strings.Clone(s[at:]), nil
	if quote := r.openingQuote(out); quote != "" && !final {
		out, r.quote = out[:len(out)-len(quote)], []byte(quote)
	}
	r.fingerprint += fingerprint(borrow(out))
	return out
}

// touch notes the next byte of output.
func (r *restorer) touch(c byte) {
	if r.justClosed > 0 && isAlnum(c) {
		r.restored[r.justClosed-1].glued = true
	}
	r.justClosed, r.last = 0, c
}

// openingQuote returns the quote that ends the output, if it opens a JSON value.
func (r *restorer) openingQuote(out []byte) string {
	if !r.cursor.AtValueStart() {
		return ""
	}
	if quote := jsontape.Escape(`"`, r.cursor.Depth()-1); bytes.HasSuffix(out, []byte(quote)) {
		return quote
	}
	return ""
}

// replace deals with the token that starts s. It uses no input if it must see more first.
func (r *restorer) replace(out []byte, s string, m token.Match, final bool, resolve resolver) (_ []byte, used int) {
	var e *entry
	var stand string
	if r.links == nil || !r.links.inURL() {
		e, stand = resolve(m.Token)
	}
	used = m.Len
	text, closing := s[:used], ""
	if e != nil {
		stand = e.value
		if quote := r.openingQuote(out); quote != "" && e.kind != kindString {
			if rest := s[used:]; strings.HasPrefix(rest, quote) {
				out, closing = out[:len(out)-len(quote)], quote
			} else if !final && strings.HasPrefix(quote, rest) {
				return out, 0
			}
		}
	}
	if stand != "" {
		text = jsontape.Escape(encode(stand, m.Encoding), max(r.cursor.Depth(), m.Layers))
	}
	glued := isAlnum(r.last)
	r.touch(text[0])
	r.last = text[len(text)-1]
	if e != nil {
		r.note(e, glued, closing == "")
	}
	for _, c := range []byte("x" + closing) { // to the cursor a token is one letter
		r.cursor.Feed(c)
	}
	return append(out, text...), used + len(closing)
}

func (r *restorer) note(e *entry, glued, open bool) {
	i, ok := r.index[e.hash]
	if !ok {
		i, r.index[e.hash] = len(r.restored), len(r.restored)
		r.restored = append(r.restored, restoredValue{hash: e.hash, value: e.value, policy: e.policy})
	}
	r.restored[i].glued = r.restored[i].glued || glued
	if open {
		r.justClosed = i + 1
	}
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
