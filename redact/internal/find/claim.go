package find

import (
	"github.com/redactkit/redactkit/redact/internal/rules"
	"github.com/redactkit/redactkit/redact/internal/scan"
)

// A Claim is a range of a text that the caller knows to be a value, as a
// document's reader does of a cell under a masked header.
type Claim struct {
	Start, End int
	By         *rules.Policy
}

// AddClaims marks ranges of the input as if their rules had found them. It does
// nothing in a pass over an earlier one's output, where the ranges have moved.
func (p *Pass) AddClaims(claims []Claim) {
	if p.isRemainder {
		return
	}
	for _, c := range claims {
		if c.By.IsField || p.masks(c.By, p.Text[c.Start:c.End]) {
			p.top.markText(c.Start, c.End, c.By, scan.Basis{Reason: scan.ByFieldRule})
		}
	}
}
