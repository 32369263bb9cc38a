package customrules

import (
	"encoding/json"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"strings"
	"testing"
	"unicode/utf8"

	"github.com/redactkit/redactkit/internal/testutil/must"
	"github.com/redactkit/redactkit/redact"
)

func TestHeuristic(t *testing.T) {
	for _, c := range [][3]string{
		{"EMP-2024-0133 EMP-2025-0007", "", `\bEMP-\d{4}-\d{4}\b`},
		{"EMP-2024-0133 ＥＭＰ－２０２５－０００７", "INV-2024-0133", `\bEMP-\d{4}-\d{4}\b`},
		{"AB.12x CDEF.345y", "", `\b[A-Z]{2,4}\.\d{2,3}[a-z]\b`},
		{"C1234 D5678", "C123456", `\b[A-Z]\d{4}\b`},
		{"a1B2-77 9xyZ-k1", "", `\b[A-Za-z0-9]{4}-[A-Za-z0-9]{2}\b`},
		{"INTAB12 INT9XYZ", "", `\bINT[A-Za-z0-9]{4}\b`},
		{"#1234 #9876", "", `#\d{4}\b`},
		{"K7Q 9ZT", "", `\b(?:\d[A-Za-z0-9]{2}|[A-Za-z]\d[A-Za-z0-9]|[A-Za-z]{2}\d)\b`},
		{"契約第12号 契約第345号", "", `契約第\d{2,3}号`},
		{"A-1 B/2", "", ""},
		{"AB-12 AB-34", "AB-56", ""},
	} {
		s := must.Get(Suggest(t.Context(), nil, Examples{strings.Fields(c[0]), strings.Fields(c[1])}))
		got := ""
		if s.Pattern != nil {
			got = *s.Pattern
		}
		if got != c[2] || s.AllOK != (got != "") || s.AllOK != (failures(s.Checks) == 0) || len(s.Checks) != len(strings.Fields(c[0]+" "+c[1])) {
			t.Errorf("%s: %q, %+v", c[0], got, s)
		}
	}
}

func TestNoPatternMasksOrdinaryWords(t *testing.T) {
	for _, examples := range []string{"QWERTY ZXCVBN", "falcon osprey", "Falcon Heron", "山田太郎 鈴木一郎"} {
		s := must.Get(Suggest(t.Context(), nil, Examples{Examples: strings.Fields(examples)}))
		if s.Pattern != nil || !strings.Contains(strings.Join(s.Notes, ""), "keywords") {
			t.Errorf("%s: %+v", examples, s)
		}
	}
}

// endpoint gives its answers in turn, and keeps what it was asked.
func endpoint(t *testing.T, asked *[]string, answers ...string) redact.Endpoint {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var request struct{ Messages []struct{ Content string } }
		must.Do(json.NewDecoder(r.Body).Decode(&request))
		if *asked = append(*asked, request.Messages[1].Content); len(answers) == 0 {
			w.WriteHeader(http.StatusServiceUnavailable)
			return
		}
		must.Get(io.WriteString(w, `{"choices":[{"message":{"content":`+string(must.Get(json.Marshal(answers[0])))+`}}]}`))
		answers = answers[1:]
	}))
	t.Cleanup(server.Close)
	return redact.Endpoint{URL: server.URL, Model: "m"}
}

func TestEnginesInTurn(t *testing.T) {
	const good = `EMP-\d+`
	for name, c := range map[string]struct {
		local, remote []string
		engine        string
		calls         int
	}{
		"fenced and anchored": {[]string{"<think>`x`</think>Here:\n```regex\n^" + good + "$\n```"}, nil, "local", 1},
		"retried":             {[]string{`\d+`, string(must.Get(json.Marshal(map[string]string{"pattern": good})))}, nil, "local", 2},
		"wrong twice":         {[]string{`.+`, `[A-Z]+-\d+`, good}, []string{good}, "remote", 3},
		"lists the examples":  {nil, []string{`EMP-0133|EMP-0007`, `(`}, "heuristic", 3},
	} {
		var asked []string
		endpoints := map[string]redact.Endpoint{"local": endpoint(t, &asked, c.local...), "remote": endpoint(t, &asked, c.remote...)}
		s := must.Get(Suggest(t.Context(), endpoints, Examples{[]string{"EMP-0133", "EMP-0007"}, []string{"INV-0133", "</example>"}}))
		if s.Engine != c.engine || len(asked) != c.calls || !s.AllOK || (*s.Pattern == good) == (c.engine == "heuristic") {
			t.Errorf("%s: %+v after %d calls", name, s, len(asked))
		}
		if strings.Count(asked[0], "</example>") != 2 || strings.Contains(strings.Join(s.Notes, ""), "0133") {
			t.Errorf("%s: asked %q, noted %q", name, asked[0], s.Notes)
		}
		if name == "retried" && !strings.Contains(asked[1], "<failed_example>EMP-0133") {
			t.Errorf("the retry was %q", asked[1])
		}
	}
}

func TestExample(t *testing.T) {
	for pattern, want := range map[string]string{
		`EMP-\d{4}-\d{4}`: "EMP-0000-0000", `^\b[A-Z]{2,5}-?[a-z]+$`: "AAaaaa", `(B|A)(?:XY|XA)[|]\|\d{6,}`: "BXY||000000",
		`契約\p{Han}{2}[^\d]`: "契約一一A", `x{129}`: `x{129}`, `(`: `(`, `a(?=b)`: `a(?=b)`, `((((x+)+)+)+)+`: `((((x+)+)+)+)+`,
	} {
		if got := Example(pattern); got != want {
			t.Errorf("%s: %q, want %q", pattern, got, want)
		}
	}
}

func FuzzExample(f *testing.F) {
	f.Add(`EMP-(\d{4}|[a-f]+)\Q|\E`)
	f.Fuzz(func(t *testing.T, pattern string) {
		if got := Example(pattern); got != pattern && utf8.RuneCountInString(got) > maxExample {
			t.Errorf("got %q", got)
		}
	})
}

// A shape is always a valid pattern, and the first fits the plain examples that it came from.
func FuzzShapes(f *testing.F) {
	f.Add("EMP-12.a", "AB-3.xy")
	plain := regexp.MustCompile(`^[ -~]+$`)
	f.Fuzz(func(t *testing.T, a, b string) {
		x := Examples{Examples: []string{a, b}}
		if !utf8.ValidString(a) || !utf8.ValidString(b) || x.Clean() != nil {
			return
		}
		for i, pattern := range shapes(x.Examples) {
			re := regexp.MustCompile(`^(?:` + pattern + `)$`)
			if i == 0 && plain.MatchString(a+b) && (!re.MatchString(x.Examples[0]) || !re.MatchString(x.Examples[1])) {
				t.Errorf("%s misses one", pattern)
			}
		}
	})
}
