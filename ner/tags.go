package ner

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
)

const secretLabel = "secret"

var ourLabels = []string{
	"account_number", "private_address", "private_date", "private_email",
	"private_person", "private_phone", "private_url", secretLabel,
}

// usualTypes are those of models trained on CoNLL-2003 and its kin. A place or
// a company is not personal data.
var usualTypes = map[string]string{
	"PER": "private_person", "PERSON": "private_person", "LOC": "", "ORG": "", "MISC": "",
}

// A tag is one of a model's outputs.
type tag struct {
	place  byte   // O outside; B, I and E at the beginning, inside and end; S for a single token
	entity string // the model's name for it
	label  string // ours, or "" if it is left alone
}

// continues reports whether t carries on the entity of the tag before it.
func (t tag) continues(last tag) bool {
	return last.needsEnd() && t.needsStart() && t.entity == last.entity
}

// needsEnd reports whether the entity goes on after this token.
func (t tag) needsEnd() bool { return t.place == 'B' || t.place == 'I' }

// needsStart reports whether the entity began before this token.
func (t tag) needsStart() bool { return t.place == 'I' || t.place == 'E' }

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
			allowed := strings.Join(ourLabels, ", ")
			return tagSet{}, fmt.Errorf(`label_map.json must map %s to "" or one of %s`, entity, allowed)
		}
	}
	s := tagSet{tags: make([]tag, len(names))}
	unmapped := map[string]bool{}
	for id := range s.tags {
		if names[id] == "" || id >= 1<<12 {
			return tagSet{}, errors.New("config.json must number its id2label from 0, with no gap and at most 4,096")
		}
		t := parseTag(names[id])
		label, ok := labelFor(t.entity, labelMap)
		if !ok && t.place != 'O' {
			unmapped[t.entity] = true
		}
		t.label = label
		s.tags[id] = t
	}
	if len(unmapped) > 0 {
		const format = `label_map.json must map each of %s to a label such as "private_person", ` +
			`or to "" to leave it alone`
		return tagSet{}, fmt.Errorf(format, strings.Join(slices.Sorted(maps.Keys(unmapped)), ", "))
	}
	if !s.has('O') || len(s.labels()) == 0 {
		const message = "config.json's id2label needs O, and an entity type that label_map.json maps to a label"
		return tagSet{}, errors.New(message)
	}
	if s.has('E') && s.has('S') {
		s.link(biases)
	}
	return s, nil
}

// labelFor returns our label for a model's entity type, or "" to leave it alone. It reports false for an unknown type.
func labelFor(entity string, labelMap map[string]string) (string, bool) {
	if label, ok := labelMap[entity]; ok {
		return label, true
	}
	if slices.Contains(ourLabels, entity) {
		return entity, true
	}
	label, ok := usualTypes[entity]
	return label, ok
}

func (s *tagSet) has(place byte) bool {
	return slices.ContainsFunc(s.tags, func(t tag) bool { return t.place == place })
}

// parseTag takes BILOU for BIOES, and a bare type for the inside of one.
func parseTag(name string) tag {
	if name == "O" {
		return tag{place: 'O'}
	}
	kind := strings.IndexByte("BIESLU", name[0])
	if kind >= 0 && len(name) > 2 && (name[1] == '-' || name[1] == '_') {
		return tag{place: "BIESES"[kind], entity: name[2:]}
	}
	return tag{place: 'I', entity: name}
}

// link lists the tags that each tag may follow.
func (s *tagSet) link(biases map[string]float64) {
	s.moves = make([][]move, len(s.tags))
	for to, next := range s.tags {
		for from, last := range s.tags {
			if name := transition(last, next); name != "" {
				s.moves[to] = append(s.moves[to], move{uint16(from), biases["transition_bias_"+name]})
			}
		}
	}
}

// transition returns viterbi_calibration.json's name for a move between tags, or "" if BIOES forbids it.
func transition(last, next tag) string {
	switch {
	case next.continues(last) && next.place == 'I':
		return "inside_to_continue"
	case next.continues(last):
		return "inside_to_end"
	case last.needsEnd() || next.needsStart():
		return ""
	case last.place == 'O' && next.place == 'O':
		return "background_stay"
	case last.place == 'O':
		return "background_to_start"
	case next.place == 'O':
		return "end_to_background"
	}
	return "end_to_start"
}

// labels lists those of ours that the model can find.
func (s *tagSet) labels() []string {
	return slices.DeleteFunc(slices.Clone(ourLabels), func(label string) bool {
		return !slices.ContainsFunc(s.tags, func(t tag) bool { return t.label == label })
	})
}
