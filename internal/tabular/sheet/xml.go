package sheet

import (
	"encoding/xml"
	"io"
	"iter"
	"strings"

	"github.com/redactkit/redactkit/internal/unzip"
)

const maxDepth = 128

// A walker reads one part of an archive. After an error it yields nothing more.
type walker struct {
	decoder *xml.Decoder
	source  io.LimitedReader
	depth   int
	err     error
}

// An element is a start tag, or with no name a run of text.
type element struct {
	xml.StartElement
	text string
}

func (e element) is(name string) bool { return e.Name.Local == name }

// attr ignores prefixes, which writers choose freely.
func (e element) attr(name string) string {
	for _, a := range e.Attr {
		if a.Name.Local == name && a.Name.Space != "xmlns" {
			return a.Value
		}
	}
	return ""
}

// open returns a walker inside a part's root element. A part holds no
// descriptor of its own, so it needs no closing.
func (a archive) open(name string) *walker {
	part := a[unzip.Key(name)]
	if part == nil {
		return &walker{err: unzip.ErrDamaged}
	}
	source, err := part.Open()
	if err != nil {
		return &walker{err: unzip.ErrDamaged}
	}
	w := &walker{source: io.LimitedReader{R: source}}
	w.decoder = xml.NewDecoder(&w.source)
	for w.depth == 0 && w.err == nil {
		w.token()
	}
	return w
}

// fail keeps the first error.
func (w *walker) fail(err error) {
	if w.err == nil {
		w.err = err
	}
}

func (w *walker) token() element {
	w.source.N = 2 * maxRowBytes // the decoder holds a whole token in memory
	token, err := w.decoder.RawToken()
	switch {
	case err != nil && w.source.N == 0:
		w.fail(ErrExpands)
	case err != nil || w.depth > maxDepth:
		w.fail(unzip.ErrDamaged)
	}
	switch t := token.(type) {
	case xml.StartElement:
		w.depth++
		return element{StartElement: t}
	case xml.EndElement:
		w.depth--
		if w.depth == 0 {
			w.finish()
		}
	case xml.CharData:
		return element{text: string(t)}
	}
	return element{}
}

// finish reads to the part's end, where its checksum is checked.
func (w *walker) finish() {
	if _, err := io.Copy(io.Discard, w.source.R); err != nil {
		w.fail(unzip.ErrDamaged)
	}
}

// next returns the next child of the element at a depth, passing over whatever
// is left of the one before.
func (w *walker) next(depth int) (element, bool) {
	for w.err == nil && w.depth >= depth {
		before := w.depth
		if e := w.token(); before == depth && w.err == nil && (e.Name.Local != "" || e.text != "") {
			return e, true
		}
	}
	return element{}, false
}

// children yields the elements and texts directly inside the current element.
func (w *walker) children() iter.Seq[element] {
	depth := w.depth
	return func(yield func(element) bool) {
		for {
			if e, ok := w.next(depth); !ok || !yield(e) {
				return
			}
		}
	}
}

// named yields the current element's children of one name.
func (w *walker) named(name string) iter.Seq[element] {
	return func(yield func(element) bool) {
		for e := range w.children() {
			if e.is(name) && !yield(e) {
				return
			}
		}
	}
}

// write adds to a cell's text.
func (w *walker) write(out *strings.Builder, s string) {
	if out.Len()+len(s) > maxRowBytes {
		w.fail(ErrExpands)
		return
	}
	out.WriteString(s)
}

// text returns the text directly inside the current element.
func (w *walker) text() string {
	var out strings.Builder
	for e := range w.children() {
		w.write(&out, e.text)
	}
	return out.String()
}
