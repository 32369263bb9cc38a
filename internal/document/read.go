package document

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/redactkit/redactkit/internal/tabular/table"
	"github.com/redactkit/redactkit/registry"
)

// pageBytes is where a page ends, in a file that has no pages of its own or has longer ones.
const pageBytes = 128 << 10

// A Query says how much of a document to read.
type Query struct {
	// Pages is like "3", "2-5" or "4-". Empty is from the first.
	Pages string
	// MaxBytes bounds the text before it is masked. 0 is no bound.
	MaxBytes int
}

// A Result is some pages of a document.
type Result struct {
	// Text is Markdown. Unless IsMasked is set, it must still be redacted as any text is.
	Text     string
	IsMasked bool
	// First and Last are the pages in Text, of Count.
	First, Last, Count int
	// Truncated is set if MaxBytes left out some of the pages that were asked for, and Cut if it ended Last early.
	Truncated, Cut bool
}

// Read returns a file's text. The file may also be of the format [Table], or JSON that column rules cover.
func Read(ctx context.Context, f table.File, q Query, masking registry.FileMasking) (*Result, error) {
	pages, err := newPager(q)
	if err != nil {
		return nil, err
	}
	r := &reader{ctx: ctx, masking: masking, file: f, text: &text{}, expanded: new(int64), pages: pages}
	r.read()
	if r.err != nil {
		return nil, r.err
	}
	pages.count = max(pages.count, 1)
	if pages.first > pages.count {
		return nil, fmt.Errorf("the file has only %d page(s)", pages.count)
	}
	result := &Result{First: pages.first, Count: pages.count}
	if err := r.fit(result); err != nil {
		return nil, err
	}
	result.Text = string(r.buf)
	// If the layout says nothing that the text does not, the caller's redaction does all the work.
	if masking == nil || len(r.claims)+len(r.wrapped)+len(r.names)+len(r.revisions) == 0 {
		return result, nil
	}
	edits, err := (&masker{ctx: ctx, masking: masking, text: r.text}).mask(true)
	if err != nil {
		return nil, err
	}
	result.Text = string(apply(r.buf, edits))
	result.IsMasked = true
	return result, nil
}

// WithheldIn names each part that a document's text says could not be inspected.
func WithheldIn(text string) (parts []string) {
	for line := range strings.Lines(text) {
		if note, ok := strings.CutPrefix(line, withheldPrefix); ok {
			parts = append(parts, strings.TrimSuffix(strings.TrimSpace(note), "]"))
		}
	}
	return parts
}

// A pager counts a document's pages, and says which of them are kept.
type pager struct {
	first, last, maxBytes int
	count                 int
	// size is that of the current page's text, kept or not, and total that of all pages.
	size, total int
	// starts has the offset in the text of each page that was kept.
	starts    []int
	isKeeping bool
	// isFixed is set if the file numbers its own pages, so that a long one cannot be divided.
	isFixed bool
	// onWithheld, if set, is told of what the text says is withheld.
	onWithheld func(what string, why error)
}

func newPager(q Query) (*pager, error) {
	p := &pager{first: 1, last: math.MaxInt, maxBytes: q.MaxBytes}
	if p.maxBytes == 0 {
		p.maxBytes = math.MaxInt
	}
	first, last, isRange := strings.Cut(strings.ReplaceAll(q.Pages, " ", ""), "-")
	if !isRange {
		last = first
	}
	if first != "" {
		p.first, _ = strconv.Atoi(first) // 0 is refused below
	}
	if last != "" {
		p.last, _ = strconv.Atoi(last)
	}
	if p.first < 1 || p.last < p.first {
		return nil, errors.New(`pages is one page or a range, such as "3", "2-5" or "4-"`)
	}
	return p, nil
}

// startPage begins the next page, under a line such as "[Slide 3]" unless the unit is empty. In a file inside another
// the number is that file's own, and only the line is added.
func (r *reader) startPage(unit string, number int) {
	p := r.pages
	if r.isRewriting() {
		return
	}
	if r.depth == 0 || unit == "" {
		p.count++
		p.size = 0
		p.isKeeping = p.count >= p.first && p.count <= p.last && len(r.buf) <= p.maxBytes
		if p.isKeeping {
			p.starts = append(p.starts, len(r.buf))
		}
		number = p.count
	}
	if unit == "" && p.count > 1 {
		unit = "Page"
	}
	if unit != "" && p.isKeeping {
		r.buf = fmt.Appendf(r.buf, "[%s %d]\n\n", unit, number)
	}
}

// breakPage ends the page, unless nothing is on it yet.
func (r *reader) breakPage() {
	if !r.isRewriting() && r.depth == 0 && r.pages.size > 0 {
		r.startPage("", 0)
	}
}

// makeRoom counts a block's size, and reports whether the block is to be kept and whether it starts a page.
func (r *reader) makeRoom(size int) (keep, startsPage bool) {
	p := r.pages
	p.total += size
	if p.total > maxText {
		r.fail(errLong)
	}
	if r.isRewriting() || r.err != nil {
		return r.err == nil, false
	}
	if p.count == 0 || p.size >= pageBytes && !p.isFixed {
		r.startPage("", 0)
		startsPage = true
	}
	p.size += size
	return p.isKeeping, startsPage
}

// fit drops the pages that are past the bound, and the end of a first page that is.
func (r *reader) fit(result *Result) error {
	p := r.pages
	end := len(r.buf)
	kept := max(len(p.starts), 1)
	for ; end > p.maxBytes && kept > 1; kept-- {
		end = p.starts[kept-1]
	}
	result.Last = p.first + kept - 1
	result.Cut = end > p.maxBytes
	result.Truncated = result.Cut || result.Last < min(p.last, p.count)
	if !result.Cut {
		r.truncate(end)
		return nil
	}
	end, err := r.safeEnd(p.maxBytes)
	r.truncate(end)
	return err
}
