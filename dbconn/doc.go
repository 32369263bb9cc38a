// Package dbconn gives agents read-only SQL on PostgreSQL, MySQL, MariaDB and
// SQLite, and a description of the schema that tells them what they may touch.
//
// [Tools] offers it all to an MCP server. The methods of [Source] do the same
// in a program. They return real values: what makes those safe is redaction of
// the result, and the [registry.Masking] that a method takes is how it keeps
// aliases, views and expressions from getting round that. With a nil Masking no
// column counts as masked.
//
// Every call makes a connection of its own, in a read-only transaction that is
// never committed. SQLite needs cgo.
package dbconn
