package field

import (
	"strings"
	"sync"

	"github.com/redactkit/redactkit/internal/textnorm"
	"github.com/redactkit/redactkit/redact/internal/scan"
)

// Scan returns the hits in a text, in no order; they may overlap. They come from the text rules, and from
// the cues of every field that the text holds. The key, if not nil, is what the whole text stood under.
func Scan(search *scan.Search, text string, key *scan.Key) ([]scan.Hit, error) {
	if !mayHoldField(text) {
		return search.Text(text, key)
	}
	if !strings.Contains(text, "\x1b") {
		return scanPlain(search, text, key)
	}
	plain := textnorm.WithoutColour(text)
	hits, err := scanPlain(search, plain.Text, key)
	for i := range hits {
		hits[i].Start, hits[i].End = plain.Span(hits[i].Start, hits[i].End)
	}
	return hits, err
}

// mayHoldField is false for most short strings of a JSON document, which are thus spared the readers.
func mayHoldField(text string) bool {
	switch {
	case signs.find(text, 0) < len(text):
		return true
	case len(text) < 16:
		return false
	case strings.Contains(text, " "): // a command or a directive needs no sign
		return strings.Contains(text, "_") || strings.Contains(text, "pass")
	}
	return !textnorm.IsPlain(text) // it may be base64
}

// signs has the bytes of which a field needs one, and the first bytes of what may be normalised or decoded to
// one.
var signs = newByteSet(":=(\n\t|<\"'-%&\\\x1b" + "："[:1] + closingLabel[2:])

var sinks = sync.Pool{New: func() any { return newSink() }}

// scanPlain is [Scan] for a text without colour codes.
func scanPlain(search *scan.Search, text string, key *scan.Key) ([]scan.Hit, error) {
	sink := sinks.Get().(*Sink)
	defer sinks.Put(sink)
	defer sink.reset()
	sink.search = search
	hits, err := search.Append(nil, text, key, sink.onView)
	if err != nil {
		return nil, err
	}
	return sink.read(hits, scan.View{Text: text, Signals: sink.signals}, true)
}
