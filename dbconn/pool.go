package dbconn

import (
	"context"
	"slices"
	"strings"
	"sync"
	"time"
)

// A connection is an engine with what it has read of the schema. One call uses it at a time.
type connection struct {
	engine
	settings settings
	opened   time.Time
	// idle closes the connection if it stays in the pool.
	idle *time.Timer

	schemaVersion string
	all           []*Table
}

// settings are those of a source that a connection is made with.
type settings struct {
	driver, url, role string
	timeout           time.Duration
	respectPrivileges bool
	// allowedFunctions is here since a view's calls are checked once for a connection.
	allowedFunctions string
}

func (s Source) settings() settings {
	return settings{s.Driver, s.URL, s.Role, s.timeout(), s.RespectPrivileges, strings.Join(s.AllowedFunctions, " ")}
}

const (
	maxIdle     = 8
	maxIdleTime = time.Minute
	// maxAge bounds how long a revoked password keeps working, and how old a sample of documents gets.
	maxAge = 5 * time.Minute
)

// A pool keeps idle connections. A nil pool keeps none.
type pool struct {
	mu   sync.Mutex
	idle []*connection
}

// begin returns a connection in a new transaction, whose list of relations is current.
func (p *pool) begin(ctx context.Context, s Source) (*connection, error) {
	if conn := p.take(func(conn *connection) bool { return conn.settings == s.settings() }); conn != nil {
		if conn.refresh(ctx) == nil {
			return conn, nil
		}
		conn.close() // the server may have restarted
	}
	open := map[string]func(context.Context, Source) (engine, error){
		"postgres": openPostgres, "mysql": openMySQL, "sqlite": openSQLite,
	}[s.Driver]
	e, err := open(ctx, s)
	if err != nil {
		return nil, err
	}
	conn := &connection{engine: e, settings: s.settings(), opened: time.Now()}
	if err := conn.refresh(ctx); err != nil {
		conn.close()
		return nil, err
	}
	return conn, nil
}

func (conn *connection) refresh(ctx context.Context) error {
	version, err := conn.begin(ctx)
	if err != nil || conn.all != nil && version == conn.schemaVersion {
		return err
	}
	conn.schemaVersion = version
	conn.all, err = conn.relations(ctx)
	return err
}

// end rolls back, and keeps the connection if it is fit for another call.
func (p *pool) end(ctx context.Context, conn *connection) {
	if p == nil || ctx.Err() != nil || time.Since(conn.opened) > maxAge || conn.rollback(ctx) != nil || !p.put(conn) {
		conn.close()
	}
}

func (p *pool) put(conn *connection) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	if len(p.idle) == maxIdle {
		return false
	}
	p.idle = append(p.idle, conn)
	conn.idle = time.AfterFunc(maxIdleTime, func() {
		if p.take(func(other *connection) bool { return other == conn }) != nil {
			conn.close()
		}
	})
	return true
}

// close closes the idle connections.
func (p *pool) close() {
	isAny := func(*connection) bool { return true }
	for conn := p.take(isAny); conn != nil; conn = p.take(isAny) {
		conn.close()
	}
}

// take removes and returns an idle connection that passes a test, or returns nil.
func (p *pool) take(test func(*connection) bool) *connection {
	if p == nil {
		return nil
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	i := slices.IndexFunc(p.idle, test)
	if i < 0 {
		return nil
	}
	conn := p.idle[i]
	p.idle = slices.Delete(p.idle, i, i+1)
	conn.idle.Stop()
	return conn
}
