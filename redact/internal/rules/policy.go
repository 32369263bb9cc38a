package rules

// A Policy is what a rule does with the values that it finds.
type Policy struct {
	Rule, Category string
	Priority       int
	Scope          Scope
	Action         Action
	Propagation    Propagation
	// Hint, if not nil, says what stands beside the token.
	Hint *Hint
	// Stable gives a value one token in all of an owner's sessions.
	Stable         bool
	InSystemPrompt bool
	// IsField is set for a json_path or db_field rule.
	IsField bool
	// IsBuiltIn is set for a rule of a built-in profile. Only such a rule gives way to source code.
	IsBuiltIn bool
	// Yields is set for a builtin_ner rule that asks for a plain token. What it finds inside another
	// rule's value is left to that rule, whose scope and propagation then stay as they were written.
	Yields bool
	// Revision names the detector's model, if a detector found the value.
	Revision string
}

// Outranks reports whether p gives its category to a value that both rules find.
// A field rule wins whatever the priority of a pattern inside the field.
func (p *Policy) Outranks(other *Policy) bool {
	switch {
	case p.IsField != other.IsField:
		return p.IsField
	case p.Priority != other.Priority:
		return p.Priority > other.Priority
	}
	return p.Rule < other.Rule
}

// An Action is what a value is replaced with.
type Action uint8

// The actions, in rising order of what they withhold from the owner.
const (
	ActionToken Action = iota
	ActionPartial
	ActionLabel
	ActionBlock
)

// ActionNames has the config's word for each Action.
var ActionNames = [...]string{"token", "partial", "label", "block"}
