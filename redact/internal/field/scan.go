// Package field finds the values that stand under a key, a header or a label, whatever the notation.
package field

import "github.com/redactkit/redactkit/redact/internal/scan"

// Scan returns the hits in a text, in no order; they may overlap. They come from the text rules, and from
// the cues of every field that the text holds. The key, if not nil, is what the whole text stood under.
// The slice is valid until the search is next used.
func Scan(search *scan.Search, text string, key *scan.Key) ([]scan.Hit, error) {
	return search.Text(text, key)
}
