package redact

import (
	"slices"

	"github.com/redactkit/redactkit/internal/shape"
)

// CallOptions change how one handle of a session masks and restores. See
// [Session.With].
type CallOptions struct {
	// Shape says which parts of a JSON message are a protocol's own words.
	Shape Shape
	// Label, if set, makes masking one-way: each value becomes what Label
	// returns for its category, and nothing is stored.
	Label func(category string) string
	// Defaults puts the default profiles in force, whatever the config says.
	Defaults bool
	// Detectors run in addition to the rules. Each is given every string, number
	// and key, and what it finds outranks a pattern's finding in the same place.
	Detectors []Detector
	// ForTool says that the text to restore is the arguments of a call that an
	// LLM asks for. The text then gets only the values that [Config.ToolEgress]
	// allows that tool. Only the call's Server, Tool and ID are read.
	ForTool *ToolCall
	// Table says that the input is rows of this table, so that its db_field rules
	// apply, whatever their data source. [Session.AfterCall] needs no Table, since
	// it has the tool and its arguments.
	Table string
}

// A Shape describes a protocol's message. Packages mcpwire and llmhttp make
// them; with the zero Shape, all of a message is data.
type Shape = shape.Shape

// With returns a handle of the same session that has the given options. A field
// that is zero keeps what s had, and Detectors are added to those of s.
func (s *Session) With(o CallOptions) *Session {
	other := *s
	if o.Shape != (Shape{}) {
		other.options.Shape = o.Shape
	}
	if o.Label != nil {
		other.options.Label = o.Label
	}
	if o.ForTool != nil {
		other.options.ForTool = o.ForTool
	}
	if o.Table != "" {
		other.options.Table = o.Table
	}
	other.options.Defaults = s.options.Defaults || o.Defaults
	other.options.Detectors = slices.Concat(s.options.Detectors, o.Detectors)
	return &other
}
