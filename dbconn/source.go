package dbconn

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"github.com/redactkit/redactkit/dbconn/internal/lineage"
	"github.com/redactkit/redactkit/dbconn/internal/sqltext"
	"github.com/redactkit/redactkit/internal/access"
)

// A Source is one database, as a [db_sources.<name>] table gives it.
type Source struct {
	Label string `toml:"label"`
	// Driver is postgres, mysql (also for MariaDB) or sqlite.
	Driver string `toml:"driver"`
	// URL is the connection string itself, or for SQLite a path. No error shows it.
	URL string `toml:"url"`
	// AllowedTables lists the tables and views that may be read, or is ["*"]. It must not be empty.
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
	// UnmaskedColumns lists columns, as "table.column", whose values are returned as they are.
	// A field rule that names such a column still masks it.
	UnmaskedColumns []string `toml:"unmasked_columns"`
	// CoarseColumns says what part of a masked column a query may see. It maps "table.column" to
	// "domain" (of a mail address), "year", or "prefix:N" (the first N characters).
	CoarseColumns map[string]string `toml:"coarse_columns"`

	// pool keeps connections between the calls of [Tools]. Without one, each call makes its own.
	pool *pool
	// longTimeout, if set, takes the place of TimeoutMS.
	longTimeout time.Duration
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
	for _, entry := range s.UnmaskedColumns {
		wrong(!isColumnEntry(entry), fmt.Sprintf(`unmasked_columns: %q must be "table.column"`, entry))
	}
	for _, entry := range slices.Sorted(maps.Keys(s.CoarseColumns)) {
		wrong(!isColumnEntry(entry), fmt.Sprintf(`coarse_columns: %q must be "table.column"`, entry))
		if _, err := lineage.ParseCoarse(s.CoarseColumns[entry]); err != nil {
			errs = append(errs, fmt.Errorf("coarse_columns: the value for %q %w", entry, err))
		}
	}
	return errors.Join(errs...)
}

func isColumnEntry(entry string) bool {
	parts := strings.Split(entry, ".")
	return len(parts) > 1 && !slices.Contains(parts, "") && !strings.Contains(entry, "*")
}

func (s Source) allowsAll() bool { return slices.Equal(s.AllowedTables, []string{"*"}) }

func (s Source) timeout() time.Duration {
	if s.longTimeout > 0 {
		return s.longTimeout
	}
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
	return access.Refusal(fmt.Errorf(
		"the function %s is not allowed; the operator can add it to the source's allowed_functions", name))
}

// Warnings connects, and lists the powers of the account that reading does not need.
func (s Source) Warnings(ctx context.Context) ([]string, error) {
	return use(ctx, s, nil, func(c *call) ([]string, error) {
		warnings, err := c.warnings(c.ctx)
		for _, name := range s.AllowedTables {
			if name != "*" && find(c.all, name) == nil {
				warnings = append(warnings, "allowed_tables lists "+name+", which is not there")
			}
		}
		return warnings, err
	})
}

func overPrivileged(powers []string) []string {
	if len(powers) == 0 {
		return nil
	}
	return []string{"the account is over-privileged: it " + strings.Join(powers, ", ") + ". Use one that has only SELECT"}
}
