// Package registry says which tool returns which table, and where in its
// result the records are. A db_field rule names a [Source] and needs nothing
// more to find a column.
//
// It also holds the two types through which a tool works with redaction
// without importing it: [Tool], and [Masking], which package redact implements.
package registry
