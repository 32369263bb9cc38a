package ledger

import "github.com/redactkit/redactkit/redact/internal/rules"

// Spreading returns the live values that are masked wherever they turn up, in no order. It reads the whole
// session.
func (t *Txn) Spreading() ([]rules.Value, error) {
	var values []rules.Value
	for _, l := range t.locked {
		t.fetchAll(l)
		for e := range l.byText.All() {
			if e.isLive(t.now.Unix()) && e.policy.Propagation != rules.PropagateNever && !t.rules.Allow.Has(e.text) {
				values = append(values, e.value())
			}
		}
	}
	return values, t.err
}
