//go:build cgo

package home

import _ "github.com/mattn/go-sqlite3" // the vault's driver

const sqliteOptions = "_busy_timeout=30000&_secure_delete=on&_synchronous=NORMAL"
