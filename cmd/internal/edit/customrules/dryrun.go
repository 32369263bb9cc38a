package customrules

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	"github.com/redactkit/redactkit/cmd/internal/edit"
	"github.com/redactkit/redactkit/redact"
)

const (
	// MaxSample is the most bytes that a dry run takes.
	MaxSample = 1 << 20
	maxDrafts = 100
)

// A Report is a [redact.Report] that holds no part of any value.
type Report struct {
	Hits       []Hit `json:"hits"`
	TokenCount int   `json:"token_count"`
	RestoredOK bool  `json:"restored_ok"`
}

// A Hit is one replacement.
type Hit struct {
	Pointer  string `json:"pointer"`
	RuleID   string `json:"rule_id"`
	Category string `json:"category"`
	Token    string `json:"token"`
}

// DryRun redacts a sample under a draft's rules and some more, each of which
// takes the place of any rule with its id. It writes nothing. The call may be nil.
func (s Store) DryRun(ctx context.Context, d *edit.Draft, drafts []Input, call *redact.ToolCall, sample []byte) (out Report, _ error) {
	if len(sample) > MaxSample || len(drafts) > maxDrafts {
		return out, fmt.Errorf("a dry run takes at most %d MiB and %d draft rules", MaxSample>>20, maxDrafts)
	}
	cfg, seen := d.Config(), map[string]bool{}
	if cfg.Rules == nil {
		cfg.Rules = map[string]redact.Rule{}
	}
	for i, in := range drafts {
		err := in.clean()
		if in.ID == "" || seen[in.ID] {
			err = cmp.Or(err, errors.New("it needs an id of its own"))
		}
		if err != nil {
			return out, fmt.Errorf("draft rule %d: %w", i+1, err)
		}
		if in.Category == "" {
			_, taken := Taken(d, "")
			in.Category = newCategory(in.Label, func(category string) bool { return taken[category] })
		}
		seen[in.ID], cfg.Rules[in.ID] = true, in.rule()
	}
	err := s.Try(d, cfg, func(m *redact.Manager) error {
		report, err := m.Session("operator", "dry-run").DryRun(ctx, call, sample)
		if err != nil {
			return err
		}
		out = Report{make([]Hit, len(report.Hits)), report.TokenCount, report.RestoredOK}
		for i, h := range report.Hits {
			out.Hits[i] = Hit{h.Pointer, h.RuleID, h.Category, h.Token}
		}
		return nil
	})
	return out, err
}
