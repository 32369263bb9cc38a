package dbconn

import (
	"context"
	"strconv"

	"github.com/jackc/pgx/v5"

	"github.com/redactkit/redactkit/dbconn/internal/lineage"
	"github.com/redactkit/redactkit/dbconn/internal/pgtree"
)

// each scans every row of a catalogue query, whose parameter is an OID, and calls visit.
func (p *postgres) each(ctx context.Context, sql string, oid int64, scans []any, visit func()) error {
	var args []any
	if oid != 0 {
		args = []any{strconv.FormatInt(oid, 10)}
	}
	rows, _ := p.conn.Query(ctx, sql, args...) // ForEachRow reports its error
	_, err := pgx.ForEachRow(rows, scans, func() error { visit(); return nil })
	return postgresError(err)
}

func (p *postgres) relations(ctx context.Context) (all []*Table, err error) {
	p.functions = map[int64]function{}
	p.operators = map[int64]string{}
	var t Table
	var visible bool
	err = p.each(ctx, `SELECT c.oid::int8, n.nspname::text, c.relname::text, pg_catalog.pg_table_is_visible(c.oid),
			CASE WHEN c.relkind IN ('v', 'm') THEN 'view' ELSE 'table' END
		FROM pg_catalog.pg_class c JOIN pg_catalog.pg_namespace n ON n.oid = c.relnamespace
		WHERE c.oid >= 16384 AND c.relkind IN ('r', 'p', 'v', 'm', 'f')
			AND n.nspname <> 'information_schema' AND left(n.nspname, 3) <> 'pg_'
		ORDER BY 2, 3`, 0, []any{&t.id, &t.schema, &t.bare, &visible, &t.Kind}, func() {
		t.QualifiedName = t.schema + "." + t.bare
		t.Name = t.QualifiedName
		if visible {
			t.Name = t.bare
		}
		all = append(all, new(t))
	})
	if err != nil {
		return nil, err
	}
	return all, p.addFamilies(ctx, all)
}

// addFamilies gives each table the names of its parents and partitions, which share its rows.
func (p *postgres) addFamilies(ctx context.Context, all []*Table) error {
	byID := map[int64]*Table{}
	for _, t := range all {
		byID[t.id] = t
	}
	var child, ancestor int64
	return p.each(ctx, `WITH RECURSIVE line (child, ancestor) AS (SELECT inhrelid, inhparent FROM pg_catalog.pg_inherits
			UNION SELECT child, inhparent FROM line JOIN pg_catalog.pg_inherits ON inhrelid = ancestor)
		SELECT child::int8, ancestor::int8 FROM line`, 0, []any{&child, &ancestor}, func() {
		below := byID[child]
		above := byID[ancestor]
		if below != nil && above != nil {
			below.family = append(below.family, above.QualifiedName)
			above.family = append(above.family, below.QualifiedName)
		}
	})
}

func (p *postgres) columns(ctx context.Context, t *Table) error {
	var c Column
	var oid uint32
	var isText bool
	t.Columns = []Column{}
	return p.each(ctx, `SELECT attname::text, pg_catalog.format_type(atttypid, atttypmod), NOT attnotnull, attnum,
			coalesce(nullif(typbasetype, 0), atttypid), typcategory = 'S'
		FROM pg_catalog.pg_attribute JOIN pg_catalog.pg_type t ON t.oid = atttypid
		WHERE attrelid = $1 AND attnum > 0 AND NOT attisdropped ORDER BY attnum`,
		t.id, []any{&c.Name, &c.Type, &c.Nullable, &c.number, &oid, &isText}, func() {
			c.kind = postgresKinds[oid]
			c.class = pgtree.TypeOf(int64(oid))
			if isText {
				c.class = lineage.Text
			}
			t.Columns = append(t.Columns, c)
		})
}

