package dbconn

import (
	"context"
	"regexp"
	"slices"
	"strings"

	"github.com/redactkit/redactkit/dbconn/internal/sqltext"
)

func (m *mySQL) relations(ctx context.Context) (all []*Table, err error) {
	t := Table{schema: m.schema}
	var kind string
	err = m.each(ctx, "SHOW FULL TABLES", nil, []any{&t.bare, &kind}, func() {
		t.Name, t.QualifiedName, t.Kind = t.bare, t.schema+"."+t.bare, "table"
		if kind == "VIEW" {
			t.Kind = "view"
		}
		if kind != "SEQUENCE" {
			all = append(all, new(t))
		}
	})
	return all, err
}

func (m *mySQL) columns(ctx context.Context, t *Table) error {
	var c Column
	var nullable, extra string
	var unused any
	err := m.each(ctx, "SHOW FULL COLUMNS FROM "+sqltext.MySQL.Quote(t.bare), nil,
		[]any{&c.Name, &c.Type, &unused, &nullable, &unused, &unused, &extra, &unused, &c.Comment}, func() {
			base, _, _ := strings.Cut(strings.ReplaceAll(c.Type, " ", "("), "(")
			if c.Nullable, c.kind = nullable == "YES", mysqlKinds[base]; c.Type == "tinyint(1)" || c.Type == "bit(1)" {
				c.kind = kindBool
			}
			t.Columns = append(t.Columns, c)
		})
	if err != nil || !m.maria || !slices.ContainsFunc(t.Columns, func(c Column) bool { return c.Type == "longtext" }) {
		return err
	}
	// MariaDB's JSON is longtext with a check.
	var check string
	return m.each(ctx, `SELECT CHECK_CLAUSE FROM information_schema.CHECK_CONSTRAINTS WHERE CONSTRAINT_SCHEMA = ? AND TABLE_NAME = ?`,
		[]any{m.schema, t.bare}, []any{&check}, func() {
			for i := range t.Columns {
				if c := &t.Columns[i]; check == "json_valid("+sqltext.MySQL.Quote(c.Name)+")" {
					c.Type, c.kind = "json", kindJSON
				}
			}
		})
}

func (m *mySQL) details(ctx context.Context, t *Table) error {
	if t.Kind == "view" {
		return nil
	}
	err := m.each(ctx, `SELECT TABLE_COMMENT FROM information_schema.TABLES WHERE TABLE_SCHEMA = ? AND TABLE_NAME = ?`,
		[]any{m.schema, t.bare}, []any{&t.Comment}, func() {})
	if err != nil {
		return err
	}
	keys := keyList{table: t}
	var name, table, column, references, referenced string
	return m.each(ctx, `SELECT CONSTRAINT_NAME, TABLE_NAME, COLUMN_NAME, coalesce(REFERENCED_TABLE_NAME, ''), coalesce(REFERENCED_COLUMN_NAME, '')
		FROM information_schema.KEY_COLUMN_USAGE WHERE TABLE_SCHEMA = ? AND coalesce(REFERENCED_TABLE_SCHEMA, TABLE_SCHEMA) = TABLE_SCHEMA
			AND ? IN (TABLE_NAME, REFERENCED_TABLE_NAME) ORDER BY TABLE_NAME, CONSTRAINT_NAME, REFERENCED_TABLE_NAME, ORDINAL_POSITION`,
		[]any{m.schema, t.bare}, []any{&name, &table, &column, &references, &referenced}, func() {
			kind := "f"
			if name == "PRIMARY" {
				kind = "p"
			} else if references == "" {
				kind = "u"
			}
			keys.add(kind, name, table, column, references, referenced)
		})
}

var harmlessGrant = regexp.MustCompile("^(?:USAGE|SELECT|SHOW VIEW|PROXY|)$|`")

func (m *mySQL) warnings(ctx context.Context) ([]string, error) {
	var grant string
	var held []string
	columns := regexp.MustCompile(` \([^)]*\)`)
	err := m.each(ctx, "SHOW GRANTS", nil, []any{&grant}, func() {
		if list, _, ok := strings.Cut(strings.TrimPrefix(grant, "GRANT "), " ON "); ok {
			for privilege := range strings.SplitSeq(columns.ReplaceAllString(list, ""), ", ") {
				if !harmlessGrant.MatchString(privilege) && !slices.Contains(held, privilege) {
					held = append(held, privilege)
				}
			}
		}
	})
	if len(held) > 0 {
		held[0] = "holds " + held[0]
	}
	return overPrivileged(held), err
}
