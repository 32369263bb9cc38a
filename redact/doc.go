// Package redact keeps personal data and secrets out of an LLM's context.
// Sensitive values become tokens on the way to the LLM, and come back only for
// whoever may see them. What cannot be inspected is refused: a method that
// returns an error returns no output.
//
// # Mask and restore
//
// Make one [Manager] for the program, and one [Session] for each conversation of
// an owner, the user or tenant whose data it is. The zero [Config] has the
// default rules and keeps values in memory.
//
//	m, err := redact.New(redact.Config{}, nil)
//	s := m.Session("alice", "chat-1")
//	safe, err := s.Redact(ctx, "Mail mei@example.com")
//	text, err := s.Restore(ctx, askLLM(safe), redact.Recipient{ID: "alice"})
//
// [Session.RedactJSON] changes values and nothing else, [Value] masks a struct,
// and [Session.RestoreWriter] restores a stream. Put [Instructions] in the system
// prompt so that the LLM copies tokens whole. Package llmhttp does all of this
// inside an HTTP client.
//
// # Call tools
//
// A Session is a [ToolInterceptor]. Call BeforeCall before each tool, which
// gives it real values only if [Config.ToolEgress] says so, and AfterCall on
// its result, which applies the field rules for that tool.
//
// # Change the rules
//
// [ParseConfig] reads the [redaction] table of a TOML file, and
// [Manager.Reload] swaps the rules while calls run. [Manager.SetOwnerRules] adds
// a tenant's own.
//
// # Keep and erase values
//
// To keep tokens across restarts or share them between processes, give [Options]
// a key and a [Vault] such as the one in package sqlvault. [Manager.Shared] is
// for documents that are masked once and indexed. [Manager.Erase] erases one
// person, and [Session.Forget] one conversation.
//
// # Watch it work
//
// [Options.Observer] gets counts and times for each call, and [Options.Audit] a
// line for each token and each reveal. [Manager.LogHandler] masks your own logs.
// Package leaktest fails a test if a value reaches the LLM.
package redact

// Instructions tells an LLM what tokens are.
const Instructions = "Text of the form <REDACT:CATEGORY:HASH> stands for a hidden value: equal tokens are equal values, " +
	"so copy a token exactly and whole wherever you would use its value, and never guess, shorten or invent one."
