package policy

import (
	"context"
	"fmt"

	"github.com/redactkit/redactkit/redact"
)

// Category is what a policy's findings are masked as.
const Category = "CONFIDENTIAL"

// A span is a range of a text's bytes.
type span struct{ start, end int }

// Detector returns what finds the version's confidential passages: by its
// terms and, if llm is not nil, by its definition.
func (v Version) Detector(llm *LLM) redact.Detector {
	if v.Business.Definition == "" {
		llm = nil
	}
	return &detector{version: v, terms: newTermMatcher(v.Business), llm: llm}
}

type detector struct {
	version Version
	terms   termMatcher
	llm     *LLM
}

func (d *detector) Revision() string { return fmt.Sprintf("%s/%d", d.version.Name, d.version.Version) }

func (d *detector) Detect(ctx context.Context, samples []redact.Sample) ([][]redact.Entity, error) {
	byDefinition := make([][]span, len(samples))
	if d.llm != nil {
		var err error
		byDefinition, err = d.llm.find(ctx, d.version.Business, samples)
		if err != nil {
			return nil, err
		}
	}
	entities := make([][]redact.Entity, len(samples))
	for i, sample := range samples {
		for _, s := range d.terms.find(sample, byDefinition[i]) {
			entities[i] = append(entities[i], redact.Entity{Start: s.start, End: s.end, Label: Category})
		}
	}
	return entities, nil
}
