// Package sqlschema creates a store's tables on first use and checks their version on every later use.
//
// Any number of processes may open one database at once. If the tables exist, nothing is written, so an account
// that may not create tables can still use them.
package sqlschema

import (
	"context"
	"database/sql"
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"time"
)

// A Schema is one store's tables.
type Schema struct {
	// VersionTable names the one-row table that records Version. This package creates it.
	VersionTable string
	// Version is the only format that the caller can read.
	Version int
	// Statements create the other tables and the indexes. Each must be safe to run again (IF NOT EXISTS).
	Statements []string
}

// busyTimeout bounds how long EnsureSQLite retries while another process has the database locked.
const busyTimeout = 30 * time.Second

// EnsureSQLite creates the tables in an SQLite database if they are missing, and fails if they have another version.
// The statements run outside a transaction, so they may include a PRAGMA.
func (s Schema) EnsureSQLite(ctx context.Context, db *sql.DB) error {
	create := func() error { return execAll(ctx, db, s.allStatements("INTEGER")) }
	deadline := time.Now().Add(busyTimeout)
	for {
		// Switching to WAL mode ignores the driver's busy timeout, so processes that start together must retry.
		err := s.ensure(ctx, db, create)
		if err == nil || !isBusy(err) || time.Now().After(deadline) {
			return err
		}
		time.Sleep(time.Duration(5+rand.IntN(45)) * time.Millisecond)
	}
}

// isBusy goes by SQLite's own wording, since each driver has its own error type.
func isBusy(err error) bool { return strings.Contains(err.Error(), "is locked") }

// EnsurePostgres creates the tables in a PostgreSQL database if they are missing, and fails if they have another
// version. The version table's two columns have the type integerType, such as "INTEGER" or "BIGINT".
func (s Schema) EnsurePostgres(ctx context.Context, db *sql.DB, integerType string) error {
	return s.ensure(ctx, db, func() error {
		tx, err := db.BeginTx(ctx, nil)
		if err != nil {
			return err
		}
		defer func() { _ = tx.Rollback() }() // does nothing after a commit

		// IF NOT EXISTS fails when two hosts run it at once, so they take turns.
		if _, err := tx.ExecContext(ctx, `SELECT pg_advisory_xact_lock(hashtext('redactkit'))`); err != nil {
			return err
		}
		if err := execAll(ctx, tx, s.allStatements(integerType)); err != nil {
			return err
		}
		return tx.Commit()
	})
}

// ensure calls create if the version cannot be read, and then checks the version.
func (s Schema) ensure(ctx context.Context, db *sql.DB, create func() error) error {
	version, err := s.storedVersion(ctx, db)
	if err != nil {
		if err := create(); err != nil {
			return err
		}
		version, err = s.storedVersion(ctx, db)
		if err != nil {
			return err
		}
	}
	if version != s.Version {
		return fmt.Errorf("it has format %d, and this release reads format %d", version, s.Version)
	}
	return nil
}

func (s Schema) storedVersion(ctx context.Context, db *sql.DB) (int, error) {
	var version int
	err := db.QueryRowContext(ctx, `SELECT version FROM `+s.VersionTable).Scan(&version)
	return version, err
}

// allStatements writes the version last, so a readable version proves that every table exists.
func (s Schema) allStatements(integerType string) []string {
	return slices.Concat(s.Statements, []string{
		fmt.Sprintf(`CREATE TABLE IF NOT EXISTS %s (id %s PRIMARY KEY, version %[2]s NOT NULL)`,
			s.VersionTable, integerType),
		fmt.Sprintf(`INSERT INTO %s VALUES (1, %d) ON CONFLICT DO NOTHING`, s.VersionTable, s.Version),
	})
}

// An executor is a *sql.DB or a *sql.Tx.
type executor interface {
	ExecContext(ctx context.Context, query string, args ...any) (sql.Result, error)
}

func execAll(ctx context.Context, db executor, statements []string) error {
	for _, statement := range statements {
		if _, err := db.ExecContext(ctx, statement); err != nil {
			return err
		}
	}
	return nil
}
