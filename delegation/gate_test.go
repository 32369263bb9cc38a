package delegation

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"regexp"
	"strings"
	"testing"

	"github.com/redactkit/redactkit/internal/testutil/must"
	"github.com/redactkit/redactkit/redact"
)

var mapped = Config{Tools: map[string]string{
	"board.assign": "$.card.owners[*]", "notify": "to", "plan": "$..owner", "asana.create_task": "", "jobs.schedule_task": "$['run as']",
}}

// In these calls mei may give work to ken, and not to yui.
var calls = []struct{ tool, args, want string }{
	{"send_to_agent", `{"agent_id":"ken","prompt":"ask yui"}`, ""},
	{"send_to_agent", `{"agent_id":"yui"}`, "different_department"},
	{"any.Spawn_Agent", `{"agent_id":"y\u0075i"}`, "different_department"},
	{"send_to_agent", `{"agent_id":"mei"}`, "self_delegation"},
	{"send_to_agent", `{"recipient":"yui"}`, "invalid_agent_id"},
	{"send_to_agent", ``, "invalid_agent_id"},
	{"send_to_agent", `{"agent_id":"yui","agent_id":"ken"}`, "invalid_agent_id"},
	{"send_to_agent", `{"agent_id":"ken","AGENT_ID":"yui"}`, "different_department"},
	{"send_to_agent", `{"agent_id":"ken","agentId":"yui"}`, "different_department"},
	{"send_to_agent", `{"agent_id":["ken","yui"]}`, "different_department"},
	{"tasks_create", `{"title":"x"}`, ""},
	{"tasks_create", `{"assigned_to":"mei"}`, ""},
	{"tasks_update", `{"assigned_to":null,"agent":""}`, ""},
	{"tasks_update", `{"assigned_to":"yui"}`, "different_department"},
	{"tasks_update", `{"aſſigned_to":"yui"}`, "different_department"},
	{"tasks_update", `{"assigned_to":7}`, "invalid_agent_id"},
	{"tasks_update", `{"assigned_to":{"id":"yui"}}`, "invalid_agent_id"},
	{"tasks_update", `["yui"]`, "invalid_agent_id"},
	{"tasks_update", `{"assigned_to":"ken"} x`, "invalid_agent_id"},
	{"tasks_claim", `{"agent_id":"yui"}`, ""},
	{"schedule_task", `{"agent_id":"yui"}`, "different_department"},
	{"create_task", `{"steps":[{"agent":"mei"},{"agent":"ken","note":"{x"},{},"[urgent] call"]}`, ""},
	{"create_task", `{"steps":[{"agent":"ken"},{"agent":"yui"}]}`, "different_department"},
	{"create_task", `{"steps":{"agent":"yui"}}`, "different_department"},
	{"create_task", `{"steps":"[{\"agent\":\"yui\"}]"}`, "different_department"},
	{"create_task", `{"steps":"[{agent:'yui'}]"}`, "invalid_agent_id"},
	{"create_task", `{"steps":` + strings.Repeat("[", 40) + strings.Repeat("]", 40) + `}`, "invalid_agent_id"},
	{"asana.create_task", `{"agent":"yui"}`, ""},
	{"board.assign", `{"card":{"owners":["ken"]}}`, ""},
	{"board.assign", `{"card":{"owners":["ken","yui"]}}`, "different_department"},
	{"board.assign", `{"card":{"owners":"yui"}}`, "different_department"},
	{"board.assign", `{"card":{}}`, "invalid_agent_id"},
	{"other.assign", `{"card":{"owners":["yui"]}}`, ""},
	{"chat.notify", `{"to":"yui"}`, "different_department"},
	{"plan", `{"a":[{"owner":"ken"},{"b":{"owner":"yui"}}]}`, "different_department"},
	{"jobs.schedule_task", `{"run as":"mei"}`, ""},
	{"jobs.schedule_task", `{"run as":"yui"}`, "different_department"},
}

func callOf(tool, args string) *redact.ToolCall {
	call := &redact.ToolCall{Tool: tool, Args: json.RawMessage(args), Agent: "mei"}
	if server, name, ok := strings.Cut(tool, "."); ok {
		call.Server, call.Tool = server, name
	}
	return call
}

func TestGate(t *testing.T) {
	for _, c := range calls {
		var log strings.Builder
		err := Gate{Org: must.Get(NewOrg(company, mapped)), ToolLog: &log}.BeforeCall(t.Context(), callOf(c.tool, c.args))
		if c.want == "" && (err != nil || log.Len() > 0) || c.want != "" && (!errors.Is(err, ErrDenied) || !strings.Contains(log.String(), `"reason":"`+c.want+`"`)) {
			t.Errorf("%s %s: %v, logged %q; want %q", c.tool, c.args, err, log.String(), c.want)
		}
	}
}

