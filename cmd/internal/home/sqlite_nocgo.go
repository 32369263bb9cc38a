//go:build !cgo

package home

// SQLite is written in C, and Go leaves it out when it finds no C compiler.
const hasSQLite = false
