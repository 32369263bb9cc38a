package admin

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

func logLine(age time.Duration, members string) string {
	return `{"ts":"` + time.Now().Add(-age).UTC().Format(time.RFC3339) + `",` + members + "}\n"
}

func TestActivity(t *testing.T) {
	f := newFixture(t, "")
	const hit = `"event":"redact","category":"EMAIL","source_detail":"crm.select"`
	const email = `"<REDACT:EMAIL:0123456789abcdef>"`
	f.write("redaction/audit.jsonl.1", logLine(24*time.Hour+time.Minute, hit)+logLine(24*time.Hour-time.Minute, hit))
	f.write("redaction/audit.jsonl", logLine(0, hit)+"{torn\n"+
		strings.Repeat(logLine(0, `"event":"restore_ok","target":"user_channel","token":`+email), 3)+
		logLine(0, `"event":"egress_allow","tool":"mail","tokens_restored":2,"tokens":[`+email+`]`)+
		logLine(0, `"event":"restore_ok","target":"tool:mail"`)+
		logLine(0, `"event":"restore_miss","target":"user_channel#expired","token":`+email))
	denial := logLine(0, `"event_type":"delegation_denied","agent_id":"b","details":{"sender":"a","target":"b","reason":"why"}`)
	f.write("tool_calls.jsonl", strings.Replace(denial, "ts", "timestamp", 1))

	f.ask("activity.get", "{}",
		`"hits":2,"by_category":{"EMAIL":2},"by_tool":{"crm.select":2},"reveal_count":5,"denial_count":1,"miss_count":1`,
		`"by_event":{"delegation_denied":1,"egress_allow":1,"redact":2,"restore_miss":1,"restore_ok":4}`,
		`"who":"a","target":"b","category":"","reason":"why"`, `"target":"user_channel","category":"EMAIL","reason":"expired_token"`,
		`"damaged_lines":1`)
	f.ask("activity.get", `{"hours":168}`, `"hits":3`, `"step_hours":6`)
}

func TestEventsComeInPages(t *testing.T) {
	f := newFixture(t, "")
	var log strings.Builder
	for i := range 950 {
		log.WriteString(logLine(time.Duration(i/7)*time.Minute, fmt.Sprintf(`"event":"egress_deny","agent_id":"agent-%d"`, i)))
	}
	f.write("redaction/audit.jsonl", log.String()+logLine(0, `"event":"redact"`))
	seen := map[string]bool{}
	for offset := 0; offset < 1100; offset += pageEvents {
		page := f.ask("activity.events", fmt.Sprintf(`{"offset":%d}`, offset), `"total":950`)
		for _, e := range resultOf[struct{ Events []event }](page).Events {
			seen[e.Who] = true
		}
	}
	if len(seen) != 950 {
		t.Errorf("the pages hold %d different events", len(seen))
	}
	f.ask("activity.events", `{"kind":"denial","search":"AGENT-94"}`, `"total":11`)
	f.ask("activity.events", `{"kind":"masked"}`, `"total":1,`)
	f.ask("activity.events", `{"kind":"any"}`, "-32602")

	const read = `"event":"access","source":"crm","outcome":`
	f.write("redaction/audit.jsonl", logLine(0, read+`"ok"`)+logLine(0, read+`"refused"`))
	f.ask("activity.events", `{"kind":"denial"}`, `"total":1,`, `"target":"crm","category":"","reason":"refused"`)
}
