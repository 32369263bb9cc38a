//go:build !cgo

package home

// Without a C compiler the vault's driver is SQLite translated to Go. Its files and locks are the same.
import _ "github.com/ncruces/go-sqlite3/driver"

const sqliteOptions = "_pragma=busy_timeout(30000)&_pragma=secure_delete(on)&_pragma=synchronous(normal)"
