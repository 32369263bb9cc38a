package redact_test

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"

	"github.com/redactkit/redactkit/redact"
)

func TestAValueIsQuotedForItsPlaceInSQL(t *testing.T) {
	config, err := redact.ParseConfig("test", []byte("[redaction.tool_egress.run]\nrestore_args = true"))
	if err != nil {
		t.Fatal(err)
	}
	m, err := redact.New(config, nil)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = m.Close() })
	session := m.Session("ann", "chat")
	masked, err := session.RedactJSON(t.Context(), []byte(`{"last_name":"O'Reilly","password":"a\\b9-Xq71","first_name":"Ondrel"}`))
	var tokens map[string]string
	if err != nil || json.Unmarshal(masked, &tokens) != nil {
		t.Fatal(err)
	}
	spell := strings.NewReplacer("NAME", tokens["last_name"], "SLASHED", tokens["password"], "PLAIN", tokens["first_name"])
	const denied = ""
	for _, c := range []struct{ key, text, want string }{
		{"sql", "SELECT 1 FROM t WHERE a = 'NAME'", "SELECT 1 FROM t WHERE a = 'O''Reilly'"},
		{"sql", "SELECT 'it''s', 1 /* ' */ FROM t WHERE a LIKE '%NAME%'", "SELECT 'it''s', 1 /* ' */ FROM t WHERE a LIKE '%O''Reilly%'"},
		{"query", "update t set a = NAME", "update t set a = 'O''Reilly'"},
		{"statement", `INSERT INTO t VALUES ("NAME")`, `INSERT INTO t VALUES ("O'Reilly")`},
		{"sql", "SELECT 'PLAIN' -- PLAIN", "SELECT 'Ondrel' -- Ondrel"},
		{"query", "books by NAME", "books by O'Reilly"},
		{"body", "Select NAME from the list", "Select O'Reilly from the list"},
		{"sql", "SELECT 'SLASHED'", denied},
		{"sql", `SELECT 'a\', 'NAME'`, denied},
		{"sql", "SELECT $$NAME$$", denied},
		{"sql", "SELECT 'NAME', NAME", denied},
	} {
		args, _ := json.Marshal(map[string]string{c.key: spell.Replace(c.text)})
		call := &redact.ToolCall{Tool: "run", Args: args}
		err := session.BeforeCall(t.Context(), call)
		if _, isDenial := errors.AsType[*redact.EgressError](err); isDenial != (c.want == denied) {
			t.Errorf("%s: %v", c.text, err)
		}
		if err != nil {
			continue
		}
		var got map[string]string
		if json.Unmarshal(call.Args, &got) != nil || got[c.key] != c.want {
			t.Errorf("%s became %s", c.text, call.Args)
		}
		echo, err := session.AfterCall(t.Context(), call, call.Args)
		if err != nil || strings.Contains(string(echo), "Reilly") {
			t.Errorf("the echo of %s is %s: %v", c.text, echo, err)
		}
	}
}
