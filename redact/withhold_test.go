package redact

import (
	"errors"
	"strings"
	"testing"
)

func TestBrokenJSONInACellWithholdsNothing(t *testing.T) {
	for _, config := range []string{
		rule("db_field", "source = 'db'\nfields = ['customers.nick']"), rule("json_path", "match_tool = 'db_select'\npaths = ['$.rows[*].nick']"),
	} {
		after := func(result string) (string, error) {
			out, err := newSession(t, config).AfterCall(t.Context(), &ToolCall{Tool: "db_select", Args: []byte(`{"table":"customers"}`)}, []byte(result))
			return string(out), err
		}
		const broken = `"{\"a\": 1 ! \"nick\" is \"zed\"}"`
		if out, err := after(`{"rows":[{"nick":"al","note":` + broken + `}]}`); err != nil || strings.Contains(out, `"al"`) {
			t.Error(out, err)
		}
		if out, err := after(`{"status":"ok","table":` + broken + `}`); !errors.Is(err, ErrWithheld) {
			t.Error(out, err)
		}
	}
}
