package learnt

import (
	"encoding/binary"
	"errors"
	"math/bits"
	"math/rand/v2"
	"regexp"
	"slices"
	"strings"
	"unicode"

	"github.com/redactkit/redactkit/redact/internal/rules"
	"github.com/redactkit/redactkit/redact/internal/scan"
)

// A Builder gathers the terms of a database.
type Builder struct {
	layout Layout
	// Policies are the rules that the terms' numbers stand for.
	Policies []rules.Policy
	// entries are the terms', and heads those of their first words.
	entries, heads []uint64
	// givenNames has the keys of the words that were seen as someone's first name.
	givenNames map[uint64]bool
	words      []word
}

// NewBuilder returns an empty Builder.
func NewBuilder() *Builder {
	return &Builder{layout: Layout{Seed: rand.Uint64()}, givenNames: map[uint64]bool{}}
}

// A Column says how the values of one masked column are learnt.
type Column struct {
	policy *rules.Policy
	rule   uint64
	part   namePart
}

type namePart uint8

const (
	notAName namePart = iota
	wholeName
	givenName
	familyName
)

// These match a column's name as [scan.Words] spells it.
var (
	givenNameColumn  = regexp.MustCompile(`\b(?:(?:first|given|fore|middle|nick|f) ?name|name (?:first|given|middle))|^(?:名|メイ)$`)
	familyNameColumn = regexp.MustCompile(`\b(?:(?:last|family|sur|maiden|l) ?name|name (?:last|family))|^(?:姓|セイ|名字|苗字)$`)
)

// Column returns how to learn a column that a policy masks.
func (b *Builder) Column(name string, by *rules.Policy, isName bool) (Column, error) {
	number := slices.Index(b.Policies, *by)
	if number < 0 {
		number = len(b.Policies)
		b.Policies = append(b.Policies, *by)
	}
	if number >= needsCapital {
		return Column{}, errors.New("too many rules mask the columns")
	}
	c := Column{policy: by, rule: uint64(number)}
	switch words := scan.Words(name); {
	case givenNameColumn.MatchString(words):
		c.part = givenName
	case familyNameColumn.MatchString(words):
		c.part = familyName
	case isName:
		c.part = wholeName
	}
	return c, nil
}

// AddRow learns one row's values, and each first name of the row with each of its last names.
func (b *Builder) AddRow(columns []Column, values []string) {
	for i, c := range columns {
		if c.policy.Propagation == rules.PropagateNever || values[i] == "" {
			continue
		}
		value := rules.Term(values[i])
		b.addValue(c, value)
		for j, other := range columns {
			if c.part == familyName && other.part == givenName && values[j] != "" {
				b.addName(c, rules.Term(values[j])+" "+value)
			}
		}
	}
}

// shortestNumber is the fewest digits of a number that is learnt. Among many rows, shorter ones
// would cover most amounts and postal codes.
const shortestNumber = 9

// date matches a day, of which many rows would cover the whole calendar.
var date = regexp.MustCompile(`^\d{4}-\d\d-\d\d(?:$|[ T])`)

func (b *Builder) addValue(c Column, value string) {
	words := b.split(value)
	if len(words) == 0 {
		return
	}
	isCJK := []rune(value[words[0].start:words[0].end])[0] >= firstCJK
	isDistinct := c.policy.Decide(value, scan.Basis{Reason: scan.ByFieldRule}) == rules.PropagateAlways
	switch {
	case c.policy.Propagation == rules.PropagateAlways:
		b.add(words, c.rule)
	case c.part == givenName, c.part == wholeName && len(words) == 1:
		b.givenNames[b.layout.keyOf(words)] = true
	case c.part == wholeName && (isDistinct || !isCJK):
		b.givenNames[b.layout.keyOf(words[:1])] = true
		b.addName(c, value)
	case !isDistinct, date.MatchString(value), c.part == familyName && isCJK:
	case !strings.ContainsFunc(value, unicode.IsLetter):
		if countDigits(value) >= shortestNumber {
			b.add(words, c.rule)
		}
	case c.part == familyName, len(words) == 1 && countDigits(value) == 0 && !isLower(value):
		b.add(words, c.rule|needsCapital)
	default:
		b.add(words, c.rule)
	}
}