func TestDispatch(t *testing.T) {
	var log strings.Builder
	gate := Gate{Org: must.Get(NewOrg(company, Config{})), DispatchLog: &log}
	for _, sender := range []Sender{Cron, AgentID("ceo"), AgentID("yui")} {
		if err := gate.Dispatch(t.Context(), sender, "yui", "t1"); err != nil {
			t.Error(err)
		}
	}
	err := gate.Dispatch(t.Context(), AgentID("mei"), "yui", "t2")
	got := regexp.MustCompile(`\d{4}-\d\d-\d\dT[\d:]+Z`).ReplaceAllString(log.String(), "T")
	want := `{"v":1,"timestamp":"T","event_type":"delegation_denied","agent_id":"yui","severity":"warning","details":{"sender":"mei","target":"yui",` +
		`"reason":"different_department","policy":"department","path_kind":"bus_dispatch","task_id":"t2","message":"` + err.Error() + "\"}}\n"
	if got != want {
		t.Errorf("logged %s", got)
	}
	if err := gate.Dispatch(t.Context(), nil, "yui", "t3"); !errors.Is(err, ErrDenied) {
		t.Errorf("a task with no sender: %v", err)
	}
}

func TestGateFailsClosed(t *testing.T) {
	call := callOf("send_to_agent", `{"agent_id":"yui"}`)
	broken := func(context.Context) (*Org, error) { return nil, io.ErrUnexpectedEOF }
	for _, gate := range []Gate{{}, {Org: must.Get(NewOrg(company, Config{Policy: Open})), Current: broken}} {
		if err := gate.BeforeCall(t.Context(), call); err == nil || errors.Is(err, ErrDenied) || gate.Dispatch(t.Context(), Cron, "yui", "") == nil {
			t.Errorf("got %v", err)
		}
	}
	_, closed := io.Pipe()
	_ = closed.Close()
	if err := (Gate{Org: must.Get(NewOrg(company, Config{})), ToolLog: closed}).BeforeCall(t.Context(), call); !errors.Is(err, ErrDenied) || !errors.Is(err, io.ErrClosedPipe) {
		t.Errorf("with a log that fails: %v", err)
	}
}

func TestARestoredValueIsNeverQuoted(t *testing.T) {
	m := must.Get(redact.New(redact.Config{ToolEgress: map[string]redact.Egress{"send_to_agent": {RestoreArgs: "restore"}}}, nil))
	defer func() { _ = m.Close() }()
	s := m.Session("alice", "chat")
	for _, value := range []string{"A123456789", "kai@example.org"} {
		var log strings.Builder
		call := callOf("send_to_agent", `{"agent_id":"`+must.Get(s.Redact(t.Context(), value))+`"}`)
		masked := !strings.Contains(string(call.Args), value)
		err := redact.Chain(s, Gate{Org: must.Get(NewOrg(company, Config{})), ToolLog: &log}).BeforeCall(t.Context(), call)
		if !masked || !strings.Contains(string(call.Args), value) || !errors.Is(err, ErrDenied) || strings.Contains(err.Error()+log.String(), value) {
			t.Errorf("%s: %v, logged %s", call.Args, err, log.String())
		}
	}
}

// A tool written with encoding/json must never find a target that the gate missed.
func FuzzGate(f *testing.F) {
	for _, c := range calls {
		f.Add(c.args, "$..owner")
	}
	gate := Gate{Org: must.Get(NewOrg(company, Config{}))}
	f.Fuzz(func(t *testing.T, args, path string) {
		if org, err := NewOrg(company, Config{Tools: map[string]string{"t": path}}); err == nil && path != "" {
			if (Gate{Org: org}).BeforeCall(t.Context(), callOf("t", args)) == nil && !json.Valid([]byte(args)) {
				t.Fatal("passed what is not JSON")
			}
		}
		var seen struct {
			To    string `json:"assigned_to"`
			Steps []struct{ Agent string }
		}
		_ = json.Unmarshal([]byte(args), &seen)
		isYui := seen.To == "yui"
		for _, step := range seen.Steps {
			isYui = isYui || step.Agent == "yui"
		}
		if isYui && gate.BeforeCall(t.Context(), callOf("create_task", args)) == nil {
			t.Fatal("passed")
		}
	})
}
