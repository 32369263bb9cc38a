package jsonpath

import (
	"strings"
	"testing"

	"github.com/redactkit/redactkit/internal/jsontape"
)

func selected(path string) (string, error) {
	tape, _ := jsontape.Parse(`{"a":[{"b":1},{"b":{"b":2}}],"x-y":3,"地.址":4,"c\\d":5}`)
	p, err := Parse(path, strings.ToLower)
	var values []string
	for _, n := range p.Select(&tape, 0, tape.Text) {
		values = append(values, tape.Raw(n))
	}
	return strings.Join(values, " "), err
}

func TestSelect(t *testing.T) {
	for path, want := range map[string]string{
		"$.A[0].b": "1", "$.a[*].b.*": "2", "$..b": `1 {"b":2} 2`, "$.a..b..b": "2", "$..['x-y']": "3", "$.x-y": "3", "$['地.址']": "4", `$['c\d']`: "5", "$.a[2]": "",
	} {
		if got, err := selected(path); got != want || err != nil {
			t.Errorf("%s gave %q, %v; want %q", path, got, err, want)
		}
	}
	for _, path := range []string{"a", "$.", "$.地址", "$[?(@.a)]", "$[1:2]", "$[-1]", "$" + strings.Repeat(".a", 65)} {
		if _, err := selected(path); err == nil {
			t.Errorf("%s was accepted", path)
		}
	}
}

func FuzzParse(f *testing.F) {
	f.Add("$..a[*]['b'].*[0]")
	f.Fuzz(func(t *testing.T, path string) {
		if _, err := selected(path); err != nil && grammar.MatchString(path) && len(path) < maxSteps {
			t.Fatalf("a path of the grammar was refused: %v", err)
		}
	})
}
