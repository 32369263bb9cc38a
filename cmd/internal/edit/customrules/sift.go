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

// sift deletes a pack's bad rules from the map, and reports on all of them.
func (s Store) sift(ctx context.Context, d *edit.Draft, file *tomlfile.File, rules map[string]any, report *ImportReport) (Profile, error) {
	good, cfg := Profile{rules: map[string]redact.Rule{}}, d.Config()
	taken, _ := Taken(d, report.Name)
	report.Skipped = []Skipped{}
	for _, id := range slices.Sorted(maps.Keys(rules)) {
		rule, err := decodeRule(id, rules[id])
		if err == nil && rule.Type == "ner" {
			err = checkWithoutModel(rule)
		} else if err == nil {
			err = s.check(d, cfg, rule)
		}
		if ctx.Err() != nil {
			return good, ctx.Err()
		}
		if err != nil {
			report.Skipped = append(report.Skipped, Skipped{id, file.Line(tomlfile.Key{"rules", id}), err.Error()})
			delete(rules, id)
		} else if good.rules[id] = rule; taken[id] {
			report.Replaces = append(report.Replaces, id)
		}
	}
	slices.SortStableFunc(report.Skipped, func(a, b Skipped) int { return cmp.Compare(a.Line, b.Line) })
	good = good.counted()
	if report.Imported, report.Categories = len(rules), good.Categories; len(rules) > 0 {
		return good, nil
	}
	lines := []string{"the pack has no usable rule:"}
	for _, skipped := range report.Skipped {
		lines = append(lines, skipped.String())
	}
	return good, errors.New(strings.Join(lines, "\n"))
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
	if rule.Source = cmp.Or(rule.Source, rule.Connector); rule.Connector != "" && rule.Connector != rule.Source {
		mistakes.Add(nil, tomlfile.Key{"connector"}, "disagrees with source")
	}
	_, err := cleanKeywords(rule.Values)
	return rule.Rule, cmp.Or(aboutRule(mistakes.Err()), err)
}

// check compiles one rule with the config's data sources, people and model.
func (s Store) check(d *edit.Draft, live redact.Config, rule redact.Rule) error {
	cfg := only(rule)
	cfg.DataSources, cfg.NER = live.DataSources, live.NER
	return aboutRule(s.Try(d, cfg, func(*redact.Manager) error { return nil }))
}

// checkWithoutModel lets a ner rule be imported before the model is downloaded.
func checkWithoutModel(rule redact.Rule) error {
	m, err := redact.New(only(rule), &redact.Options{Detector: absentModel{}})
	if err != nil {
		return aboutRule(err)
	}
	return m.Close()
}

type absentModel struct{}

func (absentModel) Revision() string { return "" }

func (absentModel) Detect(context.Context, []redact.Sample) ([][]redact.Entity, error) {
	return nil, errors.ErrUnsupported
}
