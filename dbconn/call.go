package dbconn

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"github.com/redactkit/redactkit/dbconn/internal/lineage"
	"github.com/redactkit/redactkit/dbconn/internal/sqltext"
	"github.com/redactkit/redactkit/dbconn/internal/sqltree"
	"github.com/redactkit/redactkit/internal/access"
	"github.com/redactkit/redactkit/internal/dbmask"
	"github.com/redactkit/redactkit/internal/names"
	"github.com/redactkit/redactkit/registry"
)

// An engine is one connection to a database, set up to be read-only.
type engine interface {
	// begin starts a transaction. It returns a text that changes whenever the list of relations
	// does, and, unless [engine.isStale] says so, whenever a relation does.
	begin(ctx context.Context) (schemaVersion string, err error)
	rollback(ctx context.Context) error
	close()

	// relations lists every table and view but the system's, without their columns.
	relations(ctx context.Context) ([]*Table, error)
	// columns adds a relation's columns, and a view's definition.
	columns(ctx context.Context, t *Table) error
	// isStale reports whether a relation has changed since it was last asked about.
	isStale(ctx context.Context, t *Table) bool
	// details adds keys and, where the engine has them, privileges and row security.
	details(ctx context.Context, t *Table) error
	warnings(ctx context.Context) ([]string, error)

	// follow reports all that a statement does to the call's analysis, and returns its result's columns.
	follow(c *call, stmt sqltext.Statement) []sqltree.Column
	// followView does the same for a view's definition.
	followView(c *call, t *Table) []lineage.Value

	// run reads a statement's rows until the reader is full. With isOwn, we wrote the statement.
	run(ctx context.Context, sql string, args []any, into *rawRows, isOwn bool) error
}

// A call is one use of a source.
type call struct {
	Source
	*connection
	ctx     context.Context
	dialect sqltext.Dialect
	// masking is nil where nothing is masked.
	masking  dbmask.Masking
	analysis *lineage.Analysis
	// isFreeSQL says that the agent wrote the statement, so that only listed functions may run.
	isFreeSQL bool

	loaded   map[*Table]bool
	followed map[*Table][]lineage.Value
	places   map[*lineage.Column]*place
	// read lists the tables that the statement names, for the audit log.
	read []string
}

// grace lets the server's own timeout come first, since that stops the work.
const grace = time.Second

var errTimeout = errors.New("the query ran past the source's timeout_ms, and was stopped; ask for less")

// use does some work in one transaction, within the source's timeout.
func use[T any](ctx context.Context, s Source, masking registry.Masking, work func(*call) (T, error)) (T, error) {
	wait := s.timeout()
	if s.Driver != "sqlite" {
		wait += grace
	}
	timed, cancel := context.WithTimeout(ctx, wait)
	defer cancel()
	var result T
	isConnected := false
	err := s.transact(timed, masking, func(c *call) (err error) {
		isConnected = true
		result, err = work(c)
		return err
	})
	if err != nil && timed.Err() != nil && isConnected {
		err = errTimeout
	}
	if err != nil {
		if ctx.Err() != nil { // the driver's error would only say that the connection broke
			err = ctx.Err()
		}
		var none T
		return none, err
	}
	return result, nil
}

// transact does some work in one transaction, which is never committed.
func (s Source) transact(ctx context.Context, masking registry.Masking, work func(*call) error) error {
	if err := s.Validate(); err != nil {
		return err
	}
	conn, err := s.pool.begin(ctx, s)
	if err != nil {
		return err
	}
	defer s.pool.end(ctx, conn)
	c := &call{
		Source: s, connection: conn, ctx: ctx, dialect: dialects[s.Driver], masking: dbmask.Extend(masking),
		loaded: map[*Table]bool{}, places: map[*lineage.Column]*place{},
	}
	c.newAnalysis()
	return work(c)
}

// newAnalysis starts afresh, as after a view that could not be followed.
func (c *call) newAnalysis() {
	c.analysis = &lineage.Analysis{Catalog: c, IsMySQL: c.dialect == sqltext.MySQL}
	c.followed = map[*Table][]lineage.Value{}
}

// verdict returns the analysis's error, marked for the audit log if it is a refusal.
func (c *call) verdict() error {
	err := c.analysis.Err()
	if _, ok := errors.AsType[*lineage.Refusal](err); ok {
		return access.Refusal(err)
	}
	return err
}

// load brings a relation's columns up to date.
func (c *call) load(t *Table) error {
	if c.loaded[t] {
		return nil
	}
	if c.isStale(c.ctx, t) || t.Columns == nil {
		t.forget()
		if err := c.columns(c.ctx, t); err != nil {
			t.forget()
			return err
		}
	}
	c.loaded[t] = true
	return nil
}

// find returns the relation with a name: exactly, or else loosely if only one has it.
func find(all []*Table, name string) (found *Table) {
	if i := slices.IndexFunc(all, func(t *Table) bool { return t.Name == name || t.QualifiedName == name }); i >= 0 {
		return all[i]
	}
	name = names.FoldTable(name)
	for _, t := range all {
		if names.FoldTable(t.Name) == name || names.FoldTable(t.QualifiedName) == name {
			if found != nil {
				return nil
			}
			found = t
		}
	}
	return found
}

func (c *call) allowed() (tables []*Table) {
	if c.allowsAll() {
		return c.all
	}
	for _, name := range c.AllowedTables {
		if t := find(c.all, name); t != nil && !slices.Contains(tables, t) {
			tables = append(tables, t)
		}
	}
	return tables
}

// noTable answers alike for a table that is not allowed and one that is not there.
func noTable(name string) error {
	return access.Refusal(fmt.Errorf("there is no table %q among the source's allowed_tables; db_tables lists them", name))
}

// table returns an allowed table that the agent names.
func (c *call) table(name string) (*Table, error) {
	t := find(c.all, name)
	return t, c.admit(t, name)
}

// admit refuses a table that is nil or not allowed. A view may read any table.
func (c *call) admit(t *Table, name string) error {
	if t == nil {
		return noTable(name)
	}
	if c.analysis.InView() {
		return nil
	}
	if !slices.Contains(c.read, t.Name) {
		c.read = append(c.read, t.Name)
	}
	if !slices.Contains(c.allowed(), t) {
		return noTable(name)
	}
	return nil
}

// rows runs a statement of our own, and returns up to limit rows.
func (c *call) rows(sql string, limit int) ([][]any, error) {
	raw := &rawRows{limit: limit}
	err := c.run(c.ctx, fmt.Sprintf("%s LIMIT %d", sql, limit), nil, raw, true)
	return raw.rows, err
}

// peek is rows for a table that the account may be unable to read, as when it has only a view of it.
// After [errDenied] the transaction goes on.
func (c *call) peek(sql string, limit int) ([][]any, error) {
	if c.dialect != sqltext.Postgres {
		return c.rows(sql, limit)
	}
	if err := c.run(c.ctx, "SAVEPOINT peek", nil, &rawRows{}, true); err != nil {
		return nil, err
	}
	rows, err := c.rows(sql, limit)
	if errors.Is(err, errDenied) {
		if err := c.run(c.ctx, "ROLLBACK TO peek", nil, &rawRows{}, true); err != nil {
			return nil, err
		}
	}
	return rows, err
}

// quoted spells a table's name for a statement.
func (c *call) quoted(t *Table) string {
	return c.dialect.Quote(t.schema) + "." + c.dialect.Quote(t.bare)
}
