package sqlschema

import (
	"database/sql"
	"path/filepath"
	"strings"
	"sync"
	"testing"

	_ "github.com/mattn/go-sqlite3"
)

func notes(version int, more ...string) Schema {
	statements := append([]string{`CREATE TABLE IF NOT EXISTS notes (body TEXT)`}, more...)
	return Schema{VersionTable: "notes_format", Version: version, Statements: statements}
}

// checkEnsure checks the promises that both databases keep.
func checkEnsure(t *testing.T, db *sql.DB, ensure func(Schema) error) {
	const invalid = `NOT SQL`
	if ensure(notes(7, invalid)) == nil {
		t.Fatal("a failed statement went unreported")
	}

	// The failure must not have recorded version 7.
	var starting sync.WaitGroup
	for range 8 {
		starting.Go(func() {
			if err := ensure(notes(1)); err != nil {
				t.Error(err)
			}
		})
	}
	starting.Wait()
	if _, err := db.ExecContext(t.Context(), `INSERT INTO notes VALUES ('a')`); err != nil {
		t.Fatal(err)
	}

	if err := ensure(notes(1, invalid)); err != nil {
		t.Errorf("statements ran although the tables exist: %v", err)
	}
	err := ensure(notes(2))
	if err == nil || !strings.Contains(err.Error(), "has format 1, and this release reads format 2") {
		t.Errorf("another version gives %v", err)
	}
}

func TestEnsureSQLite(t *testing.T) {
	// With no busy timeout, only the retry lets the concurrent callers succeed.
	db, err := sql.Open("sqlite3", "file:"+filepath.Join(t.TempDir(), "notes.db")+"?_busy_timeout=0")
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = db.Close() })
	checkEnsure(t, db, func(s Schema) error { return s.EnsureSQLite(t.Context(), db) })
}
