package dbconn

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/redactkit/redactkit/dbconn/internal/sqltext"
	"github.com/redactkit/redactkit/registry"
)

// A Source is one database, as a [db_sources.<name>] table gives it.
type Source struct {
	Label string `toml:"label"`
	// Driver is postgres, mysql (also for MariaDB) or sqlite.
	Driver string `toml:"driver"`
	// URL is the connection string itself, or for SQLite a path. No error shows it.
	URL string `toml:"url"`
	// AllowedTables must not be empty. Only ["*"] allows [Source.Query].
	AllowedTables []string `toml:"allowed_tables"`
	// MaxRows is 200 if 0, and is lowered to 1,000.
	MaxRows int `toml:"max_rows"`
	// TimeoutMS is 10,000 if 0, and is brought within 100 and 120,000.
	TimeoutMS int `toml:"timeout_ms"`
	// Role is the PostgreSQL role that is described, and that runs the queries.
	Role string `toml:"role"`
	// RespectPrivileges adds that role's privileges to descriptions.
	RespectPrivileges bool `toml:"respect_privileges"`
	// UnmaskedSQL lets [Source.Query] read masked columns in ways that field rules cannot follow.
	UnmaskedSQL bool `toml:"unmasked_sql"`
	// AllowedFunctions adds to the functions that a query or a view may call.
	// They are trusted to change nothing and to return no masked column.
	AllowedFunctions []string `toml:"allowed_functions"`
}

var dialects = map[string]sqltext.Dialect{"postgres": sqltext.Postgres, "mysql": sqltext.MySQL, "sqlite": sqltext.SQLite}

// Validate reports every mistake in the settings, without connecting.
func (s Source) Validate() error {
	var errs []error
	wrong := func(is bool, problem string) {
		if is {
			errs = append(errs, errors.New(problem))
		}
	}
	_, known := dialects[s.Driver]
	wrong(!known, "driver must be postgres, mysql (also for MariaDB) or sqlite")
	wrong(strings.TrimSpace(s.URL) == "", "url is required")
	wrong(len(s.AllowedTables) == 0, `allowed_tables must list tables, or be ["*"]`)
	wrong(len(s.AllowedTables) > 1 && slices.Contains(s.AllowedTables, "*"), `allowed_tables takes "*" only on its own`)
	wrong(s.MaxRows < 0 || s.TimeoutMS < 0, "max_rows and timeout_ms cannot be negative")
	wrong(known && s.Driver != "postgres" && (s.Role != "" || s.RespectPrivileges), "role and respect_privileges need PostgreSQL")
	return errors.Join(errs...)
}

func (s Source) allowsAll() bool { return slices.Equal(s.AllowedTables, []string{"*"}) }

func (s Source) timeout() time.Duration {
	return time.Duration(min(max(cmp.Or(s.TimeoutMS, 10_000), 100), 120_000)) * time.Millisecond
}

func (s Source) rowLimit(asked int) (int, error) {
	if asked < 0 {
		return 0, errors.New("limit cannot be negative")
	}
	most := min(cmp.Or(s.MaxRows, 200), 1000)
	return min(cmp.Or(asked, most), most), nil
}

func (s Source) allowsFunction(names ...string) bool {
	return slices.ContainsFunc(s.AllowedFunctions, func(allowed string) bool {
		return slices.ContainsFunc(names, func(name string) bool { return strings.EqualFold(name, allowed) })
	})
}

func functionRefused(name string) error {
	return fmt.Errorf("the function %s is not allowed; the operator can add it to the source's allowed_functions", name)
}

// An engine is one connection, set up to be read-only.
type engine interface {
	// relations lists every table and view but the system's, without their columns.
	relations(ctx context.Context) ([]*Table, error)
	columns(ctx context.Context, t *Table) error
	// details adds keys and, where the engine has them, privileges and row security.
	details(ctx context.Context, t *Table) error
	// lineage returns, for each column of a relation, the other columns whose values it may hold.
	lineage(ctx context.Context, c *call, t *Table) ([][]registry.Column, error)
	// vet refuses a statement that may have a side effect or spell out a masked
	// column. It may return the origins of the result's columns.
	vet(ctx context.Context, c *call, stmt sqltext.Statement) ([][]registry.Column, error)
	// run returns up to limit rows. With own set, the statement is ours and limits itself.
	run(ctx context.Context, sql string, args []any, limit int, own bool) (*rawRows, error)
	warnings(ctx context.Context) ([]string, error)
	close()
}

// A call is one use of a source.
type call struct {
	Source
	engine
	dialect sqltext.Dialect
	masking registry.Masking
	all     []*Table
	masks   map[registry.Column]bool
}

// grace lets the server's own timeout come first, since that stops the work.
const grace = time.Second

var errTimeout = errors.New("the query ran past the source's timeout_ms, and was stopped; ask for less")

func use[T any](ctx context.Context, s Source, masking registry.Masking, work func(context.Context, *call) (T, error)) (result T, err error) {
	if err := s.Validate(); err != nil {
		return result, err
	}
	c := &call{Source: s, dialect: dialects[s.Driver], masking: masking, masks: map[registry.Column]bool{}}
	open, wait := openSQLite, s.timeout()
	switch c.dialect {
	case sqltext.Postgres:
		open, wait = openPostgres, wait+grace
	case sqltext.MySQL:
		open, wait = openMySQL, wait+grace
	}
	timed, cancel := context.WithTimeout(ctx, wait)
	defer cancel()
	if c.engine, err = open(timed, s); err != nil {
		return result, cmp.Or(ctx.Err(), err)
	}
	defer c.close()
	if c.all, err = c.relations(timed); err == nil {
		result, err = work(timed, c)
	}
	if err != nil && timed.Err() != nil {
		err = cmp.Or(ctx.Err(), errTimeout)
	}
	return result, err
}

// Warnings connects, and lists the powers of the account that reading does not need.
func (s Source) Warnings(ctx context.Context) ([]string, error) {
	return use(ctx, s, nil, func(ctx context.Context, c *call) ([]string, error) {
		warnings, err := c.warnings(ctx)
		for _, name := range s.AllowedTables {
			if name != "*" && find(c.all, name) == nil {
				warnings = append(warnings, "allowed_tables lists "+name+", which is not there")
			}
		}
		return warnings, err
	})
}

func (c *call) isMasked(ctx context.Context, column registry.Column) (masked bool, err error) {
	masked, known := c.masks[column]
	if !known && c.masking != nil {
		if masked, err = c.masking.Masked(ctx, column); err == nil {
			c.masks[column] = masked
		}
	}
	return masked, err
}

// onlyMasked returns those of the columns that are masked.
func (c *call) onlyMasked(ctx context.Context, columns []registry.Column) (found []registry.Column, _ error) {
	for _, column := range columns {
		masked, err := c.isMasked(ctx, column)
		if err != nil {
			return nil, err
		}
		if masked && !slices.Contains(found, column) {
			found = append(found, column)
		}
	}
	return found, nil
}

func origin(table, column string) registry.Column {
	return registry.Column{Source: registry.DB, Table: table, Name: column}
}

func overPrivileged(powers []string) []string {
	if len(powers) == 0 {
		return nil
	}
	return []string{"the account is over-privileged: it " + strings.Join(powers, ", ") + ". Use one that has only SELECT"}
}
