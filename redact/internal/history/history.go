// Package history has the earlier turns of a conversation go to an LLM as they went before.
//
// Every request repeats the turns before it. If masking changed one, because a value in it
// has become known since, the provider's prompt cache would be lost, and it would reject the
// signed reasoning that follows. So each part of a request that was sent has a [Record] of
// its edits, under a hash of the part and of the turns before it. A record holds none of
// the part's own text.
package history

import (
	"bytes"
	"cmp"
	"crypto/sha256"
	"slices"
	"strings"
	"unsafe"

	"github.com/redactkit/redactkit/internal/jsontape"
	"github.com/redactkit/redactkit/internal/shape"
)

// A Key names a part in one conversation with one provider.
type Key [16]byte

// A Part is one turn of a request, or one element of its head, such as a tool's definition.
type Part struct {
	Key Key
	// Sent is how the part went up before, or nil.
	Sent *Record
	// IsSkipped says that Sent's edits are used without reading the part again.
	IsSkipped bool
	// IsOutdated says that Sent's edits give way to what reading the part finds.
	IsOutdated bool
	// Now is how the part goes up this time. [Request.Finish] sets it.
	Now Record

	shape.Range
	isTurn   bool
	volatile []shape.Range
	found    []Finding // with offsets as in a Record
}

// A Request is the body of one request, cut into parts.
type Request struct {
	// Parts has the head, and then the turns in order.
	Parts []*Part
	// Layout is the body's, as it was picked with all of the parts in place.
	Layout *shape.Layout

	text     string
	history  *shape.History
	byOffset []*Part
}

// Split cuts a request's body into parts.
func Split(text string, request *shape.Request) (*Request, error) {
	tape, err := jsontape.Parse(text)
	if err != nil {
		return nil, err
	}
	t := &tape
	h := request.History
	r := &Request{text: text, history: h, Layout: request.Layout.For(t, 0)}
	body := h.Request(t)

	previous := sha256.Sum256([]byte(h.Audience))
	turns := r.partsOf(t, t.Member(body, h.Turns))
	opening := previous
	for i, turn := range turns {
		turn.isTurn = true
		previous = r.hash(previous, turn)
		if i == 0 {
			opening = previous
		}
	}
	// Some clients vary a line of the head in each request, so no other part's key depends on the head.
	for _, key := range h.Head {
		under := sha256.Sum256(append(opening[:], key...))
		for _, part := range r.partsOf(t, t.Member(body, key)) {
			r.hash(under, part)
			r.Parts = append(r.Parts, part)
		}
	}
	r.Parts = append(r.Parts, turns...)
	r.byOffset = slices.SortedFunc(slices.Values(r.Parts), func(a, b *Part) int { return cmp.Compare(a.Start, b.Start) })
	return r, nil
}

// partsOf returns a part for each element of a list, or one for any other value.
func (r *Request) partsOf(t *jsontape.Tape, value int32) []*Part {
	if value == jsontape.None {
		return nil
	}
	nodes := []int32{value}
	if t.Is(value, jsontape.Array) {
		nodes = slices.Collect(t.Children(value))
	}
	parts := make([]*Part, len(nodes))
	for i, node := range nodes {
		parts[i] = &Part{}
		parts[i].Start, parts[i].End = shape.Bounds(t, node)
		if r.history.Volatile != nil {
			parts[i].volatile = r.history.Volatile(t, node)
		}
	}
	return parts
}

// hash sets a part's key, and returns the whole sum.
func (r *Request) hash(under [sha256.Size]byte, p *Part) (sum [sha256.Size]byte) {
	text := unsafe.Slice(unsafe.StringData(r.text), len(r.text)) // only read
	hash := sha256.New()
	hash.Write(under[:])
	from := p.Start
	for _, skipped := range p.volatile {
		hash.Write(text[from:skipped.Start])
		from = skipped.End
	}
	hash.Write(text[from:p.End])
	hash.Sum(sum[:0])
	p.Key = Key(sum[:])
	return sum
}

const placeholder = "null"

// ToRead returns the body with null for each skipped part, and whether there is any.
func (r *Request) ToRead() (text string, lacksParts bool) {
	var out strings.Builder
	done := int32(0)
	for _, p := range r.byOffset {
		if p.IsSkipped {
			out.WriteString(r.text[done:p.Start])
			out.WriteString(placeholder)
			done = p.End
		}
	}
	if done == 0 {
		return r.text, false
	}
	out.WriteString(r.text[done:])
	return out.String(), true
}

// spareBytes leaves the output room for the edits outside the parts, and for a sentence that may be added.
const spareBytes = 1024

