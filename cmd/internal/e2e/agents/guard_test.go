//go:build soak

package agents

import (
	"encoding/base64"
	"os"
	"path/filepath"
	"testing"

	"github.com/redactkit/redactkit/cmd/internal/e2e"
	"github.com/redactkit/redactkit/internal/testutil/must"
)

// These tests use no gateway: the hooks and the wrapped servers stand alone.

func TestTheHooksGuardClaudeCode(t *testing.T) {
	b := newBench(t, claude, false)
	j := &job{bench: b, tools: claude.tools(b.project)}
	b.put(filepath.Join(b.project, "customers.csv"), "name,email\nTomasz,"+customerMail+"\n")
	b.command(e2e.RedactkitPath, "hook", "install")
	blocked := func(next turn) step {
		return func(last string) turn {
			j.find(last, `blocked by \w+-file-guard`)
			return next
		}
	}
	b.converse(claude.start, "Look around",
		func(string) turn { return j.search("Tokens look") },
		func(last string) turn {
			j.find(last, `notes.md.*Tokens look like`)
			return j.search("harbour")
		},
		blocked(j.read("customers.csv")),
		blocked(j.shell("head customers.csv")),
		blocked(j.write("mail.txt", lookalike)),
		blocked(j.shell("rm .claude/settings.json")),
		blocked(turn{text: "Done."}),
	)
	b.checkNothingLeaked()
}

func TestEachClientStartsItsWrappedServers(t *testing.T) {
	for _, c := range clients {
		t.Run(c.name, func(t *testing.T) {
			b := newBench(t, c, false)
			j := &job{bench: b, tools: c.tools(b.project)}
			// Codex and Gemini CLI keep a variable of this name from a server, unless its entry names it.
			b.setenv("MASTER_KEY=" + base64.StdEncoding.EncodeToString([]byte("a made-up key of thirty-two byte")))
			b.put(filepath.Join(b.home, ".redactkit", "config.toml"), "[redaction]\nkey = 'secret://env/MASTER_KEY'\n")
			before := must.Get(os.ReadFile(b.serversFile))
			b.command(e2e.RedactkitPath, "wrap", b.serversFile, "--write-back", "crm")
			b.converse(c.start, "Look the customer up",
				func(string) turn { return j.mcp("crm", "lookup", object{}) },
				func(last string) turn {
					return j.mcp("crm", "save", object{"text": j.find(last, `customer=(<REDACT:\S+>)`)})
				},
				func(string) turn { return turn{text: "Done."} },
			)
			b.checkNothingLeaked()
			if saved, _ := os.ReadFile(filepath.Join(b.project, "crm.txt")); string(saved) != customerMail {
				t.Errorf("the server saved %q", saved)
			}
			b.command(e2e.RedactkitPath, "unwrap", b.serversFile)
			// Codex and opencode add settings of their own to the file.
			if after := must.Get(os.ReadFile(b.serversFile)); string(after) != string(before) && c.name != "codex" && c.name != "opencode" {
				t.Errorf("unwrapped, the file is\n%s", after)
			}
		})
	}
}
