package profiles

import (
	"regexp"
	"regexp/syntax"
	"strings"

	"github.com/redactkit/redactkit/internal/textnorm"
	"github.com/redactkit/redactkit/redact/internal/scan"
)

// Labelled describes values that have no distinctive shape, such as eleven bare digits. They are masked
// only after a label in running text, or under a key that ends in one. No checksum is asked of them,
// since a mistyped number still identifies its owner.
//
// A form with context words would find them too, but its pattern would fire on every number in a log.
type Labelled struct {
	// Labels match in any case. One that is written in capitals matches running text only in capitals,
	// which keeps "SIN" apart from "sin".
	Labels []string `toml:"labels"`
	// Shape is the pattern of a whole value.
	Shape string `toml:"shape"`
}

// labelGap is what may stand between a label and its value, as in "CPF do cliente: ". It does not pass
// a token, so a second redaction finds nothing new.
const labelGap = `[^\n\d;。` + textnorm.Hole + `]{0,28}?(?:\n[ \t]*)?`

// keySuffix is what may follow a label in a key, as in "pesel_number".
const keySuffix = `(?: ?(?:number|num|no|nr|nummer|numero|id|code|card|号码?|號碼?|번호))*`

// form returns the form for running text.
func (l Labelled) form() scan.Form {
	var choices []string
	for _, label := range l.Labels {
		expr := strings.ReplaceAll(regexp.QuoteMeta(label), " ", "[ _-]?")
		if label != strings.ToUpper(label) {
			expr = "(?i:" + expr + ")"
		}
		if isWordByte(label[0]) {
			expr = `(?:\b|_)` + expr
		}
		if isWordByte(label[len(label)-1]) {
			expr += `(?:\b|_)`
		}
		choices = append(choices, expr)
	}
	return scan.Form{
		Pattern: "(?:" + strings.Join(choices, "|") + ")" + labelGap + `\b(?P<value>` + l.Shape + `)\b`,
		Refine:  []string{"number"},
	}
}

// cue returns the cue for keys and column headers.
func (l Labelled) cue() scan.Cue {
	var choices []string
	for _, label := range l.Labels {
		expr := strings.NewReplacer(" ", " ?", "-", " ?", "'", " ?", ".", " ?").Replace(strings.ToLower(label))
		if !isWordByte(label[0]) {
			expr = ".*" + expr
		}
		choices = append(choices, expr)
	}
	return scan.Cue{
		Keys:  "(?:.* )?(?:" + strings.Join(choices, "|") + ")" + keySuffix,
		Shape: "^(?i:" + l.Shape + ")$",
	}
}

// isWordByte reports whether \b can mark an edge beside a byte.
func isWordByte(c byte) bool { return syntax.IsWordChar(rune(c)) }
