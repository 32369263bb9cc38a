package dbconn

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"unicode"

	"golang.org/x/text/unicode/norm"

	"github.com/redactkit/redactkit/dbconn/internal/sqltext"
	"github.com/redactkit/redactkit/internal/names"
	"github.com/redactkit/redactkit/internal/tabular/rowquery"
	"github.com/redactkit/redactkit/registry"
)

// Query runs one SELECT or WITH statement, on a source that allows every table.
// It tells masking which column each key of the result holds, and refuses a
// statement that uses a masked column in any way that cannot be followed.
func (s Source) Query(ctx context.Context, sql string, limit int, masking registry.Masking) (*Result, error) {
	limit, err := s.rowLimit(limit)
	if err = cmp.Or(s.Validate(), err); err != nil {
		return nil, err
	}
	if !s.allowsAll() {
		return nil, errors.New(`db_query needs allowed_tables = ["*"]; on this source use db_select, which also groups and totals`)
	}
	if masking != nil && rowquery.HasToken(sql) {
		return nil, errors.New("a token in SQL would match nothing; use it in a filter of db_select")
	}
	stmt, err := sqltext.Guard(dialects[s.Driver], sql)
	if err != nil {
		return nil, err
	}
	if s.UnmaskedSQL {
		masking = nil
	}
	return use(ctx, s, masking, func(ctx context.Context, c *call) (*Result, error) {
		p, err := c.project(ctx, stmt)
		if err != nil {
			return nil, err
		}
		origins, err := c.vet(ctx, c, p.checked)
		if err != nil {
			return nil, err
		}
		raw, err := c.run(ctx, p.sql, nil, limit, false)
		if err != nil {
			return nil, err
		}
		if p.origins != nil {
			origins = p.origins
		}
		if origins != nil && len(origins) != len(raw.names) {
			return nil, errors.New("the result's columns are not the statement's; try again")
		}
		for i, k := range p.kinds {
			raw.kinds[i] = cmp.Or(k, raw.kinds[i])
		}
		for i, key := range rowquery.Distinct(raw.names)[:len(origins)] {
			masked, err := c.onlyMasked(ctx, origins[i])
			for _, column := range masked {
				err = errors.Join(err, masking.Origin(ctx, key, column))
			}
			if err != nil {
				return nil, err
			}
		}
		return raw.result()
	})
}

func (c *call) maskedRefusal(column registry.Column) error {
	may := "selected plainly from one table"
	if c.dialect == sqltext.Postgres {
		may = "selected plainly, grouped by or counted"
	}
	return fmt.Errorf("%s.%s is masked, so db_query can use it only %s: not in an expression, condition, ordering, union or whole row. "+
		"Leave it out, or use db_select, where it can also be grouped by, counted and filtered with = or in, by a literal or a token",
		column.Table, column.Name, may)
}

// sameName is at least as generous as any engine's way of comparing identifiers.
func sameName(name string) string {
	return names.Fold(strings.Map(func(r rune) rune {
		if unicode.Is(unicode.Mn, r) {
			return -1
		}
		return unicode.ToUpper(r)
	}, norm.NFKD.String(name)))
}

// mentions returns every word that could be a name. SQLite takes a string for one.
func (c *call) mentions(ts sqltext.Tokens) map[string]bool {
	found := map[string]bool{}
	for _, t := range ts {
		if t.IsName() || t.Kind == sqltext.String && c.dialect == sqltext.SQLite {
			found[sameName(t.Text)] = true
		}
	}
	return found
}

// refuseMentions refuses if a relation that the tokens name has a masked column
// that they name too, or with all set, any masked column.
func (c *call) refuseMentions(ctx context.Context, ts sqltext.Tokens, columns map[string]bool, all bool) error {
	named := c.mentions(ts)
	for _, t := range c.all {
		if c.masking == nil || !named[sameName(t.bare)] {
			continue
		}
		origins, err := c.origins(ctx, t)
		if err != nil {
			return err
		}
		for i, column := range t.Columns {
			if !all && !columns[sameName(column.Name)] {
				continue
			}
			if masked, err := c.onlyMasked(ctx, origins[i]); err != nil {
				return err
			} else if len(masked) > 0 {
				return c.maskedRefusal(origins[i][0])
			}
		}
	}
	return nil
}
