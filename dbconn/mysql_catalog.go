package dbconn

import (
	"context"
	"database/sql"
	"regexp"
	"slices"
	"strings"

	"github.com/redactkit/redactkit/dbconn/internal/lineage"
	"github.com/redactkit/redactkit/dbconn/internal/sqltext"
)

// list reads the names of the relations, and returns them as one text.
func (m *mySQL) list(ctx context.Context) (string, error) {
	m.listed = []*Table{}
	var version strings.Builder
	var name, kind string
	err := m.each(ctx, "SHOW FULL TABLES", nil, []any{&name, &kind}, func() {
		version.WriteString(name + "\x00" + kind + "\x00")
		t := &Table{Name: name, QualifiedName: m.schema + "." + name, Kind: "table", schema: m.schema, bare: name}
		if kind == "VIEW" {
			t.Kind = "view"
		}
		if kind != "SEQUENCE" {
			m.listed = append(m.listed, t)
		}
	})
	return version.String(), err
}

func (m *mySQL) relations(context.Context) ([]*Table, error) {
	m.routines = nil
	return m.listed, nil
}

var nextID = regexp.MustCompile(` AUTO_INCREMENT=\d+`)

// isStale goes by the relation's CREATE statement, since MySQL keeps no version of a schema.
func (m *mySQL) isStale(ctx context.Context, t *Table) bool {
	var definition string
	var unused any
	scans := []any{&unused, &definition}
	if t.Kind == "view" {
		scans = append(scans, &unused, &unused)
	}
	// An account with grants on columns alone may not ask.
	if m.each(ctx, "SHOW CREATE TABLE "+sqltext.MySQL.Quote(t.bare), nil, scans, func() {}) != nil {
		return true
	}
	before := t.definition
	t.definition = nextID.ReplaceAllString(definition, "")
	return t.definition != before
}

func (m *mySQL) columns(ctx context.Context, t *Table) error {
	var c Column
	var nullable, extra string
	var collation sql.NullString
	var unused any
	t.Columns = []Column{}
	err := m.each(ctx, "SHOW FULL COLUMNS FROM "+sqltext.MySQL.Quote(t.bare), nil,
		[]any{&c.Name, &c.Type, &collation, &nullable, &unused, &unused, &extra, &unused, &c.Comment}, func() {
			base, _, _ := strings.Cut(strings.ReplaceAll(c.Type, " ", "("), "(")
			c.kind = mysqlKinds[base]
			if c.Type == "tinyint(1)" || c.Type == "bit(1)" {
				c.kind = kindBool
			}
			c.class = c.kind.class(collation.Valid)
			c.Nullable = nullable == "YES"
			c.isHidden = strings.Contains(extra, "INVISIBLE")
			c.ignoresCase = strings.HasSuffix(collation.String, "_ci")
			t.Columns = append(t.Columns, c)
		})
	if err != nil || !m.maria || !slices.ContainsFunc(t.Columns, func(c Column) bool { return c.Type == "longtext" }) {
		return err
	}
	// MariaDB's JSON is longtext with a check.
	var check string
	return m.each(ctx, `SELECT CHECK_CLAUSE FROM information_schema.CHECK_CONSTRAINTS
		WHERE CONSTRAINT_SCHEMA = ? AND TABLE_NAME = ?`,
		[]any{m.schema, t.bare}, []any{&check}, func() {
			for i := range t.Columns {
				if c := &t.Columns[i]; check == "json_valid("+sqltext.MySQL.Quote(c.Name)+")" {
					c.Type = "json"
					c.kind = kindJSON
					c.class = lineage.JSON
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
	return m.each(ctx, `SELECT CONSTRAINT_NAME, TABLE_NAME, COLUMN_NAME,
			coalesce(REFERENCED_TABLE_NAME, ''), coalesce(REFERENCED_COLUMN_NAME, '')
		FROM information_schema.KEY_COLUMN_USAGE
		WHERE TABLE_SCHEMA = ? AND coalesce(REFERENCED_TABLE_SCHEMA, TABLE_SCHEMA) = TABLE_SCHEMA
			AND ? IN (TABLE_NAME, REFERENCED_TABLE_NAME)
		ORDER BY TABLE_NAME, CONSTRAINT_NAME, REFERENCED_TABLE_NAME, ORDINAL_POSITION`,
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

var (
	harmlessGrant = regexp.MustCompile("^(?:USAGE|SELECT|SHOW VIEW|PROXY|)$|`")
	columnList    = regexp.MustCompile(` \([^)]*\)`)
)

func (m *mySQL) warnings(ctx context.Context) ([]string, error) {
	var grant string
	var held []string
	err := m.each(ctx, "SHOW GRANTS", nil, []any{&grant}, func() {
		list, target, ok := strings.Cut(strings.TrimPrefix(grant, "GRANT "), " ON ")
		// MariaDB lets everyone write to its test databases.
		isStock := strings.HasSuffix(target, " TO PUBLIC") && strings.HasPrefix(target, "`test") &&
			!strings.HasPrefix(m.schema, "test")
		if !ok || isStock {
			return
		}
		for privilege := range strings.SplitSeq(columnList.ReplaceAllString(list, ""), ", ") {
			if !harmlessGrant.MatchString(privilege) && !slices.Contains(held, privilege) {
				held = append(held, privilege)
			}
		}
	})
	if err != nil {
		return nil, err
	}
	if len(held) > 0 {
		held[0] = "holds " + held[0]
	}
	warnings := overPrivileged(held)
	var view string
	var closed []string
	err = m.each(ctx, `SELECT TABLE_NAME FROM information_schema.VIEWS
		WHERE TABLE_SCHEMA = ? AND VIEW_DEFINITION = '' ORDER BY 1`,
		[]any{m.schema}, []any{&view}, func() { closed = append(closed, view) })
	if closed != nil {
		warnings = append(warnings, "these views cannot be read until the account has SHOW VIEW: "+strings.Join(closed, ", "))
	}
	return warnings, err
}
