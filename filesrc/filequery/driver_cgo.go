//go:build cgo

package filequery

// This is dbconn's SQLite, which must share the memory. Without cgo it would
// only take the name of the vault's driver, and the program would not start.
import _ "github.com/mattn/go-sqlite3"
