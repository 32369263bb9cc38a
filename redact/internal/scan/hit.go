package scan

// A Hit is a byte range of the original text, found by the rule with that number.
type Hit struct {
	Rule       int
	Start, End int
	Basis
}

// A Basis is why a value was found, and how far that can be trusted.
type Basis struct {
	Tier   Tier
	Reason Reason
}

// IsKnown reports whether the value was found for being masked elsewhere, not by a rule.
func (b Basis) IsKnown() bool { return b.Reason >= ByKnownValue }

// A Tier says how far a hit can be trusted.
type Tier uint8

const (
	// Sure is the tier of a value that its shape, checksum or key proves.
	Sure Tier = iota
	// Guess is the tier of a value that could as well be an ordinary word or code. It is masked where it
	// stands, and nowhere else.
	Guess
)

func (t Tier) String() string { return [...]string{"sure", "guess"}[t] }

// A Reason says why something was found.
type Reason uint8

// The first five reasons are this package's. The others belong to those who use it.
const (
	ByPattern Reason = iota
	ByChecksum
	ByContext
	ByKeyword
	ByKey
	ByFieldRule
	ByDetector
	ByKnownValue
	BySpelling
)

var reasonNames = [...]string{
	"pattern", "checksum", "context", "keyword", "key", "field_rule", "ner", "known_value", "spelling",
}

func (r Reason) String() string { return reasonNames[r] }
