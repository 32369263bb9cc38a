// Package policy stores and applies tenants' policies: versioned definitions of
// what is confidential to a tenant's business. A policy adds to the built-in
// classes of personal data, and cannot switch any of them off.
package policy

// The built-in policies.
const (
	Standard   = "pii-standard"
	StandardEN = "pii-standard-en"
	Reversible = "pii-reversible"
)

// MaxNames is how many policies a tenant may have, and MaxVersions how many versions of each.
const (
	MaxNames    = 20
	MaxVersions = 1000
)

// A version's life is DRAFT, ACTIVE, ARCHIVED, and ACTIVE again after a rollback.
const (
	StatusDraft    = "DRAFT"
	StatusActive   = "ACTIVE"
	StatusArchived = "ARCHIVED"

	// A deleted draft keeps its row, so that its number never stands for another body.
	statusDeleted = "DELETED"
)

// A Version is one version of a policy. Versions are numbered from 1.
type Version struct {
	Name    string `json:"name"`
	Version int    `json:"version"`
	Status  string `json:"status"`
	Body
	// EnabledCategories has a letter for each class that is masked, which is always all nine.
	EnabledCategories []string `json:"enabledCategories"`
	CreatedAt         string   `json:"createdAt"`

	bodyJSON string // as it is stored
}

// A Body is what a version says. It never changes once it is stored.
type Body struct {
	Description string       `json:"description"`
	Business    Confidential `json:"businessConfidential"`
}

// Confidential defines what a tenant holds confidential.
type Confidential struct {
	// Definition and Examples are for the local LLM.
	Definition string `json:"definition"`
	Include    []Term `json:"include"`
	// Exclude lists phrases that are never confidential.
	Exclude  []string `json:"exclude"`
	Examples []string `json:"examples"`
}

// A Term is masked itself (literal), or with the clause that gives its value (value_clause).
type Term struct {
	Text string `json:"text"`
	Mode string `json:"mode"`
}

const (
	modeLiteral     = "literal"
	modeValueClause = "value_clause"
)

// NeedsLLM reports whether the policy would find nothing without a local LLM.
func (c Confidential) NeedsLLM() bool { return c.Definition != "" && len(c.Include) == 0 }

// WithStatus returns the first of some versions that has a status. If none has, its result is numbered 0.
func WithStatus(versions []Version, status string) Version {
	for _, v := range versions {
		if v.Status == status {
			return v
		}
	}
	return Version{}
}