// details asks only whether a policy exists. Its expression is never read.
func (p *postgres) details(ctx context.Context, t *Table) error {
	var may Privileges
	var security RowSecurity
	var usage bool
	err := p.each(ctx, `SELECT coalesce(obj_description(oid, 'pg_class'), ''), relrowsecurity, relforcerowsecurity,
			EXISTS (SELECT FROM pg_catalog.pg_policy WHERE polrelid = c.oid),
			current_user::text, has_schema_privilege(relnamespace, 'USAGE'),
			has_table_privilege(oid, 'SELECT'), has_table_privilege(oid, 'INSERT'),
			has_table_privilege(oid, 'UPDATE'), has_table_privilege(oid, 'DELETE')
		FROM pg_catalog.pg_class c WHERE oid = $1`, t.id,
		[]any{
			&t.Comment, &security.Enabled, &security.Forced, &security.HasPolicies,
			&may.Role, &usage, &may.Select, &may.Insert, &may.Update, &may.Delete,
		},
		func() {
			if t.Kind == "table" {
				security.Note = securityNote(security)
				t.RowSecurity = &security
			}
			if p.source.RespectPrivileges {
				t.Privileges = &Privileges{
					Role:   may.Role,
					Select: usage && may.Select,
					Insert: usage && may.Insert,
					Update: usage && may.Update,
					Delete: usage && may.Delete,
				}
			}
		})
	if err != nil {
		return err
	}
	var number int
	var comment string
	err = p.each(ctx, `SELECT attnum, coalesce(col_description(attrelid, attnum), ''),
			has_column_privilege(attrelid, attnum, 'SELECT'),
			has_column_privilege(attrelid, attnum, 'INSERT'), has_column_privilege(attrelid, attnum, 'UPDATE')
		FROM pg_catalog.pg_attribute WHERE attrelid = $1 AND attnum > 0 AND NOT attisdropped`, t.id,
		[]any{&number, &comment, &may.Select, &may.Insert, &may.Update}, func() {
			for i := range t.Columns {
				if c := &t.Columns[i]; c.number == number {
					c.Comment = comment
					if p.source.RespectPrivileges {
						c.Selectable = new(usage && may.Select)
						c.Insertable = new(usage && may.Insert)
						c.Updatable = new(usage && may.Update)
					}
				}
			}
		})
	if err != nil {
		return err
	}
	return p.keys(ctx, t)
}

func securityNote(s RowSecurity) (note string) {
	switch {
	case !s.Enabled:
		return "Row-level security is off, so no policy hides a row."
	case s.HasPolicies:
		note = "Row-level security is on. Policies decide which rows this role reads or writes, " +
			"so a result may not be complete, and a granted write may be refused."
	default:
		note = "Row-level security is on with no policy (default-deny), so other roles than the owner get no rows. " +
			"An empty result does not mean an empty table."
	}
	if s.Forced {
		note += " It binds the owner too; only a role with BYPASSRLS is free of it."
	}
	return note
}

func (p *postgres) keys(ctx context.Context, t *Table) error {
	name := func(oid string) string {
		return `coalesce((SELECT CASE WHEN pg_table_is_visible(r.oid) THEN relname::text ELSE nspname || '.' || relname END
			FROM pg_catalog.pg_class r JOIN pg_catalog.pg_namespace n ON n.oid = relnamespace WHERE r.oid = ` + oid + `), '')`
	}
	columns := func(oid, key string) string {
		return `ARRAY(SELECT attname::text FROM unnest(` + key + `) WITH ORDINALITY k(n, place)
			JOIN pg_catalog.pg_attribute ON attrelid = ` + oid + ` AND attnum = n ORDER BY place)`
	}
	var kind string
	var r Relation
	return p.each(ctx, `SELECT contype::text, `+name("conrelid")+`, `+columns("conrelid", "conkey")+`,
			`+name("confrelid")+`, `+columns("confrelid", "confkey")+`
		FROM pg_catalog.pg_constraint WHERE $1::oid IN (conrelid, confrelid) AND contype IN ('p', 'u', 'f') ORDER BY conname`, t.id,
		[]any{&kind, &r.Table, &r.Columns, &r.References, &r.ReferencedColumns}, func() {
			t.addKey(kind, r)
			r = Relation{}
		})
}

func (p *postgres) warnings(ctx context.Context) (found []string, err error) {
	var power string
	err = p.each(ctx, `SELECT power FROM pg_catalog.pg_roles r, LATERAL (VALUES
			(rolsuper, 'is a superuser'), (rolbypassrls, 'bypasses row security'), (rolcreaterole, 'can create roles'),
			(rolcreatedb, 'can create databases'), (rolreplication, 'can replicate'),
			(pg_has_role('pg_read_server_files', 'USAGE') OR pg_has_role('pg_write_server_files', 'USAGE')
				OR pg_has_role('pg_execute_server_program', 'USAGE'), 'can reach the server''s files'),
			(EXISTS (SELECT FROM pg_catalog.pg_class WHERE oid >= 16384 AND relkind IN ('r', 'p')
				AND has_table_privilege(oid, 'INSERT, UPDATE, DELETE, TRUNCATE')), 'can write to tables')) v(has, power)
		WHERE rolname = current_user AND has
		UNION ALL SELECT 'logs in as a superuser before it takes its role' FROM pg_catalog.pg_roles
		WHERE rolname = session_user AND session_user <> current_user AND rolsuper`, 0, []any{&power}, func() {
		found = append(found, power)
	})
	return overPrivileged(found), err
}
