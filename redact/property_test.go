package redact

import (
	"bytes"
	"encoding/json"
	"os/exec"
	"strings"
	"sync"
	"testing"
	"unicode/utf8"

	"pgregory.net/rapid"

	"github.com/redactkit/redactkit/internal/testutil/must"
	"github.com/redactkit/redactkit/internal/testutil/testenv"
)

func TestMain(m *testing.M) { testenv.Seeded(m, 1000) }

const awkward = "[.rules.k]\ntype = 'keyword'\ncategory = 'K'\nvalues = ['Ann \"Jo\" Lee', 'C:\\Users\\amy', '青葉']"

var (
	planted = []string{"kai@example.org", "4111111111111111", "A123456789", "０９０－００００－１２３４", `Ann "Jo" Lee`, `C:\Users\amy`, "青葉"}
	filling = []string{"note", "です", "🎉", "<", "<REDACT:", "&", "%", `\`, `"`, "\n", "\t", "é", "1.10", ":", ","}
)

func prose(pieces ...[]string) *rapid.Generator[string] {
	var all []string
	for _, list := range pieces {
		all = append(all, list...)
	}
	return rapid.Map(rapid.SliceOfN(rapid.SampledFrom(all), 0, 8), func(words []string) string { return strings.Join(words, " ") })
}

func jsonValue(depth int) *rapid.Generator[string] {
	return rapid.Custom(func(t *rapid.T) string {
		space := rapid.SampledFrom([]string{"", " ", "\n\t"}).Draw(t, "space")
		children := func() []string { return rapid.SliceOfN(jsonValue(depth-1), 0, 3).Draw(t, "children") }
		switch rapid.IntRange(0, min(2*depth+1, 5)).Draw(t, "kind") {
		case 0:
			return rapid.SampledFrom([]string{"null", "true", "1.10", "-0", "7300000000000000123", "4111111111111111"}).Draw(t, "scalar")
		case 1:
			return quoted(prose(planted, filling).Draw(t, "string"))
		case 2:
			return "[" + strings.Join(children(), ","+space) + "]"
		case 3:
			return quoted(rapid.SampledFrom([]string{"", "rows: "}).Draw(t, "lead") + `{"v":` + jsonValue(depth-1).Draw(t, "inner") + "}")
		}
		members := children()
		for i := range members {
			members[i] = quoted(rapid.SampledFrom([]string{"a", "password", "氏名", "kai@example.org"}).Draw(t, "key")) + ":" + space + members[i]
		}
		return "{" + strings.Join(members, ",") + space + "}"
	})
}

func checkRoundTrip(t *rapid.T, s *Session, original, out string) {
	for _, value := range planted[:4] {
		if strings.Contains(out, value) {
			t.Fatalf("%q is in %q", value, out)
		}
	}
	if again := must.Get(s.Redact(t.Context(), out)); again != out {
		t.Fatalf("redacting again gave\n%q, not\n%q", again, out)
	}
	if back := must.Get(s.Restore(t.Context(), out, owner)); back != original {
		t.Fatalf("restored\n%q from\n%q", back, out)
	}
	var streamed bytes.Buffer
	w := s.RestoreWriter(t.Context(), &streamed, owner)
	for rest := []byte(out); len(rest) > 0; {
		n := rapid.IntRange(1, min(len(rest), 40)).Draw(t, "cut")
		must.Get(w.Write(rest[:n]))
		rest = rest[n:]
	}
	if must.Do(w.Close()); streamed.String() != original {
		t.Fatalf("streamed %q", streamed.String())
	}
}

func TestTextRoundTrips(t *testing.T) {
	m := newManager(t, parsed(awkward), nil)
	rapid.Check(t, func(t *rapid.T) {
		s := m.Transient("alice")
		text := prose(planted, filling, []string{"]", "}", `{"a":1}`, "[1]"}).Draw(t, "text")
		checkRoundTrip(t, s, text, must.Get(s.Redact(t.Context(), text)))
	})
}

func TestJSONRoundTrips(t *testing.T) {
	m := newManager(t, parsed(awkward), nil)
	rapid.Check(t, func(t *rapid.T) {
		s := m.Transient("alice")
		doc := "[" + jsonValue(3).Draw(t, "doc") + "]"
		out := must.Get(s.RedactJSON(t.Context(), []byte(doc)))
		if !json.Valid(out) || string(must.Get(s.RestoreJSON(t.Context(), out, owner))) != doc {
			t.Fatalf("redacted to %s", out)
		}
		checkRoundTrip(t, s, doc, string(out))
	})
}

func TestAStreamHoldsBackOnlyAnUnfinishedToken(t *testing.T) {
	s := newSession(t, "")
	tok := redacted(t, s, "kai@example.org")
	var out bytes.Buffer
	w := s.RestoreWriter(t.Context(), &out, owner)
	for i, c := range []byte("宛先は" + tok + "です <b") {
		must.Get(w.Write([]byte{c}))
		if i == len("宛先は"+tok)-2 {
			equal(t, out.String(), "宛先は")
		}
	}
	equal(t, out.String(), "宛先はkai@example.orgです <b")
}

// FuzzRoundTrip allows for one difference: how escapes are spelled in a masked value.
func FuzzRoundTrip(f *testing.F) {
	for _, seed := range []string{
		`{"password":"a\u0041","n":[4111111111111111,{"氏名":"x"}]}`, "a,email\n1,k@x.jp", `x {"a":"{\"m\":\"k@x.jp\"}`, "TEL０３－５５５５－０１００ 佐藤さん",
		"password=ab[\"c\",1]9 %40 &#64; Mr. Li", "〒100-0001 東京都千代田区1-1 我是林雅婷",
		`{"schema":{"fields":[{"name":"password"}]},"data":{"values":[["a"]]},"rows":[{"f":[{"v":"b"}],"n":1}]}`,
	} {
		f.Add(seed)
	}
	m := newManager(f, parsed(awkward), nil)
	f.Fuzz(func(t *testing.T, text string) {
		s := m.Transient("alice")
		out, err := s.Redact(t.Context(), text)
		if err != nil || strings.Contains(text, "REDACT") {
			return
		}
		if !utf8.ValidString(out) || json.Valid([]byte(text)) && strings.IndexByte("[{", text[0]) >= 0 && !json.Valid([]byte(out)) {
			t.Fatalf("redacted to %q", out)
		}
		back := restored(t, s, out, owner)
		if respelled := strings.Contains(text, `"`) && strings.Contains(text+back, `\`); back != text && !respelled {
			t.Fatalf("restored %q from %q", back, out)
		}
	})
}

func TestSessionsAndReloadsRunTogether(t *testing.T) {
	m := newManager(t, Config{}, nil)
	var group sync.WaitGroup
	for worker := range 8 {
		group.Go(func() {
			s := m.Session("alice", string(rune('a'+worker%2)))
			for i := range 50 {
				text := strings.Repeat("x", i+1) + "@example.org"
				equal(t, restored(t, s, redacted(t, s, text), owner), text)
			}
		})
	}
	for range 3 {
		equal(t, m.Reload(parsed(awkward)), nil)
	}
	group.Wait()
}

func TestTheCoreHasNoHeavyDependency(t *testing.T) {
	out := must.Get(exec.CommandContext(t.Context(), "go", "list", "-deps", "-f", "{{.ImportPath}} {{len .CgoFiles}}", ".").Output())
	for line := range strings.Lines(string(out)) {
		if name, cgoFiles, _ := strings.Cut(strings.TrimSpace(line), " "); cgoFiles != "0" || name == "net/http" || strings.Contains(name, "sql") {
			t.Errorf("redact depends on %s", name)
		}
	}
}
