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

// markClaims marks ranges of the input as if their rules had found them.
func (p *Pass) markClaims() {
	for _, c := range p.Claims {
		basis := scan.Basis{Reason: scan.ByFieldRule}
		switch {
		case !c.By.IsField && !p.masks(c.By, p.Text[c.Start:c.End]):
		case p.IsJSON:
			p.top.markLeaves(0, mark{start: int32(c.Start), end: int32(c.End), policy: c.By, basis: basis})
		default:
			p.top.markText(c.Start, c.End, c.By, basis)
		}
	}
}
