package redact

import (
	"cmp"
	"maps"
	"reflect"
	"slices"

	"github.com/redactkit/redactkit/internal/token"
	"github.com/redactkit/redactkit/redact/internal/rules"
)

// action reads a rule's action, which is one of [rules.ActionNames], or a token with a hint.
func (c *compiler) action(d declared) (rules.Action, *rules.Hint) {
	if i := slices.Index(rules.ActionNames[:], cmp.Or(d.Action, "token")); i >= 0 {
		return rules.Action(i), nil
	}
	hints := maps.Clone(rules.Hints)
	maps.Copy(hints, c.options.Actions)
	choices := slices.Concat(rules.ActionNames[:], slices.Sorted(maps.Keys(hints)))
	c.checkOneOf(d.file, d.key.With("action"), d.Action, choices...)
	of, isKnown := hints[d.Action]
	if isKnown && (of == nil || token.Hint(d.Action, "x") == "") {
		c.mistakes.Add(d.file, d.key.With("action"), "Options.Actions must give it a function, and a name of letters, digits and _")
	}
	return rules.ActionToken, &rules.Hint{Name: d.Action, Of: of}
}

// onlyAdjusts reports whether a rule finds nothing itself, and only says what to
// do with the values of the earlier rule that has its id.
func (r Rule) onlyAdjusts() bool {
	adjustment := Rule{}.adjustedBy(r)
	return reflect.DeepEqual(r, adjustment) && !reflect.DeepEqual(r, Rule{})
}

func (r Rule) adjustedBy(other Rule) Rule {
	r.Action = cmp.Or(other.Action, r.Action)
	r.CrossSessionStable = other.CrossSessionStable || r.CrossSessionStable
	return r
}

// detectorRule is the id of the rule that runs [Options.Detector] if no ner rule does.
const detectorRule = "detector"

// addDetectorRule keeps a host's detector from being silently unused.
func (c *compiler) addDetectorRule(declaredRules map[string]declared) {
	// The binaries always have a detector, whose NER model only a rule may load.
	_, waitsForRule := c.options.Detector.(interface{ WaitsForRule() })
	_, isDeclared := declaredRules[detectorRule]
	if c.options.Detector == nil || waitsForRule || isDeclared {
		return
	}
	for _, d := range declaredRules {
		if d.Type == "ner" {
			return
		}
	}
	if detector, ok := c.options.Detector.(ReadyDetector); ok {
		if err := detector.Ready(nil); err != nil {
			c.options.warn("Options.Detector is not used, since no ner rule needs it and it is not ready: " + err.Error())
			return
		}
	}
	declaredRules[detectorRule] = declared{Rule: Rule{Type: "ner", Category: "PII", Priority: new(30)}, id: detectorRule, key: configKey}
}
