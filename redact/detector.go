package redact

import (
	"context"
	"strings"

	"github.com/redactkit/redactkit/redact/internal/find"
)

// A Detector finds values that no pattern describes, such as names. Give one to
// [Options] for the ner rules, or to [CallOptions] for some calls only. It must
// be safe for concurrent use. Package ner has one.
type Detector interface {
	// Detect returns one list of entities for each sample. An error fails the
	// call. Its text is dropped in case it quotes a sample, unless it is a [SafeError].
	Detect(ctx context.Context, samples []Sample) ([][]Entity, error)
	// Revision identifies the detector's model in the audit log.
	Revision() string
}

// A ReadyDetector is a Detector that can tell beforehand whether it will work.
type ReadyDetector interface {
	Detector
	// Ready is called by [New] and [Manager.Reload] with each ner rule's labels.
	// An error refuses the config.
	Ready(labels []string) error
}

// A Sample is one text for a [Detector], which may keep its strings.
type Sample struct {
	// Text is decoded and normalised, and has U+FFFC for each token.
	Text string
	// Key is the JSON key that the text stands under, if any.
	Key string
	// MinChars and MaxChars are the ner rules' own settings, or 0.
	MinChars, MaxChars int
	// Path has all the keys that the text stands under, outermost first, with a
	// newline between them. IsKey says that the text is itself a key. Both are set
	// only for the detectors in [CallOptions].
	Path  string
	IsKey bool
}

// An Entity is a range of a sample's bytes.
type Entity struct {
	Start, End int
	// Label is a category, such as "PROJECT", or one of private_person,
	// private_address, private_email, private_phone, private_url, private_date,
	// account_number and secret.
	Label string
}

// hostDetector gives package find a host's Detector.
type hostDetector struct{ Detector }

func adaptDetector(d Detector) find.Detector {
	if d == nil {
		return nil
	}
	return hostDetector{d}
}

func (d hostDetector) Detect(ctx context.Context, samples []find.Sample) ([][]find.Entity, error) {
	copies := make([]Sample, len(samples))
	for i, sample := range samples {
		// These may lie in the caller's buffer, which it is free to reuse.
		sample.Text = strings.Clone(sample.Text)
		sample.Key = strings.Clone(sample.Key)
		sample.Path = strings.Clone(sample.Path)
		copies[i] = Sample(sample)
	}
	results, err := d.Detector.Detect(ctx, copies)
	if err != nil {
		return nil, err
	}
	found := make([][]find.Entity, len(results))
	for i, entities := range results {
		for _, e := range entities {
			found[i] = append(found[i], find.Entity{Start: e.Start, End: e.End, Label: e.Label})
		}
	}
	return found, nil
}
