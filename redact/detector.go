package redact

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"unicode/utf8"

	"github.com/redactkit/redactkit/internal/jsontape"
)

// A Detector finds values that have no shape, such as names, for ner rules.
// It must be safe for concurrent use. Package ner has one.
//
// It may also have a method Ready(labels []string) error, which [New] and
// [Manager.Reload] call with each ner rule's labels. An error refuses the config.
type Detector interface {
	// Detect returns one list of entities for each sample. An error fails the
	// call, and its text is dropped in case it quotes a sample. One that has a
	// method Safe() string is shown by that.
	Detect(ctx context.Context, samples []Sample) ([][]Entity, error)
	// Revision identifies the model in the audit log.
	Revision() string
}

// A Sample is one text for a [Detector].
type Sample struct {
	// Text is decoded and normalised, and has U+FFFC for each token.
	Text string
	// Key is the JSON key that the text stands under, if any.
	Key string
	// MinChars and MaxChars are the rules' own settings, or 0.
	MinChars, MaxChars int
	Path               string
	IsKey              bool
}

// A ReadyDetector is asked whether it can serve a rule.
type ReadyDetector interface {
	Detector
	Ready(labels []string) error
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
	policy             *policy
	labels             []string
	minChars, maxChars int
}

func (c *compiler) modelRule(d declared, p *policy) {
	all := slices.Sorted(maps.Keys(labelCategories))
	r := &modelRule{p, slices.Clone(d.Labels), d.MinChars, d.MaxChars}
	if len(r.labels) == 0 {
		r.labels = all
	}
	before := len(c.mistakes)
	for _, label := range d.Labels {
		c.oneOf(d.file, d.key.With("labels"), label, all...)
	}
	switch detector := c.options.Detector.(type) {
	case nil:
		c.wrong(d, "type", "a ner rule needs a detector (Options.Detector), and none is set")
	case interface{ Ready(labels []string) error }:
		if err := detector.Ready(d.Labels); err != nil && len(c.mistakes) == before {
			c.wrong(d, "type", "%v", err)
		}
	}
	c.engine.models = append(c.engine.models, r)
}

// modelPolicies lists the rules that this pass applies to each label. They name
// the model as it is now, since a detector may change its own.
func (p *pass) modelPolicies() map[string][]*policy {
	byLabel := map[string][]*policy{}
	revision := cmp.Or(p.engine.detector.Revision(), "unknown")
	for _, r := range p.engine.models {
		for _, label := range r.labels {
			by := *r.policy
			if by.category, by.revision = labelCategories[label], revision; p.admits(&by) {
				byLabel[label] = append(byLabel[label], &by)
			}
		}
	}
	return byLabel
}

// detect sends the model each distinct text that is not masked already, in one batch.
func (p *pass) detect(ctx context.Context) error {
	if !p.usesModel() {
		return nil
	}
	p.top.each(p.sampleKeys)
	policies := p.modelPolicies()
	batch, places := p.readings()
	if len(batch) == 0 || len(policies) == 0 {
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
			if err := p.markEntity(batch[i].Text, e, policies[e.Label], places[i]); err != nil {
				return err
			}
		}
	}
	return nil
}

func (p *pass) markEntity(text string, e Entity, policies []*policy, places []reading) error {
	if e.Start < 0 || e.End > len(text) || e.Start >= e.End || labelCategories[e.Label] == "" {
		return errors.New("the detector returned a range outside its text, or an unknown label")
	}
	for e.Start > 0 && !utf8.RuneStart(text[e.Start]) {
		e.Start--
	}
	for e.End < len(text) && !utf8.RuneStart(text[e.End]) {
		e.End++
	}
	if p.engine.allows(text[e.Start:e.End]) {
		return nil
	}
	for _, by := range policies {
		for _, r := range places {
			if start, end := r.view.Span(e.Start, e.End); r.node == jsontape.None {
				r.markText(start, end, by, false)
			} else {
				r.markIn(r.node, start, end, by, false)
			}
		}
	}
	return nil
}

// detectorError lets errors.Is and errors.As reach the cause without printing it.
type detectorError struct{ cause error }

func (e *detectorError) Error() string {
	const failed = "the detector failed, so the text was not inspected"
	var safe interface{ Safe() string }
	switch {
	case errors.As(e.cause, &safe):
		return failed + ": " + safe.Safe()
	case errors.Is(e.cause, context.DeadlineExceeded):
		return failed + ": the deadline passed"
	}
	return failed
}

func (e *detectorError) Unwrap() error { return e.cause }
