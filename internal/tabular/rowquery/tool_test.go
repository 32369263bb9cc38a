package rowquery

import (
	"slices"
	"testing"

	"github.com/redactkit/redactkit/registry"
)

func TestParseArgsReadsQuotedJSON(t *testing.T) {
	var args struct {
		registry.Selection
		Table string `json:"table"`
		Limit int    `json:"limit"`
	}
	err := ParseArgs([]byte(`{"table": "7", "limit": "2", "columns": "[\"a\"]"}`), &args)
	if err != nil || args.Table != "7" || args.Limit != 2 || !slices.Equal(args.Columns, []string{"a"}) {
		t.Errorf("got %+v, %v", args, err)
	}
	for _, wrong := range []string{`{"limit": "ten"}`, `{"limit": ""}`, `{"limit": "[1]"}`, `{"limits": "2"}`} {
		if ParseArgs([]byte(wrong), &args) == nil {
			t.Errorf("%s was accepted", wrong)
		}
	}
}
