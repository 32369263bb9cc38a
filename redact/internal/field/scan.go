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
	mayBeBase64 := len(text) >= 16 && !strings.Contains(text, " ")
	if signs.find(text, 0) == len(text) && (!mayBeBase64 || textnorm.IsPlain(text)) {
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

// signs has the bytes of which a field needs one, and the first bytes of what may be normalised or decoded to
// one. Most short strings of a JSON document have none, and are spared the readers.
var signs = newByteSet(":=\n\t|<\"'-%&\\\x1b" + "："[:1] + closingLabel[2:])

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
