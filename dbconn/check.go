package dbconn

import (
	"context"
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/redactkit/redactkit/dbconn/internal/lineage"
	"github.com/redactkit/redactkit/internal/dbmask"
	"github.com/redactkit/redactkit/internal/names"
	"github.com/redactkit/redactkit/registry"
)

// A ColumnCheck is what an operator needs to judge one column, or one masked place inside its JSON documents.
type ColumnCheck struct {
	// Table is the table or view. Column is the column's name, with any keys inside it after dots.
	Table, Column string
	Masked        bool
	// Exempt says that [Source.UnmaskedColumns] leaves it in clear.
	Exempt bool
	// Reason says why it is masked or exempt, or why it could not be read.
	Reason string
	// Copied says that it is a view's, and takes its values from a column that is checked too.
	Copied bool
	// Sample has real values from the table's first rows, without the NULLs.
	Sample []string
}

// checkedRows is how many rows of each table [Source.CheckColumns] samples.
const checkedRows = 200

// CheckColumns says of each column of the allowed tables whether it is masked, and why.
func (s Source) CheckColumns(ctx context.Context, masking registry.Masking) ([]ColumnCheck, error) {
	var checks []ColumnCheck
	err := s.eachTable(ctx, masking, func(c *call, t *Table) error {
		checks = append(checks, c.checkTable(t)...)
		return c.ctx.Err()
	})
	return checks, err
}

func (c *call) checkTable(t *Table) []ColumnCheck {
	values := c.values(t)
	if err := c.analysis.Err(); err != nil {
		return []ColumnCheck{{Table: t.Name, Column: "*", Masked: true, Reason: err.Error()}}
	}
	var quoted []string
	for _, column := range t.Columns {
		quoted = append(quoted, c.dialect.Quote(column.Name))
	}
	rows, unread := c.rows("SELECT "+strings.Join(quoted, ", ")+" FROM "+c.quoted(t), checkedRows)
	var checks []ColumnCheck
	for i, v := range values {
		check := ColumnCheck{Table: t.Name, Column: t.Columns[i].Name, Masked: v.IsMasked(), Reason: c.reason(t, v)}
		stored := c.places[v.Stored]
		if stored != nil {
			check.Exempt = stored.Exempt
			check.Copied = stored.table != t && slices.Contains(c.allowed(), stored.table)
		}
		if unread != nil {
			check.Reason = strings.TrimPrefix(check.Reason+"; no sample: "+unread.Error(), "; ")
		}
		for _, row := range rows {
			if text := cellText(row[i]); text != "" {
				check.Sample = append(check.Sample, text)
			}
		}
		checks = append(checks, check)
		if stored != nil && !check.Masked && !check.Copied {
			checks = append(checks, c.checkInside(t, stored, check)...)
		}
	}
	return checks
}

// checkInside lists the masked places that a column's sample has.
func (c *call) checkInside(t *Table, p *place, column ColumnCheck) []ColumnCheck {
	tree := keyTree{}
	for _, text := range column.Sample {
		tree.add(text)
	}
	found, err := c.maskedInside(p, tree)
	if err != nil {
		return []ColumnCheck{{Table: t.Name, Column: column.Column + ".*", Masked: true, Reason: err.Error()}}
	}
	var checks []ColumnCheck
	for _, inner := range found {
		path := append([]string{column.Column}, inner.Path[len(p.Path):]...)
		checks = append(checks, ColumnCheck{Table: t.Name, Column: strings.Join(path, "."), Masked: true, Reason: inner.reason()})
	}
	return checks
}

func (c *call) reason(t *Table, v lineage.Value) string {
	if v.Stored != nil && v.Stored.Exempt {
		return "unmasked_columns lists it"
	}
	var reasons []string
	for _, column := range v.Masked {
		if p := c.places[column]; p.table == t {
			reasons = append(reasons, p.reason())
		} else {
			reasons = append(reasons, "from "+column.String())
		}
	}
	return strings.Join(reasons, ", ")
}

// reason names the first field rule that masks a place, or else the first cue.
func (p *place) reason() string {
	if len(p.rules) == 0 {
		return "a key inside it is masked"
	}
	rule := p.rules[max(0, slices.IndexFunc(p.rules, func(r dbmask.Rule) bool { return !r.IsCue }))]
	reason := fmt.Sprintf("rule %s (%s)", rule.ID, rule.Category)
	if rule.IsCue {
		reason = fmt.Sprintf("its name (%s)", rule.Category)
	}
	switch {
	case p.Coarse.Domain:
		reason += "; its domain is open"
	case p.Coarse.Year:
		reason += "; its year is open"
	case p.Coarse.Prefix > 0:
		reason += fmt.Sprintf("; its first %d characters are open", p.Coarse.Prefix)
	}
	return reason
}

// Unmatched returns the entries that name no column of the database: those of the field rules for
// the source db, which may be meant for another database, and those of the source's own settings.
// Each comes with the rule or the setting that has it.
func (s Source) Unmatched(ctx context.Context, masking registry.Masking) (ofRules, ofSource []string, err error) {
	_, err = use(ctx, s, masking, func(c *call) (any, error) {
		if c.masking != nil {
			for _, field := range c.masking.Fields() {
				if !field.IsJSONPath && !c.hasColumn(field.Names, names.CoversTable) {
					ofRules = append(ofRules, fmt.Sprintf("rule %s: %s", field.Rule, strings.Join(field.Names, ".")))
				}
			}
		}
		check := func(setting string, entries []string) {
			for _, entry := range entries {
				if !c.hasColumn(strings.Split(names.FoldTable(entry), "."), names.SameTable) {
					ofSource = append(ofSource, setting+": "+entry)
				}
			}
		}
		check("unmasked_columns", s.UnmaskedColumns)
		check("coarse_columns", slices.Sorted(maps.Keys(s.CoarseColumns)))
		return nil, c.ctx.Err()
	})
	return ofRules, ofSource, err
}

// hasColumn reports whether an entry's parts can be cut into a table, a column and keys inside it.
func (c *call) hasColumn(parts []string, isTable func(entry, table string) bool) bool {
	for cut := 1; cut < len(parts); cut++ {
		table := strings.Join(parts[:cut], ".")
		rest := strings.Join(parts[cut:], ".")
		isNamed := func(column Column) bool {
			name := names.Fold(column.Name)
			holdsKeys := column.class == lineage.JSON || column.class == lineage.Text
			return rest == "*" || rest == name || holdsKeys && strings.HasPrefix(rest, name+".")
		}
		for _, t := range c.all {
			if isTable(table, names.FoldTable(c.ruleNames(t)[0])) && c.load(t) == nil && slices.ContainsFunc(t.Columns, isNamed) {
				return true
			}
		}
	}
	return false
}
