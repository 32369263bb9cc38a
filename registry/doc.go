// Package registry has the types through which a tool that reads tables works
// with the rules of package redact, without importing it.
//
// To mask columns in the results of someone else's tool, describe it as a
// [Source]: which table a call returns, and where in the result its records are.
// A db_field rule then names that source and a column. [BuiltIn] returns the
// sources that need no description.
//
// To write a tool of your own, fill in a [Tool], and serve it with package mcpwire.
// Each [Call] brings a [Masking], which tells the tool whether a column is masked
// and resolves a token that is given as a filter. A tool that reads files asks
// for a [FileMasking].
//
// A [Selection] is the filters, groups and aggregates that the tools of packages
// dbconn and filesrc take.
package registry
