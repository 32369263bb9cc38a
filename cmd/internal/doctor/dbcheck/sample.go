package dbcheck

import (
	"cmp"
	"context"
	"maps"
	"slices"
	"strings"

	"github.com/redactkit/redactkit/redact"
)

// longestScanned bounds the bytes of one sampled value that are scanned.
const longestScanned = 4096

// A Tally counts what the rules find in the sampled values of one column. It holds none of them.
type Tally struct {
	Sampled int
	// Whole counts, by category, the values of which that category covers at least two thirds.
	Whole map[string]int
	// Within counts the values that have the category among other text.
	Within map[string]int
}

// ScanSample tallies a column's values.
func ScanSample(ctx context.Context, manager *redact.Manager, sample []string) (Tally, error) {
	t := Tally{Sampled: len(sample), Whole: map[string]int{}, Within: map[string]int{}}
	for _, value := range sample {
		value = strings.ToValidUTF8(value[:min(len(value), longestScanned)], "")
		spans, err := manager.Scan(ctx, value)
		if err != nil {
			return Tally{}, err
		}
		covered := map[string]int{}
		for _, span := range spans {
			covered[span.Category] += span.End - span.Start
		}
		for category, bytes := range covered {
			if 3*bytes >= 2*len(value) {
				t.Whole[category]++
			} else {
				t.Within[category]++
			}
		}
	}
	return t, nil
}

// Category returns what at least half of the values are, or "".
func (t Tally) Category() string { return majority(t.Whole, t.Sampled) }

// majority returns the commonest key if it has at least half of a total, or else "".
func majority(counts map[string]int, total int) string {
	if keys := commonest(counts); len(keys) > 0 && 2*counts[keys[0]] >= total {
		return keys[0]
	}
	return ""
}

// commonest returns the keys of some counts, the highest first.
func commonest(counts map[string]int) []string {
	return slices.SortedFunc(maps.Keys(counts), func(a, b string) int {
		return cmp.Or(counts[b]-counts[a], strings.Compare(a, b))
	})
}
