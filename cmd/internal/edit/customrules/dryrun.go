package customrules

import (
	"context"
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
	Tier     string `json:"tier"`
	Reason   string `json:"reason"`
}

// DryRun redacts a sample under a draft's rules and the unsaved ones, each of which takes
// the place of any rule with its id. It writes nothing. The call may be nil.
func (s Store) DryRun(
	ctx context.Context, d *edit.Draft, unsaved []Input, call *redact.ToolCall, sample []byte,
) (Report, error) {
	if len(sample) > MaxSample || len(unsaved) > maxDrafts {
		return Report{}, fmt.Errorf("a dry run takes at most %d MiB and %d draft rules", MaxSample>>20, maxDrafts)
	}
	cfg, err := configWith(d, unsaved)
	if err != nil {
		return Report{}, err
	}
	var out Report
	err = s.Try(d, cfg, func(m *redact.Manager) error {
		report, err := m.Session("operator", "dry-run").DryRun(ctx, call, sample)
		if err != nil {
			return err
		}
		out = Report{Hits: make([]Hit, len(report.Hits)), TokenCount: report.TokenCount, RestoredOK: report.RestoredOK}
		for i, h := range report.Hits {
			out.Hits[i] = Hit{
				Pointer: h.Pointer, RuleID: h.RuleID, Category: h.Category, Token: h.Token, Tier: h.Tier, Reason: h.Reason,
			}
		}
		return nil
	})
	return out, err
}

// configWith returns a draft's config with the unsaved rules added.
func configWith(d *edit.Draft, unsaved []Input) (redact.Config, error) {
	cfg := d.Config()
	if cfg.Rules == nil {
		cfg.Rules = map[string]redact.Rule{}
	}
	seen := map[string]bool{}
	for i, in := range unsaved {
		if err := in.clean(); err != nil {
			return cfg, fmt.Errorf("draft rule %d: %w", i+1, err)
		}
		if in.ID == "" || seen[in.ID] {
			return cfg, fmt.Errorf("draft rule %d: it needs an id of its own", i+1)
		}
		seen[in.ID] = true
		if in.Category == "" {
			_, taken := Taken(d, "")
			in.Category = newCategory(in.Label, func(category string) bool { return taken[category] })
		}
		cfg.Rules[in.ID] = in.rule()
	}
	return cfg, nil
}
