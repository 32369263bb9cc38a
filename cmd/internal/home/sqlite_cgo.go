//go:build cgo

package home

import _ "github.com/mattn/go-sqlite3" // the vault's driver

const hasSQLite = true
