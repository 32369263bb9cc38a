package find

import (
	"cmp"
	"context"
	"errors"
	"unicode/utf8"

	"github.com/redactkit/redactkit/internal/jsontape"
	"github.com/redactkit/redactkit/internal/safeerr"
	"github.com/redactkit/redactkit/internal/textnorm"
	"github.com/redactkit/redactkit/redact/internal/fault"
	"github.com/redactkit/redactkit/redact/internal/rules"
	"github.com/redactkit/redactkit/redact/internal/scan"
)

// Detector and Sample mirror the types of package redact, which documents them.
type Detector interface {
	Detect(ctx context.Context, samples []Sample) ([][]Entity, error)
	Revision() string
}

// A Sample is one text for a [Detector]. Its strings are valid only during the call.
type Sample struct {
	Text, Key          string
	MinChars, MaxChars int
	Path               string
	IsKey              bool
}

// An Entity is a range of a sample's bytes. Its Label is for [rules.CategoryOf].
type Entity struct {
	Start, End int
	Label      string
	// Tier is [scan.Guess] for an entity that is masked where it stands, and nowhere else.
	Tier scan.Tier
}

// A place is where a sample's text stands: in a leaf, or with None in a layer's whole text.
type place struct {
	layer *layer
	node  int32
	view  *textnorm.View
}

func (at place) mark(start, end int, by *rules.Policy, tier scan.Tier) {
	basis := scan.Basis{Tier: tier, Reason: scan.ByDetector}
	start, end = at.view.Span(start, end)
	if at.node == jsontape.None {
		at.layer.markText(start, end, by, basis)
		return
	}
	at.layer.markIn(at.node, start, end, by, basis)
}

// A batch is the distinct samples for one call of a detector, each with its places.
type batch struct {
	samples []Sample
	places  [][]place
	index   map[Sample]int
}

func (b *batch) add(sample Sample, at place) {
	i, ok := b.index[sample]
	if !ok {
		if b.index == nil {
			b.index = map[Sample]int{}
		}
		i = len(b.samples)
		b.index[sample] = i
		b.samples = append(b.samples, sample)
		b.places = append(b.places, nil)
	}
	b.places[i] = append(b.places[i], at)
}

// A detection is one use of a detector.
type detection struct {
	detector Detector
	// policiesFor returns the rules that mask a category. It is asked once for each.
	policiesFor func(category string) []rules.Policy
	// allow has the values that stay, or is nil.
	allow *rules.AllowList
}

// detect sends a batch to a detector, and marks what it finds.
func (p *Pass) detect(ctx context.Context, d detection, b *batch) error {
	if len(b.samples) == 0 {
		return nil
	}
	results, err := p.entities(ctx, d.detector, b.samples)
	if err != nil {
		return &detectorError{err}
	}
	if len(results) != len(b.samples) {
		return safeerr.Newf(fault.ErrDetectorFailed, "the detector answered %d of %d texts", len(results), len(b.samples))
	}
	byCategory := map[string][]*rules.Policy{}
	for i, entities := range results {
		text := b.samples[i].Text
		for _, entity := range entities {
			category := rules.CategoryOf(entity.Label)
			if entity.Start < 0 || entity.End > len(text) || entity.Start >= entity.End || category == "" {
				return safeerr.Newf(fault.ErrDetectorFailed,
					"the detector returned a range outside its text, or an unknown label")
			}
			start, end := widenToRunes(text, entity.Start, entity.End)
			if d.allow != nil && d.allow.Has(text[start:end]) {
				continue
			}
			if _, ok := byCategory[category]; !ok {
				byCategory[category] = p.detectorPolicies(d, category)
			}
			for _, by := range byCategory[category] {
				for _, at := range b.places[i] {
					at.mark(start, end, by, entity.Tier)
				}
			}
		}
	}
	return nil
}

// detectorPolicies lists the rules that this pass applies to a category. They
// name the detector's model as it is now, since a detector may change its own.
func (p *Pass) detectorPolicies(d detection, category string) []*rules.Policy {
	var admitted []*rules.Policy
	for _, by := range d.policiesFor(category) {
		by.Category = category
		by.Revision = cmp.Or(d.detector.Revision(), "unknown")
		if p.Filter.Admits(&by) {
			admitted = append(admitted, &by)
		}
	}
	return admitted
}

func widenToRunes(text string, start, end int) (int, int) {
	for start > 0 && !utf8.RuneStart(text[start]) {
		start--
	}
	for end < len(text) && !utf8.RuneStart(text[end]) {
		end++
	}
	return start, end
}

// A detectorError lets errors.Is and errors.As reach its cause, but does not
// print it, since it may quote a sample.
type detectorError struct{ cause error }

func (e *detectorError) Error() string {
	failed := fault.ErrDetectorFailed.Error()
	var safe interface{ Safe() string }
	switch {
	case errors.As(e.cause, &safe):
		return failed + ": " + safe.Safe()
	case errors.Is(e.cause, context.DeadlineExceeded):
		return failed + ": the deadline passed"
	}
	return failed
}

func (e *detectorError) Safe() string    { return e.Error() }
func (e *detectorError) Unwrap() []error { return []error{fault.ErrDetectorFailed, e.cause} }
