package policy

import (
	"context"
	"database/sql"
	"encoding/json"
	"fmt"

	"github.com/redactkit/redactkit/internal/sqlschema"
)

// A Store keeps policies in SQLite or PostgreSQL, for any number of processes.
type Store struct{ db *sql.DB }

var schema = sqlschema.Schema{
	VersionTable: "redactkit_policy_format",
	Version:      1,
	Statements: []string{
		`CREATE TABLE IF NOT EXISTS redactkit_policy_tenants (tenant TEXT PRIMARY KEY)`,
		`CREATE TABLE IF NOT EXISTS redactkit_policies (
			tenant TEXT NOT NULL, name TEXT NOT NULL, version INTEGER NOT NULL,
			status TEXT NOT NULL, body TEXT NOT NULL, created TEXT NOT NULL,
			PRIMARY KEY (tenant, name, version))`,
	},
}

// Open creates the tables if they are not there.
func Open(ctx context.Context, db *sql.DB, isPostgres bool) (*Store, error) {
	var err error
	if isPostgres {
		err = schema.EnsurePostgres(ctx, db, "INTEGER")
	} else {
		err = schema.EnsureSQLite(ctx, db)
	}
	if err != nil {
		return nil, fmt.Errorf("opening the policy store: %w", err)
	}
	return &Store{db}, nil
}

// All returns every version of a tenant's policies, by name and then by number.
func (s *Store) All(ctx context.Context, tenant string) ([]Version, error) {
	return selectVersions(ctx, s.db, `tenant = $1`, tenant)
}

// Versions returns a policy's versions, in order. There is at least one.
func (s *Store) Versions(ctx context.Context, tenant, name string) ([]Version, error) {
	versions, err := selectPolicy(ctx, s.db, tenant, name)
	if err != nil {
		return nil, err
	}
	if len(versions) == 0 {
		return nil, errNotFound
	}
	return versions, nil
}

// Active returns a policy's active version, or [ErrUnknown].
func (s *Store) Active(ctx context.Context, tenant, name string) (Version, error) {
	if !validName.MatchString(name) {
		return Version{}, ErrUnknown
	}
	versions, err := selectVersions(ctx, s.db, `tenant = $1 AND name = $2 AND status = 'ACTIVE'`, tenant, name)
	if err != nil {
		return Version{}, err
	}
	if len(versions) != 1 {
		return Version{}, ErrUnknown
	}
	return versions[0], nil
}

// A querier is a *sql.DB or a *sql.Tx.
type querier interface {
	QueryContext(ctx context.Context, query string, args ...any) (*sql.Rows, error)
}

func selectPolicy(ctx context.Context, from querier, tenant, name string) ([]Version, error) {
	if !validName.MatchString(name) {
		return nil, nil // and PostgreSQL would refuse a name that is not UTF-8
	}
	return selectVersions(ctx, from, `tenant = $1 AND name = $2`, tenant, name)
}

func selectVersions(ctx context.Context, from querier, where string, args ...any) ([]Version, error) {
	rows, err := from.QueryContext(ctx, `SELECT name, version, status, body, created FROM redactkit_policies
		WHERE status <> 'DELETED' AND `+where+` ORDER BY name, version`, args...)
	if err != nil {
		return nil, err
	}
	defer func() { _ = rows.Close() }()
	var versions []Version
	for rows.Next() {
		v := Version{EnabledCategories: []string{"N", "T", "E", "A", "I", "C", "P", "K", "B"}}
		if err := rows.Scan(&v.Name, &v.Version, &v.Status, &v.bodyJSON, &v.CreatedAt); err != nil {
			return nil, err
		}
		if err := json.Unmarshal([]byte(v.bodyJSON), &v.Body); err != nil {
			return nil, err
		}
		versions = append(versions, v)
	}
	return versions, rows.Err()
}
