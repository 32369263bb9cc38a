package dict

import (
	"slices"

	"github.com/redactkit/redactkit/redact/internal/slots"
)

// InOrder returns the values under a term, in the order in which they were added.
func (d *Dict[V]) InOrder(term string) []V {
	var values []V
	for _, index := range slices.Compact(slices.Sorted(d.byTerm.Near(slots.Hash(term)))) {
		if it := d.at(index); it.term == term {
			values = append(values, it.value)
		}
	}
	return values
}
