package redact

import (
	"context"
	"errors"
	"strings"
	"testing"

	"github.com/redactkit/redactkit/internal/testutil/must"
)

const hinted = `
[.tool_egress.send]
restore_args = true
[.rules.email]
action = "domain"
[.rules.born]
type = "json_path"
paths = ["$.born"]
category = "BORN"
action = "year"
[.rules.salary]
type = "json_path"
paths = ["$.salary"]
category = "SALARY"
action = "range"
[.rules.town]
type = "json_path"
paths = ["$.town"]
category = "TOWN"
action = "region"
`

func TestAHintStandsBesideItsTokenUntilThatIsRestored(t *testing.T) {
	actions := map[string]func(string) string{"region": func(town string) string {
		return map[string]string{"Sendai": "東北", "Naha": `"quoted"`}[town]
	}}
	s := newManager(t, parsed(hinted), &Options{Actions: actions}).Session("alice", "chat")
	const record = `{"email":"mei@example.com","born":"1984-02-03","salary":52300,"town":"Sendai","note":"cc lin@example.org (~)"}`
	safe := redacted(t, s, record)
	equal(t, categorised(safe), `{"email":"<EMAIL>(~domain:example.com)","born":"<BORN>(~year:1984)",`+
		`"salary":"<SALARY>(~range:50000..59999)","town":"<TOWN>(~region:東北)","note":"cc <EMAIL>(~domain:example.org) (~)"}`)
	equal(t, redacted(t, s, safe), safe)
	equal(t, restored(t, s, safe, owner), record)
	equal(t, restored(t, s, safe, Recipient{ID: "bob"}), safe)

	var streamed strings.Builder
	w := s.RestoreWriter(t.Context(), &streamed, owner)
	for _, c := range []byte(safe) {
		must.Get(w.Write([]byte{c}))
	}
	equal(t, w.Close(), nil)
	equal(t, streamed.String(), record)

	call := &ToolCall{Tool: "send", Args: []byte(safe)}
	equal(t, s.BeforeCall(t.Context(), call), nil)
	equal(t, string(call.Args), record)

	equal(t, categorised(redacted(t, s, `{"town":"Naha"}`)), `{"town":"<TOWN>"}`)
	equal(t, categorised(redacted(t, s, `{"password":"pa55@word.net"}`)), `{"password":"<EMAIL>"}`)
	equal(t, redacted(t, s.ForLogs(), "mei@example.com"), "[EMAIL]")
}

func TestAnUnknownActionListsTheKnownOnes(t *testing.T) {
	_, err := New(parsed(hinted), nil)
	failsWith(t, err, "town.action", "token, partial, label, block, domain, range, year")
}

// A projectDetector finds "Bluebird", under a label of its own.
type projectDetector struct{ notReady error }

func (projectDetector) Revision() string       { return "1" }
func (d projectDetector) Ready([]string) error { return d.notReady }

func (projectDetector) Detect(_ context.Context, samples []Sample) ([][]Entity, error) {
	found := make([][]Entity, len(samples))
	for i, sample := range samples {
		if start := strings.Index(sample.Text, "bluebird"); start >= 0 {
			found[i] = []Entity{{Start: start, End: start + len("bluebird"), Label: "PROJECT"}}
		}
	}
	return found, nil
}

func TestADetectorRunsWithoutARule(t *testing.T) {
	var warnings []string
	mask := func(config string, d Detector) string {
		options := &Options{Detector: d, Warn: func(message string) { warnings = append(warnings, message) }}
		return categorised(redacted(t, newManager(t, parsed(config), options).Transient("alice"), "on bluebird"))
	}
	equal(t, mask("", projectDetector{}), "on <PROJECT>")
	equal(t, mask("[.rules.detector]\nenabled = false", projectDetector{}), "on bluebird")
	equal(t, len(warnings), 0)
	equal(t, mask("", projectDetector{errors.New("no weights")}), "on bluebird")
	failsWith(t, errors.New(strings.Join(warnings, "")), "not used", "no weights")
}
