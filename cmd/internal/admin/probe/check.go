package probe

import (
	"context"
	"encoding/json"
	"errors"
	"slices"

	"github.com/redactkit/redactkit/cmd/internal/edit"
	"github.com/redactkit/redactkit/filesrc"
	"github.com/redactkit/redactkit/redact"
	"github.com/redactkit/redactkit/registry"
)

// A Query is a field rule to check.
type Query struct {
	Rule redact.Rule
	// Encodings gives text files an encoding other than the config's, by their paths.
	Encodings map[string]string
	// Sample, if not nil, is the result of Call. It is used in place of the real sources.
	Sample []byte
	Call   *redact.ToolCall
}

// A Status says what one entry of a rule does.
type Status string

// The statuses, from the least informed to the best. Of an entry's several tables, the best one counts.
const (
	Unchecked  Status = "unchecked"  // only an agent can call the rule's tools, and there is no sample
	NoTable    Status = "no_table"   // no source has the table
	NoColumn   Status = "no_column"  // the table lacks the column
	NoMatch    Status = "no_match"   // the entry masks nothing in what was read
	Unreadable Status = "unreadable" // a source that may have the table could not be read
	Empty      Status = "empty"      // the column is there and covered, but the first rows hold no value
	Masked     Status = "masked"     // real values were masked
)

var ranking = []Status{Unchecked, NoTable, NoColumn, NoMatch, Unreadable, Empty, Masked}

// An Entry is the outcome for one of a rule's fields or paths.
type Entry struct {
	Entry  string `json:"entry"`
	Status Status `json:"status"`
	// Where is the table that the status is of.
	Where string `json:"where"`
	// Hits counts the values that were masked there.
	Hits    int    `json:"hits"`
	Problem string `json:"problem,omitempty"`
}

func (e *Entry) improve(found Entry) {
	if slices.Index(ranking, found.Status) > slices.Index(ranking, e.Status) {
		found.Entry = e.Entry
		*e = found
	}
}

// maxTargets bounds the tables that one check reads.
const maxTargets = 40

var errTooManyTables = errors.New("the rule may apply to more tables than one check reads")

func entriesOf(rule redact.Rule) []string {
	if rule.Type == "json_path" {
		return rule.Paths
	}
	return rule.Fields
}

// only returns the rules of a config that masks just one entry of a rule, so that no other can take its hits.
func only(rule redact.Rule, entry string) map[string]redact.Rule {
	rule.Enabled = nil
	rule.Action = "" // a rule that blocks would report no hits
	rule.Propagate = new(false)
	if rule.Type == "json_path" {
		rule.Paths = []string{entry}
	} else {
		rule.Fields = []string{entry}
	}
	return map[string]redact.Rule{"it": rule}
}

// Check reads the first rows of each real table that a rule may apply to, and says what each of the
// rule's entries masked there.
func (p *Prober) Check(ctx context.Context, d *edit.Draft, q Query) ([]Entry, error) {
	var targets []target
	if q.Sample == nil {
		var err error
		targets, err = p.targets(ctx, d, q)
		if err != nil {
			return nil, err
		}
	}
	if len(targets) > maxTargets {
		targets = append(targets[:maxTargets], target{err: errTooManyTables})
	}
	entries := []Entry{}
	for _, text := range entriesOf(q.Rule) {
		entry := Entry{Entry: text, Status: Unchecked}
		err := p.withRules(d, only(q.Rule, text), func(m *redact.Manager) error {
			if q.Sample != nil {
				return checkSample(ctx, m, q, &entry)
			}
			if len(toolsOf(q.Rule)) > 0 {
				entry.Status = NoTable
			}
			for _, t := range targets {
				if entry.Status != Masked && (t.table == "" || mayCover(q.Rule, text, t.table)) {
					entry.improve(p.checkTarget(ctx, m, q.Rule, t))
				}
			}
			return ctx.Err()
		})
		if err != nil {
			return nil, err
		}
		entries = append(entries, entry)
	}
	return entries, nil
}

func checkSample(ctx context.Context, m *redact.Manager, q Query, entry *Entry) error {
	report, err := m.Session("operator", "probe").DryRun(ctx, q.Call, q.Sample)
	if err != nil {
		return err
	}
	entry.Hits = len(report.Hits)
	entry.Status = NoMatch
	if entry.Hits > 0 {
		entry.Status = Masked
	}
	return nil
}

func (p *Prober) checkTarget(ctx context.Context, m *redact.Manager, rule redact.Rule, t target) Entry {
	found, err := p.read(ctx, m, rule, t)
	if err != nil {
		found = Entry{Status: Unreadable, Problem: err.Error()}
	}
	found.Where = t.where
	return found
}

func (p *Prober) read(ctx context.Context, m *redact.Manager, rule redact.Rule, t target) (Entry, error) {
	if t.err != nil {
		return Entry{}, t.err
	}
	a, err := p.call(ctx, m, t.tool, t.args)
	if err != nil && p.lacksColumn(ctx, a, t) {
		return Entry{Status: NoColumn}, nil
	}
	if err != nil {
		return Entry{}, err
	}
	report, err := a.session.DryRun(ctx, a.call, a.result)
	if err != nil {
		return Entry{}, err
	}
	if len(report.Hits) > 0 {
		return Entry{Status: Masked, Hits: len(report.Hits)}, nil
	}
	switch {
	case a.masksAny(ctx, t, t.columnsIn(a.result)):
		return Entry{Status: Empty}, nil
	case rule.Type == "json_path":
		return Entry{Status: NoMatch}, nil
	}
	return Entry{Status: NoColumn}, nil
}

// lacksColumn reports whether a file that a tool refused can be read without the rule, and then has no
// column that the rule masks. The file tools refuse a file whose header names none of its rules' columns.
func (p *Prober) lacksColumn(ctx context.Context, refused answer, t target) bool {
	fence, err := p.fence(agent)
	if err != nil || t.source != registry.Files || refused.masking == nil {
		return false
	}
	var q filesrc.TableQuery
	if err := json.Unmarshal(refused.call.Args, &q); err != nil {
		return false
	}
	table, err := fence.ReadTable(ctx, q, nil)
	return err == nil && !refused.masksAny(ctx, t, table.Columns)
}

// masksAny asks the engine whether one of the columns of a target is masked.
func (a answer) masksAny(ctx context.Context, t target, columns []string) bool {
	return slices.ContainsFunc(columns, func(name string) bool {
		masked, err := a.masking.Masked(ctx, registry.Column{Source: t.source, Table: t.table, Name: name})
		return masked && err == nil
	})
}
