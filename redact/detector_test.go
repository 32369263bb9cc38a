package redact

import (
	"errors"
	"fmt"
	"regexp"
	"strings"
	"testing"
)

// A spy finds "Ann Lee" and each token's place, and notes what it is sent.
type spy struct {
	detectorFunc
	sent     []string
	revision string
	unready  error
}

func newSpy() *spy {
	s := &spy{revision: "r1"}
	s.detectorFunc = func(samples []Sample) ([][]Entity, error) {
		found := make([][]Entity, len(samples))
		for i, sample := range samples {
			s.sent = append(s.sent, sample.Text)
			for _, at := range regexp.MustCompile("Ann Lee|\ufffc").FindAllStringIndex(sample.Text, -1) {
				found[i] = append(found[i], Entity{at[0], at[1], "private_person"})
			}
		}
		return found, nil
	}
	return s
}

func (s *spy) Revision() string     { return s.revision }
func (s *spy) Ready([]string) error { return s.unready }

func TestWhatTheDetectorIsSent(t *testing.T) {
	const token = "<REDACT:EMAIL:0123456789abcdef>"
	const field = "[redaction.rules.f]\ntype = 'json_path'\ncategory = 'F'\npaths = ['$.a']\n"
	const labelling = "[redaction.rules.ai_pii]\ntype = 'ner'\ncategory = 'PII'\npriority = 30\naction = 'label'\n"
	for _, c := range []struct{ rules, text, sent, want string }{
		{"", `{"a":"kai@example.org","last_name":"Berg","b":"` + token + `","c":"--"}`, `[]`, `{"a":"<EMAIL>","last_name":"<PERSON>","b":"<EMAIL>","c":"--"}`},
		{"", "Ann Lee has " + token, `["Ann Lee has ` + "\ufffc" + `"]`, "<PERSON> has <EMAIL>"},
		{"", "to Ａｎｎ L\u200bee.", `["to Ann Lee."]`, "to <PERSON>."},
		{"", "see /u/Ann%20Lee", `["see /u/Ann%20Lee" "see /u/Ann Lee"]`, "see /u/<PERSON>"},
		{"", `[{"Ann Lee":1,"total_sum":2},{"Ann Lee":3}]`, `["Ann Lee"]`, `[{"<PERSON>":1,"total_sum":2},{"<PERSON>":3}]`},
		{"", `{"Ann\u0020Lee":1}`, `["Ann Lee"]`, `{"<PERSON>":1}`},
		{field, `{"a":"{\"b\":\"x\\ny\"}","c":"ok"}`, `["ok"]`, `{"a":"<F>","c":"ok"}`},
		{labelling, `["kai@example.org"]`, `["kai@example.org"]`, `["<EMAIL>"]`},
	} {
		detector := newSpy()
		cfg := parsed("profiles = ['general', 'cues', 'ai_pii']\n" + c.rules)
		equal(t, categorised(redacted(t, newManager(t, cfg, &Options{Detector: detector}).Session("alice", "chat"), c.text)), c.want)
		equal(t, fmt.Sprintf("%q", detector.sent), c.sent)
	}
}

func TestADetectorIsAskedWhetherItIsReadyAndWhatItIs(t *testing.T) {
	detector, cfg := newSpy(), Config{Profiles: []string{"ai_pii"}}
	var log strings.Builder
	m := newManager(t, cfg, &Options{Detector: detector, Audit: &log})
	detector.revision = "r2"
	redacted(t, m.Session("alice", "chat"), "Ann Lee")
	equal(t, strings.Contains(log.String(), `"model_revision":"r2"`), true)
	detector.unready = errors.New("install it")
	failsWith(t, m.Reload(cfg), "redaction.profiles.ai_pii: install it")
	equal(t, m.Reload(Config{}), nil)
}
