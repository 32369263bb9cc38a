package customrules

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/redactkit/redactkit/cmd/internal/edit"
	"github.com/redactkit/redactkit/internal/tomlfile"
	"github.com/redactkit/redactkit/redact"
)

// dropBadRules deletes from a pack the rules that do not compile. It fills in the report's
// account of all the rules, and returns the profile of those that are left.
func (s Store) dropBadRules(ctx context.Context, d *edit.Draft, pack parsedPack, report *ImportReport) (Profile, error) {
	cfg := d.Config()
	taken, _ := Taken(d, report.Name)
	good := map[string]redact.Rule{}
	report.Skipped = []Skipped{}
	for _, id := range slices.Sorted(maps.Keys(pack.rules)) {
		rule, err := decodeRule(id, pack.rules[id])
		if err == nil {
			err = s.checkPackRule(d, cfg, rule)
		}
		if ctx.Err() != nil {
			return Profile{}, ctx.Err()
		}
		if err != nil {
			line := pack.file.Line(tomlfile.Key{"rules", id})
			report.Skipped = append(report.Skipped, Skipped{RuleID: id, Line: line, Reason: err.Error()})
			delete(pack.rules, id)
			continue
		}
		good[id] = rule
		if taken[id] {
			report.Replaces = append(report.Replaces, id)
		}
	}
	slices.SortStableFunc(report.Skipped, func(a, b Skipped) int { return cmp.Compare(a.Line, b.Line) })
	profile := Profile{rules: good}.summarised()
	report.Imported = len(good)
	report.Categories = profile.Categories
	if len(good) > 0 {
		return profile, nil
	}
	lines := []string{"the pack has no usable rule:"}
	for _, skipped := range report.Skipped {
		lines = append(lines, skipped.String())
	}
	return Profile{}, errors.New(strings.Join(lines, "\n"))
}

func (s Skipped) String() string {
	return fmt.Sprintf("line %d: %s: %s", s.Line, tomlfile.Key{"rules", s.RuleID}, s.Reason)
}

func decodeRule(id string, value any) (redact.Rule, error) {
	var rule writtenRule
	if table, ok := value.(map[string]any); !ok || len(table) > maxRuleKeys {
		return rule.Rule, errors.New("it is not a table of a rule's keys")
	}
	if !ruleID.MatchString(id) {
		return rule.Rule, errRuleID
	}
	var mistakes tomlfile.Mistakes
	(*tomlfile.File)(nil).Decode(nil, value, &rule, &mistakes)
	rule.Source = cmp.Or(rule.Source, rule.Connector)
	if rule.Connector != "" && rule.Connector != rule.Source {
		mistakes.Add(nil, tomlfile.Key{"connector"}, "disagrees with source")
	}
	if err := mistakes.Err(); err != nil {
		return rule.Rule, ruleError(err)
	}
	_, err := cleanKeywords(rule.Values)
	return rule.Rule, err
}

// checkRule compiles one rule with the home's data sources, people and NER model.
func (s Store) checkRule(d *edit.Draft, live redact.Config, rule redact.Rule) error {
	cfg := singleRuleConfig(rule)
	cfg.DataSources = live.DataSources
	cfg.NER = live.NER
	return ruleError(s.Check(d, cfg))
}

// checkPackRule is checkRule, but passes a valid ner rule before the NER model is downloaded.
func (s Store) checkPackRule(d *edit.Draft, live redact.Config, rule redact.Rule) error {
	if rule.Type != "ner" {
		return s.checkRule(d, live, rule)
	}
	m, err := redact.New(singleRuleConfig(rule), &redact.Options{Detector: absentDetector{}})
	if err != nil {
		return ruleError(err)
	}
	return m.Close()
}

// An absentDetector lets a ner rule compile, and is never run.
type absentDetector struct{}

func (absentDetector) Revision() string { return "" }

func (absentDetector) Detect(context.Context, []redact.Sample) ([][]redact.Entity, error) {
	return nil, errors.ErrUnsupported
}
