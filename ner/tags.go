package ner

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
)

const secretLabel = "secret"

var ourLabels = []string{"account_number", "private_address", "private_date", "private_email", "private_person", "private_phone", "private_url", secretLabel}

// usualTypes are those of models trained on CoNLL-2003 and its kin. A place or
// a company is not personal data.
var usualTypes = map[string]string{"PER": "private_person", "PERSON": "private_person", "LOC": "", "ORG": "", "MISC": ""}

// A tag is one of a model's outputs.
type tag struct {
	place  byte   // O outside; B, I and E at the beginning, inside and end; S for a single token
	entity string // the model's name for it
	label  string // ours, or "" if it is left alone
}

// continues reports whether t carries on the entity of the tag before it.
func (t tag) continues(last tag) bool {
	return last.open() && !t.fresh() && t.entity == last.entity
}

func (t tag) open() bool  { return t.place == 'B' || t.place == 'I' }
func (t tag) fresh() bool { return t.place != 'I' && t.place != 'E' }

// A tagSet is a model's outputs, and for BIOES the moves that lead to each.
type tagSet struct {
	tags  []tag
	moves [][]move
}

type move struct {
	from uint16
	bias float64
}

func newTagSet(names map[int]string, labelMap map[string]string, biases map[string]float64) (tagSet, error) {
	for _, entity := range slices.Sorted(maps.Keys(labelMap)) {
		if label := labelMap[entity]; label != "" && !slices.Contains(ourLabels, label) {
			return tagSet{}, fmt.Errorf(`label_map.json must map %s to "" or one of %s`, entity, strings.Join(ourLabels, ", "))
		}
	}
	s := tagSet{tags: make([]tag, len(names))}
	unmapped := map[string]bool{}
	for id := range s.tags {
		if names[id] == "" || id >= 1<<12 {
			return tagSet{}, errors.New("config.json must number its id2label from 0, with no gap and at most 4,096")
		}
		t := parseTag(names[id])
		var mapped bool
		if t.label, mapped = labelMap[t.entity]; !mapped {
			t.label, mapped = usualTypes[t.entity]
		}
		if !mapped && slices.Contains(ourLabels, t.entity) {
			t.label = t.entity
		} else if !mapped && t.place != 'O' {
			unmapped[t.entity] = true
		}
		s.tags[id] = t
	}
	switch has := func(place byte) bool {
		return slices.ContainsFunc(s.tags, func(t tag) bool { return t.place == place })
	}; {
	case len(unmapped) > 0:
		return tagSet{}, fmt.Errorf(`label_map.json must map each of %s to a label such as "private_person", or to "" to leave it alone`,
			strings.Join(slices.Sorted(maps.Keys(unmapped)), ", "))
	case !has('O') || len(s.labels()) == 0:
		return tagSet{}, errors.New("config.json's id2label needs O, and an entity type that label_map.json maps to a label")
	case has('E') && has('S'):
		s.link(biases)
	}
	return s, nil
}

// parseTag takes BILOU for BIOES, and a bare type for the inside of one.
func parseTag(name string) tag {
	if name == "O" {
		return tag{place: 'O'}
	}
	if kind := strings.IndexByte("BIESLU", name[0]); kind >= 0 && len(name) > 2 && (name[1] == '-' || name[1] == '_') {
		return tag{place: "BIESES"[kind], entity: name[2:]}
	}
	return tag{place: 'I', entity: name}
}

func (s *tagSet) link(biases map[string]float64) {
	s.moves = make([][]move, len(s.tags))
	for to, next := range s.tags {
		for from, last := range s.tags {
			var name string
			switch {
			case next.continues(last):
				name = map[byte]string{'I': "inside_to_continue", 'E': "inside_to_end"}[next.place]
			case last.open() || !next.fresh():
				continue
			case last.place == 'O':
				name = map[bool]string{true: "background_stay", false: "background_to_start"}[next.place == 'O']
			default:
				name = map[bool]string{true: "end_to_background", false: "end_to_start"}[next.place == 'O']
			}
			s.moves[to] = append(s.moves[to], move{uint16(from), biases["transition_bias_"+name]})
		}
	}
}

// labels lists those of ours that the model can find.
func (s *tagSet) labels() []string {
	return slices.DeleteFunc(slices.Clone(ourLabels), func(label string) bool {
		return !slices.ContainsFunc(s.tags, func(t tag) bool { return t.label == label })
	})
}
