package ner

import (
	"crypto/sha256"
	"fmt"
	"io"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/redactkit/redactkit/redact"
)

const (
	// longestCell is the most characters that a value under a key may have, and still share a page.
	longestCell = 128
	// longestKey is the most bytes of a key that the model is shown.
	longestKey = 64
	// pageBytes is when a shared page is full.
	pageBytes = 1024
)

var plainNumber = regexp.MustCompile(`^\s*[-+]?\d+(\.\d+)?\s*$`)

func worthReading(text string) bool {
	return strings.ContainsFunc(text, isLetterOrDigit) && !plainNumber.MatchString(text)
}

// A text is a distinct sample, and what was found in it.
type text struct {
	redact.Sample
	hash     [sha256.Size]byte
	at       int // in its page
	entities []redact.Entity
}

func newText(s redact.Sample) *text {
	t := &text{Sample: s}
	hash := sha256.New()
	_, _ = fmt.Fprintf(hash, "%d %d %q", s.MinChars, s.MaxChars, s.Key)
	_, _ = io.WriteString(hash, s.Text)
	hash.Sum(t.hash[:0])
	return t
}

func (t *text) isShort() bool {
	chars := utf8.RuneCountInString(t.Text)
	return chars < t.MinChars || t.Key != "" && chars <= longestCell
}

// A page is what the model reads at once: one long text, or cells of one column.
type page struct {
	content strings.Builder
	texts   []*text
}

func paginate(texts []*text) (pages []*page) {
	type column struct {
		key      string
		maxChars int
	}
	open := map[column]*page{}
	for _, t := range texts {
		short := t.isShort()
		key := column{t.Key, t.MaxChars}
		p := open[key]
		if !short || p == nil || p.content.Len() >= pageBytes {
			p = &page{}
			pages = append(pages, p)
			if short {
				open[key] = p
			}
		}
		p.add(t, short)
	}
	return pages
}

// add lists cells as "key: one; two". A line break would not do, since
// WordPiece drops it and the names run together.
func (p *page) add(t *text, short bool) {
	if len(p.texts) > 0 {
		p.content.WriteString("; ")
	} else if short && t.Key != "" {
		p.content.WriteString(strings.ToValidUTF8(t.Key[:min(len(t.Key), longestKey)], "") + ": ")
	}
	t.at = p.content.Len()
	p.texts = append(p.texts, t)
	p.content.WriteString(t.Text)
}

// distribute gives each text the parts of the page's spans that lie in it.
func (p *page) distribute(spans []redact.Entity) {
	for _, t := range p.texts {
		var own []redact.Entity
		for _, e := range spans {
			e.Start = max(e.Start-t.at, 0)
			e.End = min(e.End-t.at, len(t.Text))
			if e.Start < e.End {
				own = append(own, e)
			}
		}
		t.entities = tidy(t.Text, own)
	}
}
