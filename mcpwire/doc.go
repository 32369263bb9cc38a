// Package mcpwire masks what a Model Context Protocol (MCP) server sends, so that
// the client's LLM reads tokens in place of personal data and secrets.
//
// Start with a [Guard], which names the rules, the owner and the session:
//
//	guard := mcpwire.Guard{Manager: m, Owner: "alice", Session: "chat-1", Server: "crm"}
//
// Then put it in one of these places:
//
//   - in front of another program's server, a [Command] or a [Remote], serving
//     stdio with [Guard.ServeStdio] or Streamable HTTP with [Guard.Handler];
//   - inside a server or a client of the official Go SDK, with
//     [Guard.WrapServer] or [Guard.WrapClient];
//   - behind tools of your own, with [Guard.NewServer].
//
// Everything that a server sends is masked, except the protocol's own words,
// and what cannot be read is dropped. Tokens in a call's arguments become real
// values only as the config's tool_egress allows.
package mcpwire