// Finish returns the masked body, given what was found in the text from [Request.ToRead].
// The reasoning in a turn is dropped, now and from then on, if a part before it has changed.
func (r *Request) Finish(found []Finding) []byte {
	outside := r.assign(found)
	isSpoiled := r.history.DropAllReasoning
	size := len(r.text) + spareBytes
	for _, p := range r.Parts {
		p.decide()
		for _, e := range p.Now.Edits {
			size += int(e.growth())
		}
		isSpoiled = isSpoiled || p.Sent != nil && p.Sent.Digest != p.Now.Digest
		if p.isTurn && r.history.DropReasoning != nil {
			p.Now.DropsReasoning = isSpoiled || p.Sent != nil && p.Sent.DropsReasoning
		}
	}

	w := &writer{text: r.text, out: make([]byte, 0, max(size, 0))}
	for _, p := range r.byOffset {
		for ; len(outside) > 0 && outside[0].Start < p.Start; outside = outside[1:] {
			w.apply(outside[0])
		}
		w.copyUpTo(p.Start)
		start := len(w.out)
		r.write(w, p)
		if p.isTurn {
			r.history.MaskedTurns = append(r.history.MaskedTurns, shape.Range{Start: int32(start), End: int32(len(w.out))})
		}
	}
	for _, e := range outside {
		w.apply(e)
	}
	w.copyUpTo(int32(len(r.text)))
	return w.out
}

// assign gives each part its findings, and returns the edits that lie in none, with the body's own offsets.
func (r *Request) assign(found []Finding) (outside []Edit) {
	parts := r.byOffset
	shift := int32(0) // how much shorter the parts that are passed have made the text
	for _, f := range found {
		for ; len(parts) > 0 && parts[0].readEnd() <= f.Start+shift; parts = parts[1:] {
			shift += parts[0].End - parts[0].readEnd()
		}
		f.Start += shift
		f.End += shift
		if len(parts) == 0 || f.Start < parts[0].Start {
			outside = append(outside, f.Edit)
			continue
		}
		f.Start = parts[0].stableOffset(f.Start)
		f.End = parts[0].stableOffset(f.End)
		if f.Start < f.End {
			parts[0].found = append(parts[0].found, f)
		}
	}
	return outside
}

// readEnd is where the part would end if it alone were replaced for reading.
func (p *Part) readEnd() int32 {
	if p.IsSkipped {
		return p.Start + int32(len(placeholder))
	}
	return p.End
}

func (r *Request) write(w *writer, p *Part) {
	if p.Start < w.done { // the whole list was replaced
		return
	}
	start := len(w.out)
	for _, e := range p.Now.Edits {
		w.apply(p.inBody(e))
	}
	w.copyUpTo(p.End)
	if p.Now.DropsReasoning {
		turn := w.out[start:]
		without := r.history.DropReasoning(turn)
		p.Now.DropsReasoning = !bytes.Equal(without, turn)
		w.out = append(w.out[:start], without...)
	}
}

// stableOffset turns an offset in the body into one in the part without its volatile ranges.
func (p *Part) stableOffset(offset int32) int32 {
	stable := offset - p.Start
	for _, skipped := range p.volatile {
		stable -= max(min(offset, skipped.End)-skipped.Start, 0)
	}
	return stable
}

// inBody undoes stableOffset for an edit, which takes in no volatile range at either of its ends.
func (p *Part) inBody(e Edit) Edit {
	e.Start += p.Start
	e.End += p.Start
	for _, skipped := range p.volatile {
		if skipped.Start <= e.Start {
			e.Start += skipped.End - skipped.Start
		}
		if skipped.Start < e.End {
			e.End += skipped.End - skipped.Start
		}
	}
	return e
}

// decide keeps the edits that were sent, unless they are outdated or a rule finds something
// that they leave. A value that has only become known since is no reason to change a part.
func (p *Part) decide() {
	if p.IsSkipped {
		p.Now = *p.Sent
		return
	}
	var sent []Edit
	if p.Sent != nil {
		sent = p.Sent.Edits
	}
	isKept := p.Sent != nil && !p.IsOutdated
	var found []Edit
	for _, f := range p.found {
		found = append(found, f.Edit)
		isKept = isKept && (f.IsKnown || covers(sent, f.Edit))
		p.Now.HasOneWay = p.Now.HasOneWay || f.IsOneWay
	}
	p.Now.Edits = sent
	if !isKept {
		// What was masked stays masked, even if its value has been erased and is no longer known.
		p.Now.Edits = union(found, sent)
	}
	p.Now.Digest = digest(p.Now.Edits)
}
