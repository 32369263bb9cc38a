// Package rowquery checks a [registry.Selection] against a table and its
// masked columns, for the database and file tools alike.
package rowquery

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/redactkit/redactkit/internal/names"
	"github.com/redactkit/redactkit/registry"
)

// The limits of one selection.
const (
	MaxTerms  = 100  // filters, groups or aggregates
	MaxValues = 1000 // in one "in" list
)

// A Table is what a selection is made from. Columns are known by their index.
type Table struct {
	Columns []string
	// Origins returns the columns whose rules apply to a column: itself, and
	// any that it repeats or is derived from.
	Origins func(column int) []registry.Column
	// Masking is nil where nothing is masked.
	Masking registry.Masking
}

// A Plan is a selection that is safe to run.
type Plan struct {
	Outputs    []Output
	Conditions []Condition
	Groups     []int
	// Aggregated is set if a row of the result stands for a group, or for the whole table.
	Aggregated bool
}

// An Output is one key of the result's rows.
type Output struct {
	Key    string
	Fn     string // empty for the column itself
	Column int    // -1 for a count of rows
}

// Find returns the column with a name: exactly, or else loosely if only one has it.
func (t Table) Find(name string) (int, error) {
	if i := slices.Index(t.Columns, name); i >= 0 {
		return i, nil
	}
	same := func(column string) bool { return names.Fold(column) == names.Fold(name) }
	if i := slices.IndexFunc(t.Columns, same); i >= 0 && !slices.ContainsFunc(t.Columns[i+1:], same) {
		return i, nil
	}
	const mostListed = 200
	listed := t.Columns[:min(len(t.Columns), mostListed)]
	return 0, fmt.Errorf("there is no column %q; the columns are %s", name, strings.Join(listed, ", "))
}

// Masked reports whether a column's values reach the agent as tokens.
func (t Table) Masked(ctx context.Context, column int) (bool, error) {
	if t.Masking == nil {
		return false, nil
	}
	for _, origin := range t.Origins(column) {
		if masked, err := t.Masking.Masked(ctx, origin); masked || err != nil {
			return masked, err
		}
	}
	return false, nil
}

// Open refuses a use of a masked column that could spell its values out.
func (t Table) Open(ctx context.Context, column int, use string) error {
	masked, err := t.Masked(ctx, column)
	if masked {
		return fmt.Errorf("%s is masked, so %s on it is refused. It can be selected, grouped by, counted, "+
			"and filtered with = or in, by a literal or a token", t.Columns[column], use)
	}
	return err
}

// Plan checks a selection, resolves its tokens, and tells Masking where each key comes from.
func (t Table) Plan(ctx context.Context, s registry.Selection) (*Plan, error) {
	if max(len(s.Filter), len(s.GroupBy), len(s.Aggregates)) > MaxTerms || len(s.Columns) > max(MaxTerms, len(t.Columns)) {
		return nil, fmt.Errorf("columns, filter, group_by and aggregates take at most %d entries each", MaxTerms)
	}
	p := &Plan{Aggregated: len(s.GroupBy)+len(s.Aggregates) > 0}
	for _, f := range s.Filter {
		c, err := t.condition(ctx, f)
		if err != nil {
			return nil, err
		}
		p.Conditions = append(p.Conditions, c)
	}
	if err := t.plain(p, s); err != nil {
		return nil, err
	}
	for _, a := range s.Aggregates {
		out, err := t.aggregate(ctx, a)
		if err != nil {
			return nil, err
		}
		p.Outputs = append(p.Outputs, out)
	}
	keys := make([]string, len(p.Outputs))
	for i, out := range p.Outputs {
		keys[i] = out.Key
	}
	for i, key := range Distinct(keys) {
		p.Outputs[i].Key = key
	}
	return p, t.declare(ctx, p.Outputs)
}

func (t Table) findAll(list []string) (columns []int, _ error) {
	for _, name := range list {
		i, err := t.Find(name)
		if err != nil {
			return nil, err
		}
		columns = append(columns, i)
	}
	return columns, nil
}

func (t Table) plain(p *Plan, s registry.Selection) (err error) {
	if p.Groups, err = t.findAll(s.GroupBy); err != nil {
		return err
	}
	columns, err := t.findAll(s.Columns)
	switch {
	case err != nil:
		return err
	case p.Aggregated && slices.ContainsFunc(columns, func(i int) bool { return !slices.Contains(p.Groups, i) }):
		return errors.New("with group_by or aggregates, columns may list only what group_by lists")
	case p.Aggregated:
		columns = p.Groups
	case len(columns) == 0:
		for i := range t.Columns {
			columns = append(columns, i)
		}
	}
	for _, i := range columns {
		p.Outputs = append(p.Outputs, Output{Key: t.Columns[i], Column: i})
	}
	return nil
}

func (t Table) aggregate(ctx context.Context, a registry.Aggregate) (Output, error) {
	fn := strings.ToLower(strings.TrimSpace(a.Fn))
	switch {
	case !slices.Contains([]string{"count", "sum", "avg", "min", "max"}, fn):
		return Output{}, errors.New("an aggregate's fn is one of count, sum, avg, min and max")
	case fn == "count" && (a.Column == "" || a.Column == "*"):
		return Output{"count", fn, -1}, nil
	case a.Column == "":
		return Output{}, fmt.Errorf("%s needs a column", fn)
	}
	i, err := t.Find(a.Column)
	if err == nil && fn != "count" {
		err = t.Open(ctx, i, fn)
	}
	if err != nil {
		return Output{}, err
	}
	return Output{fn + "_" + t.Columns[i], fn, i}, nil
}

func (t Table) declare(ctx context.Context, outputs []Output) error {
	if t.Masking == nil {
		return nil
	}
	for _, out := range outputs {
		isColumnOfThatName := func(o Output) bool { return o.Fn == "" && names.Fold(o.Key) == names.Fold(out.Key) }
		origins := []registry.Column{{}}
		if out.Fn == "" {
			origins = t.Origins(out.Column)
		} else if slices.ContainsFunc(outputs, isColumnOfThatName) {
			continue // rules cannot tell it from the column
		}
		for _, origin := range origins {
			if err := t.Masking.Origin(ctx, out.Key, origin); err != nil {
				return err
			}
		}
	}
	return nil
}

// Distinct gives a repeated name _2, _3 and so on, passing over names that are in use.
func Distinct(list []string) []string {
	taken := make(map[string]bool, len(list))
	next := map[string]int{} // the number to try for each name that has been seen
	for _, name := range list {
		taken[name] = true
	}
	out := slices.Clone(list)
	for i, name := range list {
		if next[name] == 0 {
			next[name] = 2
			continue
		}
		for ; taken[out[i]]; next[name]++ {
			out[i] = name + "_" + strconv.Itoa(next[name])
		}
		taken[out[i]] = true
	}
	return out
}
