package redact

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode/utf8"

	"github.com/redactkit/redactkit/redact/internal/jsontape"
)

// A Detector finds values that have no shape, such as names, for ner rules.
// It must be safe for concurrent use.
type Detector interface {
	// Detect returns one list of entities for each sample. An error fails the
	// call, and its text is dropped in case it quotes a sample.
	Detect(ctx context.Context, samples []Sample) ([][]Entity, error)
	// Revision identifies the model in the audit log.
	Revision() string
}

// A Sample is one text for a [Detector].
type Sample struct {
	Text string
	// Key is the JSON key that the text stands under, if any.
	Key string
	// MinChars and MaxChars are the rules' own settings, or 0.
	MinChars, MaxChars int
}

// An Entity is a range of a sample's bytes. Label is one of private_person,
// private_address, private_email, private_phone, private_url, private_date,
// account_number and secret.
type Entity struct {
	Start, End int
	Label      string
}

var labelCategories = map[string]string{
	"private_person": "PERSON", "private_address": "ADDRESS", "private_email": "EMAIL", "private_phone": "PHONE",
	"private_url": "URL", "private_date": "DATE", "account_number": "ACCOUNT_NUMBER", "secret": "SECRET",
}

type modelRule struct {
	byLabel            map[string]*policy
	minChars, maxChars int
}

func (c *compiler) modelRule(d declared, p *policy) {
	all := slices.Sorted(maps.Keys(labelCategories))
	labels := d.Labels
	if len(labels) == 0 {
		labels = all
	}
	if c.options.Detector == nil {
		c.wrong(d, "type", "a ner rule needs a detector (Options.Detector), and none is set")
	} else {
		p.revision = cmp.Or(c.options.Detector.Revision(), "unknown")
	}
	r := &modelRule{map[string]*policy{}, d.MinChars, d.MaxChars}
	for _, label := range labels {
		c.oneOf(d.file, d.key.With("labels"), label, all...)
		forLabel := *p
		forLabel.category = labelCategories[label]
		r.byLabel[label] = &forLabel
	}
	c.engine.models = append(c.engine.models, r)
}

// A sample is a leaf, or with None a layer's whole text.
type sample struct {
	*layer
	node int32
	key  *keyInfo
}

func (p *pass) addSample(s sample) {
	if len(p.engine.models) > 0 {
		p.samples = append(p.samples, s)
	}
}

// detect sends the model each distinct text that no field rule has claimed, in one batch.
func (p *pass) detect(ctx context.Context) error {
	var batch []Sample
	var places [][]sample
	index := map[Sample]int{}
	for _, s := range p.samples {
		text := s.Src
		if s.node != jsontape.None {
			text = s.Raw(s.node)
		}
		claimed := s.node != jsontape.None && s.leaves[s.node] == leafClaimed || s.parent != nil && s.parent.leaves[s.layer.node] == leafClaimed
		if claimed || strings.TrimSpace(text) == "" {
			continue
		}
		request := p.engine.sample(text, s.key)
		i, seen := index[request]
		if !seen {
			i, index[request] = len(batch), len(batch)
			batch, places = append(batch, request), append(places, nil)
		}
		places[i] = append(places[i], s)
	}
	if len(batch) == 0 {
		return nil
	}
	results, err := p.engine.detector.Detect(ctx, batch)
	if err != nil {
		return &detectorError{err}
	}
	if len(results) != len(batch) {
		return fmt.Errorf("the detector answered %d of %d texts", len(results), len(batch))
	}
	for i, entities := range results {
		for _, e := range entities {
			if err := p.markEntity(batch[i].Text, e, places[i]); err != nil {
				return err
			}
		}
	}
	return nil
}

func (e *engine) sample(text string, key *keyInfo) Sample {
	s := Sample{Text: text}
	if key != nil {
		s.Key = key.name
	}
	for _, r := range e.models {
		s.MinChars, s.MaxChars = min(cmp.Or(s.MinChars, r.minChars), cmp.Or(r.minChars, s.MinChars)), max(s.MaxChars, r.maxChars)
	}
	return s
}

func (p *pass) markEntity(text string, e Entity, places []sample) error {
	if e.Start < 0 || e.End > len(text) || e.Start >= e.End || labelCategories[e.Label] == "" {
		return errors.New("the detector returned a range outside its text, or an unknown label")
	}
	for !utf8.RuneStart(text[e.Start]) {
		e.Start--
	}
	for e.End < len(text) && !utf8.RuneStart(text[e.End]) {
		e.End++
	}
	for _, r := range p.engine.models {
		by := r.byLabel[e.Label]
		if by == nil || !p.admits(by) || p.engine.allows(text[e.Start:e.End]) {
			continue
		}
		for _, s := range places {
			if s.node == jsontape.None {
				s.markText(e.Start, e.End, by, false)
			} else {
				s.markIn(s.node, e.Start, e.End, by, false)
			}
		}
	}
	return nil
}

// detectorError lets errors.Is and errors.As reach the cause without printing it.
type detectorError struct{ cause error }

func (e *detectorError) Error() string { return "the detector failed, so the text was not inspected" }
func (e *detectorError) Unwrap() error { return e.cause }
