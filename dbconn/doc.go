// Package dbconn gives an LLM read-only SQL on PostgreSQL, MySQL, MariaDB and SQLite, without
// showing it the columns that hold personal data.
//
// Describe a database as a [Source]. Then either give [Tools] to an MCP server, or call
// [Source.Query], [Source.Select] and [Source.Tables] yourself.
//
// The methods return real values, so pass their result to the session's AfterCall. Through the
// [registry.Masking] that it takes, a method tells the session which stored column each value
// came from, through any alias, join or view. A query that could spell a masked value out, as
// LIKE or a substring can, is refused. With a nil Masking no column counts as masked.
//
// To see what is masked and why, use [Source.CheckColumns] and [Source.Unmatched]. To have the
// masked columns' values hidden in other texts too, use [Source.Learn].
//
// Every call runs in a read-only transaction that is never committed. [Tools] keep their
// connections between calls; each method makes its own.
//
// SQLite needs cgo, and its driver registers itself with database/sql as "sqlite3". The build tag
// redactkit_nosqlite leaves it out.
package dbconn
