package scan

import (
	"errors"
	"fmt"
	"regexp"
	"regexp/syntax"
	"strings"
	"sync"

	"github.com/redactkit/redactkit/internal/textnorm"
)

// A Cue masks a value for the key, column header or label that it stands under. Its key patterns must
// match the whole key, spelled as lower-case words with one space between: "customerName" and
// "Customer_Name" are both "customer name".
type Cue struct {
	Keys       string `toml:"keys"`
	ExceptKeys string `toml:"except_keys"`
	// Labels are weaker keys, such as "from". They count only before a value without quotes, as a [Guess].
	Labels string `toml:"labels"`
	// PersonKeys count only in a record that also has one of EvidenceKeys, or whose type is one of PersonTypes.
	PersonKeys   string `toml:"person_keys"`
	EvidenceKeys string `toml:"evidence_keys"`
	PersonTypes  string `toml:"person_types"`
	// Shape must be found in the value, if it is set.
	Shape string `toml:"shape"`
	// Starts and Trim say where a value ends when no quote or delimiter does. Starts is a pattern for the
	// start of the text, and Trim names a function. With neither, the value is all that the reader gave.
	Starts string `toml:"starts"`
	Trim   string `toml:"trim"`
	// Holds names the kind of value, such as "name" or "secret", if words or code could be mistaken for one.
	Holds string `toml:"holds"`
	// SkipCells leaves the members of JSON and the cells of tables to another rule with the same keys.
	SkipCells bool `toml:"skip_cells"`
}

// A cue is a compiled [Cue], less its key patterns, which are in the automaton.
type cue struct {
	rule   int
	shape  func() *regexp.Regexp // may be nil
	starts func() *regexp.Regexp // may be nil
	trim   trimmer               // may be nil
	judge  judge                 // may be nil
	// skipsCells is [Cue.SkipCells].
	skipsCells bool
	// isForText leaves JSON and the columns of files to a field rule.
	isForText bool
}

// AddCue adds a cue to a rule.
func (b *Builder) AddCue(rule int, spec Cue) error {
	c := &cue{rule: rule, trim: trimmers[spec.Trim], judge: judges[spec.Holds], skipsCells: spec.SkipCells}
	if spec.Holds != "" && c.judge == nil {
		return errors.New("unknown kind of value")
	}
	if spec.Trim != "" && c.trim == nil {
		return errors.New("unknown function to trim with")
	}
	var err error
	if spec.Shape != "" {
		c.shape, err = compileOnUse(spec.Shape)
		if err != nil {
			return err
		}
	}
	if spec.Starts != "" {
		c.starts, err = compileOnUse("^(?:" + spec.Starts + ")")
		if err != nil {
			return err
		}
	}
	keyPatterns := [...]string{
		cueKey: spec.Keys, labelKey: spec.Labels, exceptKey: spec.ExceptKeys,
		personKey: spec.PersonKeys, evidenceKey: spec.EvidenceKeys, personType: spec.PersonTypes,
	}
	for as, expr := range keyPatterns {
		if expr == "" {
			continue
		}
		p, err := parse(keyStart + "(?:" + expr + ")" + keyEnd)
		if err != nil {
			return errors.New(Describe(err))
		}
		b.addForKeys(p, keyRole{as: keyUse(as), cue: c})
	}
	return nil
}

// AddKeys makes a rule mask every value under some keys. They match in any case, with or without gaps between
// their words. If isForText is set, the caller sees to JSON and the columns of files itself.
func (b *Builder) AddKeys(rule int, names []string, isForText bool) error {
	var choices []string
	for _, name := range names {
		words := Words(name)
		if words == "" || len(name) > longestLabel {
			return fmt.Errorf("a key needs a letter or a digit, and may have %d bytes", longestLabel)
		}
		letters := strings.Split(strings.ReplaceAll(words, " ", ""), "")
		choices = append(choices, strings.Join(letters, " ?"))
	}
	if len(choices) == 0 {
		return errors.New("needs at least one key")
	}
	// The words before a key may be those of a sentence, or a prefix such as DB_.
	p, err := parse(keyStart + "(?:.* )?(?:" + strings.Join(choices, "|") + ")" + keyEnd)
	if err != nil {
		return errors.New("there are too many keys for one rule")
	}
	b.addForKeys(p, keyRole{as: cueKey, cue: &cue{rule: rule, trim: trimAny, isForText: isForText}})
	return nil
}

// longestLabel is the most of a key that the readers of text take.
const longestLabel = 64

// compileOnUse checks a pattern now and compiles it when first needed, since most runs meet few cues.
func compileOnUse(expr string) (func() *regexp.Regexp, error) {
	if _, err := syntax.Parse(expr, syntax.Perl); err != nil {
		return nil, errors.New(Describe(err))
	}
	return sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(expr) }), nil
}

// cuesIn returns the cues that the key has in a person's record, or in any other.
func (k *Key) cuesIn(inPerson bool) []*cue {
	if inPerson && len(k.cues) == 0 {
		return k.personCues
	}
	return k.cues
}

// Match reports what the cues mask in a value under this key, as ranges of its Text. The key may be nil.
func (k *Key) Match(value Value, found func(Hit)) {
	if k == nil {
		return
	}
	value.key = k
	matched := false
	for _, c := range k.cuesIn(value.InPerson) {
		if hit, ok := c.find(value); ok {
			matched = true
			found(hit)
		}
	}
	if matched || value.Syntax != Setting && value.Syntax != Inline {
		return
	}
	for _, c := range k.labelCues {
		if hit, ok := c.find(value); ok {
			hit.Tier = Guess
			found(hit)
		}
	}
}

// find returns the part of a value that the cue masks.
func (c *cue) find(value Value) (Hit, bool) {
	hit := Hit{Rule: c.rule, End: len(value.Text), Basis: Basis{Reason: ByKey}}
	switch value.Syntax {
	case Cell, Quoted:
		if c.skipsCells && value.Syntax == Cell {
			return hit, false
		}
		value.Text = strings.TrimSpace(textnorm.String(value.Text))
	default:
		if c.starts != nil {
			value.Text = c.starts().FindString(value.Text)
			hit.End = len(value.Text)
		}
		if c.trim != nil && value.Text != "" {
			hit.Start, hit.End, hit.Tier = c.trim(value)
		}
		value.Text = value.Text[hit.Start:max(hit.Start, hit.End)]
	}
	// What is left beside a token did not have the shape when it was whole.
	if isPlaceholder(value.Text) || strings.Contains(value.Text, textnorm.Hole) {
		return hit, false
	}
	if c.judge != nil {
		tier, isValue := c.judge(value)
		if !isValue {
			return hit, false
		}
		hit.Tier = max(hit.Tier, tier)
	}
	return hit, c.shape == nil || c.shape().MatchString(value.Text)
}
