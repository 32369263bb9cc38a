package redact

import (
	"slices"
	"testing"

	"github.com/redactkit/redactkit/internal/testutil/corpus"
	"github.com/redactkit/redactkit/internal/testutil/must"
	"github.com/redactkit/redactkit/redact/internal/profiles"
)

// withoutRecogniser is the default config less the profile names_in_text.
func withoutRecogniser() Config {
	return Config{Profiles: slices.DeleteFunc(profiles.Default(), func(name string) bool { return name == "names_in_text" })}
}

// The ratio is the time of a whole Redact in a new session with the recogniser, over that without it.
func BenchmarkRecogniser(b *testing.B) {
	run := func(b *testing.B, text string) {
		redactWith := func(cfg Config) func() {
			m := newManager(b, cfg, nil)
			return func() {
				s := m.Session("alice", "chat")
				must.Get(s.Redact(b.Context(), text))
				must.Do(s.Forget(b.Context()))
			}
		}
		compare(b, len(text), "time", redactWith(withoutRecogniser()), redactWith(Config{}))
	}
	eachInput(b, 1<<20, run)
	b.Run("rows", func(b *testing.B) { run(b, corpus.Rows(5000)) })
}
