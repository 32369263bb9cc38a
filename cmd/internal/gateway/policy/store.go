package policy

import (
	"cmp"
	"context"
	"database/sql"
	"encoding/json"
	"fmt"
	"net/http"
	"slices"
)

// A version's life is DRAFT, ACTIVE, ARCHIVED, and ACTIVE again after a rollback.
const (
	StatusDraft    = "DRAFT"
	StatusActive   = "ACTIVE"
	StatusArchived = "ARCHIVED"
)

// A Version is one of a policy's, numbered from 1.
type Version struct {
	Name    string `json:"name"`
	Version int    `json:"version"`
	Status  string `json:"status"`
	Body
	EnabledCategories []string `json:"enabledCategories"`
	CreatedAt         string   `json:"createdAt"`

	stored string
}

// A Store keeps policies in SQLite or PostgreSQL, for any number of processes.
type Store struct{ db *sql.DB }

const formatVersion = 1

// A deleted draft leaves its row, so that its number never stands for another body.
var schema = []string{
	`CREATE TABLE IF NOT EXISTS redactkit_policy_format (id INTEGER PRIMARY KEY, version INTEGER NOT NULL)`,
	`CREATE TABLE IF NOT EXISTS redactkit_policy_tenants (tenant TEXT PRIMARY KEY)`,
	`CREATE TABLE IF NOT EXISTS redactkit_policies (
		tenant TEXT NOT NULL, name TEXT NOT NULL, version INTEGER NOT NULL, status TEXT NOT NULL, body TEXT NOT NULL, created TEXT NOT NULL,
		PRIMARY KEY (tenant, name, version))`,
	fmt.Sprintf(`INSERT INTO redactkit_policy_format VALUES (1, %d) ON CONFLICT DO NOTHING`, formatVersion),
}

// Open makes the tables if they are not there.
func Open(ctx context.Context, db *sql.DB, isPostgres bool) (*Store, error) {
	s := &Store{db}
	var version int
	read := func() error {
		return db.QueryRowContext(ctx, `SELECT version FROM redactkit_policy_format`).Scan(&version)
	}
	if read() != nil {
		statements := schema
		if isPostgres { // where IF NOT EXISTS fails if two hosts run it at once
			statements = append([]string{`SELECT pg_advisory_xact_lock(hashtext('redactkit'))`}, schema...)
		}
		err := s.transact(ctx, func(tx *sql.Tx) (err error) {
			for i := 0; i < len(statements) && err == nil; i++ {
				_, err = tx.ExecContext(ctx, statements[i])
			}
			return err
		})
		if err = cmp.Or(err, read()); err != nil {
			return nil, fmt.Errorf("opening the policy store: %w", err)
		}
	}
	if version != formatVersion {
		return nil, fmt.Errorf("the policy store has format %d, and this release reads format %d", version, formatVersion)
	}
	return s, nil
}

func (s *Store) transact(ctx context.Context, work func(*sql.Tx) error) error {
	tx, err := s.db.BeginTx(ctx, nil)
	if err != nil {
		return err
	}
	defer func() { _ = tx.Rollback() }() // nothing, after a commit
	if err := work(tx); err != nil {
		return err
	}
	return tx.Commit()
}

type querier interface {
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
}

func query(ctx context.Context, from querier, where string, args ...any) (versions []Version, _ error) {
	rows, err := from.QueryContext(ctx, `SELECT name, version, status, body, created FROM redactkit_policies
		WHERE status <> 'DELETED' AND `+where+` ORDER BY name, version`, args...)
	if err != nil {
		return nil, err
	}
	for err == nil && rows.Next() {
		v := Version{EnabledCategories: []string{"N", "T", "E", "A", "I", "C", "P", "K", "B"}}
		if err = rows.Scan(&v.Name, &v.Version, &v.Status, &v.stored, &v.CreatedAt); err == nil {
			err = json.Unmarshal([]byte(v.stored), &v.Body)
		}
		versions = append(versions, v)
	}
	return versions, cmp.Or(err, rows.Err(), rows.Close())
}

var (
	errNotFound = &Error{http.StatusNotFound, "POLICY_NOT_FOUND", "there is no such policy or version"}
	// ErrUnknown is for a run that names a policy with no active version.
	ErrUnknown = &Error{http.StatusUnprocessableEntity, "UNKNOWN_REDACTION_POLICY", "unknown redaction_policy_id"}
)

func conflict(kind, message string) error { return &Error{http.StatusConflict, kind, message} }

// All returns every version of a tenant's, by name and number.
func (s *Store) All(ctx context.Context, tenant string) ([]Version, error) {
	return query(ctx, s.db, `tenant = $1`, tenant)
}

// Versions returns a policy's, in order.
func (s *Store) Versions(ctx context.Context, tenant, name string) ([]Version, error) {
	return versionsOf(ctx, s.db, tenant, name)
}

func versionsOf(ctx context.Context, from querier, tenant, name string) (versions []Version, err error) {
	if validName.MatchString(name) {
		versions, err = query(ctx, from, `tenant = $1 AND name = $2`, tenant, name)
	}
	if err == nil && versions == nil {
		err = errNotFound
	}
	return versions, err
}

// Active returns the version that a run beginning now uses to its end.
func (s *Store) Active(ctx context.Context, tenant, name string) (Version, error) {
	if !validName.MatchString(name) {
		return Version{}, ErrUnknown
	}
	found, err := query(ctx, s.db, `tenant = $1 AND name = $2 AND status = 'ACTIVE'`, tenant, name)
	if err != nil || len(found) != 1 {
		return Version{}, cmp.Or[error](err, ErrUnknown)
	}
	return found[0], nil
}

// Find returns the version with a status, or one numbered 0.
func Find(versions []Version, status string) Version {
	if i := slices.IndexFunc(versions, func(v Version) bool { return v.Status == status }); i >= 0 {
		return versions[i]
	}
	return Version{}
}
