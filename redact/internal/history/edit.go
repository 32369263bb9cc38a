package history

import (
	"cmp"
	"slices"
	"sort"
)

// An Edit replaces a range of a text. In a list, edits are in order and do not overlap.
type Edit struct {
	Start, End int32
	Text       string
}

// A Finding is an edit that reading a request has led to.
type Finding struct {
	Edit
	// IsKnown says that no rule found the value here: the session knows it from elsewhere.
	IsKnown bool
	// IsOneWay says that the value is not stored.
	IsOneWay bool
}

// firstEndingAfter returns the index of the first edit that ends after an offset.
func firstEndingAfter(edits []Edit, offset int32) int {
	return sort.Search(len(edits), func(i int) bool { return edits[i].End > offset })
}

// covers reports whether one of some edits replaces all that e does.
func covers(edits []Edit, e Edit) bool {
	i := firstEndingAfter(edits, e.Start)
	return i < len(edits) && edits[i].Start <= e.Start && e.End <= edits[i].End
}

// union returns edits that replace all that either list does. Where two overlap, the text is that of the
// one that begins first, or is longer, or else of the preferred.
func union(preferred, others []Edit) []Edit {
	if len(others) == 0 {
		return preferred
	}
	all := slices.Concat(preferred, others)
	slices.SortStableFunc(all, func(a, b Edit) int {
		return cmp.Or(cmp.Compare(a.Start, b.Start), cmp.Compare(b.End, a.End))
	})
	merged := all[:1]
	for _, e := range all[1:] {
		if last := &merged[len(merged)-1]; e.Start < last.End {
			last.End = max(last.End, e.End)
		} else {
			merged = append(merged, e)
		}
	}
	return merged
}

// Compose returns the findings of two passes as findings in the first one's input, given
// that the second pass read the first one's output.
func Compose(first []Finding, output string, second []Finding) []Finding {
	var composed []Finding
	growth := int32(0) // of the text, by the first findings that are taken
	for len(second) > 0 {
		for len(first) > 0 && first[0].endInOutput(growth) <= second[0].Start {
			growth += first[0].growth()
			composed = append(composed, first[0])
			first = first[1:]
		}
		// Findings that overlap become one, which spans from..to in the output.
		from := second[0].Start
		if len(first) > 0 {
			from = min(from, first[0].Start+growth)
		}
		merged := Finding{Edit: Edit{Start: from - growth}, IsKnown: true}
		w := &writer{text: output, done: from}
		for to := second[0].End; ; {
			var next Finding
			if len(first) > 0 && first[0].Start+growth < to {
				next = first[0]
				to = max(to, next.endInOutput(growth))
				growth += next.growth()
				first = first[1:]
			} else if len(second) > 0 && second[0].Start < to {
				next = second[0]
				to = max(to, next.End)
				w.apply(next.Edit)
				second = second[1:]
			} else {
				w.copyUpTo(to)
				merged.End = to - growth
				break
			}
			merged.IsKnown = merged.IsKnown && next.IsKnown
			merged.IsOneWay = merged.IsOneWay || next.IsOneWay
		}
		merged.Text = string(w.out)
		composed = append(composed, merged)
	}
	return append(composed, first...)
}

func (e Edit) growth() int32 { return int32(len(e.Text)) - (e.End - e.Start) }

func (e Edit) endInOutput(growthBefore int32) int32 {
	return e.Start + growthBefore + int32(len(e.Text))
}

// A writer copies a text, with edits that come in order.
type writer struct {
	text string
	done int32
	out  []byte
}

func (w *writer) copyUpTo(offset int32) {
	if offset > w.done {
		w.out = append(w.out, w.text[w.done:offset]...)
		w.done = offset
	}
}

func (w *writer) apply(e Edit) {
	w.copyUpTo(e.Start)
	w.out = append(w.out, e.Text...)
	w.done = max(w.done, e.End)
}
