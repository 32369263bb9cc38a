package find

import (
	"github.com/redactkit/redactkit/redact/internal/rules"
	"github.com/redactkit/redactkit/redact/internal/scan"
)

// An Edit replaces a range of a text.
type Edit struct {
	Start, End int32
	Text       string
	// By is the rule that masks the range, or nil for a notice or a removal.
	By    *rules.Policy
	Basis scan.Basis
}

// Apply returns a text with its edits, which are in order, made.
func Apply(text string, edits []Edit) []byte {
	size := len(text)
	for _, e := range edits {
		size += len(e.Text) - int(e.End-e.Start)
	}
	out := make([]byte, 0, max(size, 0))
	done := int32(0)
	for _, e := range edits {
		if e.Start < done { // a notice may lie inside a masked value
			continue
		}
		out = append(out, text[done:e.Start]...)
		out = append(out, e.Text...)
		done = e.End
	}
	return append(out, text[done:]...)
}

// Combine returns the edits of two passes as edits of the first one's input. The
// second pass was over the first one's output, and left what the first put in.
func Combine(first, second []Edit) []Edit {
	if len(first) == 0 {
		return second
	}
	combined := make([]Edit, 0, len(first)+len(second))
	growth := int32(0) // of the text, by the first edits that are combined
	for _, e := range second {
		for len(first) > 0 && first[0].Start+growth < e.End {
			if first[0].Start+growth >= e.Start {
				e.End = first[0].Start + growth
				break
			}
			growth += int32(len(first[0].Text)) - (first[0].End - first[0].Start)
			combined = append(combined, first[0])
			first = first[1:]
		}
		e.Start -= growth
		e.End -= growth
		if e.Start < e.End {
			combined = append(combined, e)
		}
	}
	return append(combined, first...)
}
