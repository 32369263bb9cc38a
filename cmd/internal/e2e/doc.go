// Package e2e builds the two binaries, and drives them as users and real MCP clients do.
//
// Its exported names are the test harness: [Main] builds the binaries, and each test runs them in a [Home] of its
// own. Tests that need a provider's SDK or a browser use the harness from the nested module in clients.
package e2e