func countDigits(text string) int {
	count := 0
	for _, r := range text {
		if unicode.IsDigit(r) {
			count++
		}
	}
	return count
}

// addName learns a name as it is, with its last part first, and without its middle parts.
func (b *Builder) addName(c Column, name string) {
	payload := c.rule | needsCapital
	parts := strings.Fields(strings.ReplaceAll(name, ",", " "))
	if slices.ContainsFunc(parts, func(part string) bool { return !scan.IsOrdinary(part) }) {
		payload = c.rule // "mark down" is not a name, but "mark varrow" is
	}
	for _, spelling := range spellings(parts) {
		b.add(b.split(spelling), payload)
	}
}

func spellings(parts []string) []string {
	all := []string{strings.Join(parts, " ")}
	last := len(parts) - 1
	if last >= 1 {
		all = append(all, parts[last]+" "+strings.Join(parts[:last], " "))
	}
	if last >= 2 {
		all = append(all, parts[0]+" "+parts[last])
	}
	return all
}

// split returns a text's words, which are good until its next call.
func (b *Builder) split(text string) []word {
	b.words = b.layout.appendWords(b.words[:0], text)
	return b.words
}

func (b *Builder) add(words []word, payload uint64) {
	if len(words) == 0 || len(words) > maxWords {
		return
	}
	b.entries = append(b.entries, b.layout.keyOf(words)|payload)
	b.heads = append(b.heads, headKey(words[0])|lengthBit(len(words)))
}

// shardEntries is about how many entries a shard gets at most.
const shardEntries = 4096

// Build returns the shards, and how many different terms they hold.
func (b *Builder) Build() (layout Layout, shards []Shard, terms int) {
	// A last name that is also someone's first name, such as James, does not count alone.
	isGivenName := func(entry uint64) bool { return entry&needsCapital != 0 && b.givenNames[entry&^payloadMask] }
	entries := merge(slices.DeleteFunc(b.entries, isGivenName), func(kept, _ uint64) uint64 { return kept })
	terms = len(entries)
	entries = append(entries, merge(b.heads, func(kept, next uint64) uint64 { return kept | next })...)
	slices.Sort(entries)

	layout = b.layout
	layout.ShardBits = uint8(bits.Len(uint(len(entries) / shardEntries)))
	shards = make([]Shard, layout.Shards())
	for _, entry := range entries {
		number := layout.shardOf(entry)
		shards[number] = binary.BigEndian.AppendUint64(shards[number], entry)
	}
	return layout, shards, terms
}

// merge sorts entries, and makes one of those that have one key.
func merge(entries []uint64, join func(kept, next uint64) uint64) []uint64 {
	slices.Sort(entries)
	merged := entries[:0]
	for _, entry := range entries {
		last := len(merged) - 1
		if last >= 0 && merged[last]&^payloadMask == entry&^payloadMask {
			merged[last] = join(merged[last], entry)
		} else {
			merged = append(merged, entry)
		}
	}
	return merged
}

// KeysToErase returns, by shard, the keys of a value's spellings, and of each part of it if it reads as a name.
func (l Layout) KeysToErase(value string) map[int][]uint64 {
	parts := strings.Fields(strings.ReplaceAll(rules.Term(value), ",", " "))
	texts := spellings(parts)
	if countDigits(value) == 0 {
		texts = append(texts, parts...)
	}
	keys := map[int][]uint64{}
	for _, text := range texts {
		key := l.keyOf(l.appendWords(nil, text))
		keys[l.shardOf(key)] = append(keys[l.shardOf(key)], key)
	}
	return keys
}

// Without returns a copy of the shard that lacks some keys.
func (s Shard) Without(keys []uint64) Shard {
	s = slices.Clone(s)
	for _, key := range keys {
		if i := s.find(key); i >= 0 {
			s = slices.Delete(s, i*entryBytes, (i+1)*entryBytes)
		}
	}
	return s
}
