// Package e2e has only tests: they build the two binaries, and drive them as
// users and real MCP clients do.
package e2e
