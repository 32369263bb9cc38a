package scan

import (
	"errors"
	"regexp"
	"regexp/syntax"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/redactkit/redactkit/internal/textnorm"
)

// A Cue masks a value for the key or column header that it stands under. Its
// key patterns must match the whole key, spelled as lower-case words with one
// space between: "customerName" and "Customer_Name" are both "customer name".
type Cue struct {
	Keys       string `toml:"keys"`
	ExceptKeys string `toml:"except_keys"`
	// PersonKeys count only in a record that also has one of EvidenceKeys,
	// or whose type is one of PersonTypes.
	PersonKeys   string `toml:"person_keys"`
	EvidenceKeys string `toml:"evidence_keys"`
	PersonTypes  string `toml:"person_types"`
	// Shape must be found in the value, if it is set.
	Shape string `toml:"shape"`
}

type cue struct {
	rule  int
	shape func() *regexp.Regexp
}

type keyRole uint8

const (
	cueKey keyRole = iota + 1
	personKey
	evidenceKey
	personType
	exceptKey
)

// Keys run through the same automaton as texts, between these two characters.
const keyStart, keyEnd = "\x01", "\x02"

const longestKey = 120

// AddCue adds a cue to a rule.
func (b *Builder) AddCue(rule int, spec Cue) error {
	if _, err := syntax.Parse(spec.Shape, syntax.Perl); err != nil {
		return errors.New(Describe(err))
	}
	c := &cue{rule, sync.OnceValue(func() *regexp.Regexp { return regexp.MustCompile(spec.Shape) })}
	for i, expr := range []string{spec.Keys, spec.PersonKeys, spec.EvidenceKeys, spec.PersonTypes, spec.ExceptKeys} {
		if expr == "" {
			continue
		}
		p, err := parse(keyStart + "(?:" + expr + ")" + keyEnd)
		if err != nil {
			return errors.New(Describe(err))
		}
		b.add(p, role{cue: c, as: cueKey + keyRole(i)})
	}
	return nil
}

// A Key is what the rules make of a JSON key or a column header.
type Key struct {
	// Evidence is set for a key, such as "birthday", that only a person's record has.
	Evidence bool
	// NamesType is set for a key, such as "type", whose value says what the record is.
	NamesType bool

	words      string
	cues       []*cue
	personCues []*cue
	contexts   []int
	personType bool
}

// Key reads a name, alone and after its parent's: "number" under "passport" is
// a passport number. The parent may be nil.
func (s *Search) Key(parent *Key, name string) (*Key, error) {
	k := &Key{}
	if len(name) > longestKey {
		return k, nil
	}
	k.words = words(name)
	k.NamesType = slices.Contains([]string{"type", "kind", "entity type", "object", "typename"}, k.words)
	readings := []string{k.words}
	if parent != nil && parent.words != "" {
		readings = append(readings, parent.words+" "+k.words)
	}
	var excepted []*cue
	for _, reading := range readings {
		ids, err := s.matcher.Scan(s.ctx, keyStart+reading+keyEnd)
		if err != nil {
			return nil, err
		}
		for _, id := range ids {
			r := s.scanner.roles[id]
			if k.learn(id, r); r.as == exceptKey {
				excepted = append(excepted, r.cue)
			}
		}
	}
	k.cues = slices.DeleteFunc(k.cues, func(c *cue) bool { return slices.Contains(excepted, c) })
	return k, nil
}

func (k *Key) learn(id int, r role) {
	switch {
	case r.context:
		k.contexts = append(k.contexts, id)
	case r.as == cueKey && !slices.Contains(k.cues, r.cue):
		k.cues = append(k.cues, r.cue)
	case r.as == personKey:
		k.personCues = append(k.personCues, r.cue)
	case r.as == evidenceKey:
		k.Evidence = true
	case r.as == personType:
		k.personType = true
	}
}

func (k *Key) hasContext(id int) bool { return k != nil && slices.Contains(k.contexts, id) }

// NeedsPerson reports whether the key is a cue only in a person's record.
func (k *Key) NeedsPerson() bool { return k != nil && len(k.personCues) > 0 && len(k.cues) == 0 }

// IsPersonType reports whether the name is a word such as "person" or "customer".
func (k *Key) IsPersonType() bool { return k.personType }

// Cue returns the rules that mask a whole value for standing under this key.
func (k *Key) Cue(value string, inPerson bool, found func(rule int)) {
	if k == nil {
		return
	}
	cues := k.cues
	if inPerson && len(cues) == 0 {
		cues = k.personCues
	}
	if len(cues) == 0 {
		return
	}
	value = strings.TrimSpace(textnorm.String(value))
	// What is left beside a token did not have the shape when it was whole.
	if isPlaceholder(value) || strings.Contains(value, textnorm.Hole) {
		return
	}
	for _, c := range cues {
		if c.shape().MatchString(value) {
			found(c.rule)
		}
	}
}

// words spells a name as cue patterns expect it.
func words(name string) string {
	runes := []rune(textnorm.String(name))
	out := make([]rune, 0, len(runes)+4)
	gap := false
	for i, r := range runes {
		if !unicode.IsLetter(r) && !unicode.IsDigit(r) {
			gap = true
			continue
		}
		if len(out) > 0 {
			previous := runes[i-1]
			hump := unicode.IsUpper(r) && (unicode.IsLower(previous) ||
				unicode.IsUpper(previous) && i+2 < len(runes) && unicode.IsLower(runes[i+1]))
			bothWide := r > 0x2000 && out[len(out)-1] > 0x2000
			if (gap || hump || unicode.IsDigit(r) != unicode.IsDigit(previous)) && !bothWide {
				out = append(out, ' ')
			}
		}
		out, gap = append(out, unicode.ToLower(r)), false
	}
	return string(out)
}

// Means reports whether any rule takes notice of the key.
func (k *Key) Means() bool { return k != nil && len(k.cues)+len(k.personCues)+len(k.contexts) > 0 }

// Rules returns those that mask values under this key in any record.
func (k *Key) Rules() (rules []int) {
	for _, c := range k.cues {
		rules = append(rules, c.rule)
	}
	return rules
}
