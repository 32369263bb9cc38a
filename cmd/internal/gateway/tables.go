package gateway

import (
	"context"
	"database/sql"
	"time"

	"github.com/redactkit/redactkit/cmd/internal/gateway/policy"
)

// queryTimeout bounds the wait for a database that has stopped answering.
const queryTimeout = 5 * time.Second

// tables are what the gateway keeps beside the vault.
type tables struct {
	db       *sql.DB
	policies *policy.Store
	stored   *storedObjects
}

func openTables(ctx context.Context, db *sql.DB, isPostgres bool) (*tables, error) {
	policies, err := policy.Open(ctx, db, isPostgres)
	if err != nil {
		return nil, err
	}
	stored, err := openStoredObjects(ctx, db, isPostgres)
	if err != nil {
		return nil, err
	}
	return &tables{db: db, policies: policies, stored: stored}, nil
}

// EnsureTables makes the gateway's tables in a vault's database, if they are missing.
func EnsureTables(ctx context.Context, db *sql.DB, isPostgres bool) error {
	_, err := openTables(ctx, db, isPostgres)
	return err
}

// currentTables returns the tables in the vault that the home has now. Those of a private gateway are nil.
func (g *Gateway) currentTables(ctx context.Context) (*tables, error) {
	if g.Private {
		return &tables{}, nil
	}
	db, isPostgres, err := g.runtime.Database(ctx)
	if err != nil {
		return nil, err
	}
	if last := g.opened.Load(); last != nil && last.db == db {
		return last, nil
	}
	ctx, cancel := context.WithTimeout(ctx, 6*queryTimeout)
	defer cancel()
	opened, err := openTables(ctx, db, isPostgres)
	if err == nil {
		g.opened.Store(opened)
	}
	return opened, err
}
