package gateway

import (
	"context"
	"database/sql"
	"fmt"
	"io"
	"regexp"
	"sync/atomic"
	"time"

	"github.com/redactkit/redactkit/internal/sqlschema"
)

// storedObjects records which tenant made each response, conversation or batch that a
// provider keeps under the operator's account.
type storedObjects struct {
	db       *sql.DB
	prunedAt atomic.Int64
}

// keepStoredFor is a little longer than providers keep a response.
const keepStoredFor = 35 * 24 * time.Hour

var storedSchema = sqlschema.Schema{
	VersionTable: "redactkit_stored_format",
	Version:      1,
	Statements: []string{
		`CREATE TABLE IF NOT EXISTS redactkit_stored (id TEXT PRIMARY KEY, tenant TEXT NOT NULL, used BIGINT NOT NULL)`,
	},
}

func openStoredObjects(ctx context.Context, db *sql.DB, isPostgres bool) (*storedObjects, error) {
	var err error
	if isPostgres {
		err = storedSchema.EnsurePostgres(ctx, db, "INTEGER")
	} else {
		err = storedSchema.EnsureSQLite(ctx, db)
	}
	if err != nil {
		return nil, fmt.Errorf("opening the table of stored responses: %w", err)
	}
	return &storedObjects{db: db}, nil
}

func (s *storedObjects) add(ctx context.Context, id, tenant string) error {
	ctx, cancel := context.WithTimeout(ctx, queryTimeout)
	defer cancel()
	now := time.Now()
	const insert = `INSERT INTO redactkit_stored (id, tenant, used) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING`
	if _, err := s.db.ExecContext(ctx, insert, id, tenant, now.Unix()); err != nil {
		return err
	}
	if today := now.Unix() / 86400; s.prunedAt.Swap(today) == today {
		return nil
	}
	_, err := s.db.ExecContext(ctx, `DELETE FROM redactkit_stored WHERE used < $1`, now.Add(-keepStoredFor).Unix())
	return err
}

// belongsTo also counts as a use of the object, which keeps its record.
func (s *storedObjects) belongsTo(ctx context.Context, id, tenant string) (bool, error) {
	ctx, cancel := context.WithTimeout(ctx, queryTimeout)
	defer cancel()
	const touch = `UPDATE redactkit_stored SET used = $1 WHERE id = $2 AND tenant = $3`
	result, err := s.db.ExecContext(ctx, touch, time.Now().Unix(), id, tenant)
	if err != nil {
		return false, err
	}
	count, err := result.RowsAffected()
	return count > 0, err
}

// An idWatcher reports the id of the object in a reply, plain or streamed, before the client reads it.
type idWatcher struct {
	io.ReadCloser
	found func(id string) // nil once the search is over
	start []byte
}

var objectID = regexp.MustCompile(`"id"\s*:\s*"((?:resp|conv|msgbatch)[_-][\w=-]+)"`)

const maxBytesBeforeID = 64 << 10

func (w *idWatcher) Read(p []byte) (int, error) {
	n, err := w.ReadCloser.Read(p)
	if w.found == nil {
		return n, err
	}
	w.start = append(w.start, p[:n]...)
	match := objectID.FindSubmatch(w.start)
	if match != nil {
		w.found(string(match[1]))
	}
	if match != nil || len(w.start) > maxBytesBeforeID {
		w.found = nil
		w.start = nil
	}
	return n, err
}
