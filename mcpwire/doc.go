// Package mcpwire puts redaction on every route of the Model Context Protocol.
// A [Guard] says whose session it is, and then stands in one of these places:
//
//   - in front of another program's server, a [Command] or a [Remote], serving
//     stdio with [Guard.ServeStdio] or Streamable HTTP with [Guard.Handler];
//   - inside a server or a client of the official Go SDK, with
//     [Guard.WrapServer] or [Guard.WrapClient];
//   - behind tools of your own, with [Guard.NewServer].
//
// Everything that a server sends is redacted, except the protocol's own words,
// and what cannot be read is dropped. Tokens in a call's arguments become real
// values only as the config's tool_egress allows.
package mcpwire
