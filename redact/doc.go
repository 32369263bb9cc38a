// Package redact keeps personal data and secrets out of a language model's
// context. Sensitive values become tokens on the way to the model, and come
// back only for whoever may see them. What cannot be inspected is refused: a
// method that returns an error returns no output.
//
// # Text
//
// Make one [Manager] for the program and one [Session] for each conversation.
// The zero [Config] has the default profiles and keeps values in memory.
//
//	m, err := redact.New(redact.Config{}, nil)
//	s := m.Session("alice", "chat-1")
//	safe, err := s.Redact(ctx, "Mail mei@example.com")
//	text, err := s.Restore(ctx, askModel(safe), redact.Recipient{ID: "alice"})
//
// [Session.RedactJSON] changes values and nothing else, and
// [Session.RestoreWriter] restores a stream. Put [Instructions] in the system
// prompt so that the model copies tokens whole.
//
// # Tools
//
// A Session is a [ToolInterceptor]. Call BeforeCall before each tool, which
// gives it real values only if [Config.ToolEgress] says so, and AfterCall on
// its result, which applies the field rules for that tool.
//
// # Rules and storage
//
// [ParseConfig] reads the [redaction] table of a TOML file, and
// [Manager.Reload] swaps the rules while calls run. To keep tokens across
// restarts or share them between processes, give [Options] a key and a [Vault]
// such as the one in package sqlvault.
package redact

// Instructions tells a model what tokens are.
const Instructions = "Text of the form <REDACT:CATEGORY:HASH> stands for a hidden value: equal tokens are equal values, " +
	"so copy a token exactly and whole wherever you would use its value, and never guess, shorten or invent one."
