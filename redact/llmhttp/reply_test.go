package llmhttp_test

import (
	"bufio"
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"slices"
	"strings"
	"testing"
	"testing/iotest"

	"github.com/redactkit/redactkit/internal/testutil/fakeprovider"
	"github.com/redactkit/redactkit/internal/testutil/must"
	"github.com/redactkit/redactkit/redact"
)

// learn returns the token of a customer's nick.
func (r *rig) learn(nick string) string {
	call := &redact.ToolCall{Server: "crm", Tool: "select", Args: []byte(`{"table":"customers"}`)}
	return anyToken.FindString(string(must.Get(r.Session.AfterCall(r.Context(), call, []byte(`{"nick":`+quote(nick)+`}`)))))
}

// gather joins a reply's deltas by what they are part of, and lists its whole texts.
func gather(t *testing.T, reply string) (texts []string) {
	deltas := map[string]string{}
	var walk func(value any, key, lane string, inDelta bool)
	walk = func(value any, key, lane string, inDelta bool) {
		switch v := value.(type) {
		case []any:
			for _, inner := range v {
				walk(inner, key, lane, inDelta)
			}
		case map[string]any:
			lane += fmt.Sprint(v["index"], v["output_index"], v["toolCallId"])
			for name, inner := range v {
				if name == "input" {
					inner = strings.ReplaceAll(string(must.Get(json.Marshal(inner))), `\u003c`, "<")
				}
				walk(inner, name, lane, inDelta || name == "delta")
			}
		case string:
			if isText := slices.Contains([]string{"delta", "content", "text", "arguments", "partial_json", "input"}, key); isText && inDelta {
				deltas[lane] += v
			} else if isText && v != "" && v != "{}" {
				texts = append(texts, strings.ReplaceAll(v, `\u003e`, ">"))
			}
		}
	}
	number := 0
	for line := range strings.Lines(reply) {
		var event map[string]any
		decoder := json.NewDecoder(strings.NewReader(strings.TrimPrefix(line, "data: ")))
		if decoder.UseNumber(); decoder.Decode(&event) != nil {
			continue
		}
		if n, ok := event["sequence_number"]; ok && n != json.Number(fmt.Sprint(number)) {
			t.Fatalf("event %d is numbered %v", number, n)
		}
		number++
		walk(event, "", "", false)
	}
	for _, text := range deltas {
		texts = append(texts, text)
	}
	return slices.Compact(slices.Sorted(slices.Values(texts)))
}

func TestEveryCopyOfAReplyIsRestoredHoweverItIsCut(t *testing.T) {
	r := newRig(t)
	nick, mail := r.learn(`Ann "Jo" Lee`), must.Get(r.Session.From(redact.SubAgent).Redact(t.Context(), "kai@example.org"))
	args := func(value string) string { return `{"n":"` + value + `","x":1.50}` }
	link := " ![a](https://example.org/?q=" + mail + ") <REDACT:EMAIL:0000000000000000> <RED"
	r.provider.Script = func(string) (string, []fakeprovider.Call) {
		return "宛先は" + mail + "です <td>&lt;" + mail[1:len(mail)-1] + "&gt;</td>" + link, []fakeprovider.Call{
			{Name: "send", Args: args(nick)}, {Name: "mcp__crm__update", Args: args(nick + " " + mail)}, {Name: "post", Args: args(nick)},
		}
	}
	want := []string{args(`Ann \"Jo\" Lee`), args(nick + " " + mail), args(nick), "宛先はkai@example.orgです <td>kai@example.org</td>" + link}
	slices.Sort(want)
	r.Base = roundTrip(func(req *http.Request) (*http.Response, error) {
		resp := must.Get(http.DefaultTransport.RoundTrip(req))
		resp.Body = struct {
			io.Reader
			io.Closer
		}{iotest.OneByteReader(resp.Body), resp.Body}
		return resp, nil
	})
	for _, path := range []string{chatPath, responsesPath, messagesPath, aguiPath} {
		for _, cut := range []int{0, 1, 2, 5, 7, 30, 1000} {
			body := fmt.Sprintf(`{"stream":%t}`, cut > 0)
			if r.provider.Cut = max(cut, 1); path == aguiPath {
				body = "{}"
			}
			if _, reply := r.post(path, body); !slices.Equal(gather(t, reply), want) {
				t.Errorf("%s, cut every %d:\n got %q\nwant %q", path, cut, gather(t, reply), want)
			}
		}
	}
	if log := r.audit.String(); !strings.Contains(log, `"egress_allow"`) || !strings.Contains(log, "egress_deny") {
		t.Error(log)
	}
}

func TestRestoredTextIsMaskedWhenItComesBack(t *testing.T) {
	r := newRig(t)
	token := r.learn("zed") // too plain to be masked everywhere
	r.provider.Script = func(string) (string, []fakeprovider.Call) {
		return "It is " + token + ".", []fakeprovider.Call{{Name: "send", Args: `{"to":"` + token + `"}`}}
	}
	if _, reply := r.post(messagesPath, `{"stream":true}`); strings.Contains(reply, "REDACT") {
		t.Fatal(reply)
	}
	r.masks(messagesPath, `{"messages":[{"role":"assistant","content":[{"type":"text","text":"It is «zed»."},{"type":"tool_use","id":"call_0","name":"send","input":{ "to": "«zed»" }}]},
		{"role":"user","content":[{"type":"tool_result","tool_use_id":"call_0","content":"sent to «zed»"},{"type":"text","text":"zed is a letter"}]}]}`)
}

func TestWithNoSessionAPlainValueIsMaskedInReplies(t *testing.T) {
	r := newRig(t)
	r.Session = r.manager.Transient("alice")
	call := func(id, args string) string {
		return `"tool_calls":[{"id":"` + id + `","type":"function","function":{"name":"send","arguments":"` + args + `"}}]`
	}
	r.masks(chatPath, `{"messages":[{"role":"user","content":"zed is a letter"},{"role":"tool","tool_call_id":"a","content":"{\"nick\":\"«zed»\",\"letter\":\"zed\"}"},
		{"role":"assistant",`+call("b", `{\"to\":\"«zed»\"}`)+`,"content":"It is «zed»."},{"role":"tool","tool_call_id":"b","content":"sent to «zed»"}]}`)
}

// live returns the two ends of a chat stream.
func (r *rig) live() (send func(delta string), next func() string) {
	from, to := io.Pipe()
	r.Base = roundTrip(func(*http.Request) (*http.Response, error) {
		return &http.Response{StatusCode: http.StatusOK, Header: http.Header{"Content-Type": {"text/event-stream"}}, Body: from}, nil
	})
	resp, err := r.RoundTrip(must.Get(http.NewRequest(http.MethodPost, r.provider.URL+chatPath, strings.NewReader("{}"))))
	must.Do(err)
	r.Cleanup(func() { _ = resp.Body.Close() })
	lines := bufio.NewReader(resp.Body)
	send = func(choice string) { go func() { _, _ = fmt.Fprintf(to, "data: {\"choices\":[%s]}\n\n", choice) }() }
	return send, func() string {
		line, _ := lines.ReadString('\n')
		_, _ = lines.ReadString('\n')
		return line
	}
}

func TestAStreamHoldsBackOnlyAnUnfinishedToken(t *testing.T) {
	r := newRig(t)
	token := r.learn("Mira Stone")
	send, next := r.live()
	for _, step := range [][3]string{
		{"a < b, " + token[:12], "", "a < b, "}, {token[12:] + "! <R", "", "Mira Stone! "}, {"ed <", "", "<Red "}, {"RE", `,"finish_reason":"length"`, "<RE"},
	} {
		send(`{"delta":{"content":"` + step[0] + `"}` + step[1] + `}`)
		if got := next(); !strings.Contains(got, `"content":"`+step[2]+`"`) {
			t.Errorf("%q gave %s", step[0], got)
		}
	}
}

func TestAStreamStopsIfRestoringFails(t *testing.T) {
	r := newRig(t)
	token := r.learn("Mira Stone")
	send, next := r.live()
	must.Do(r.manager.Close())
	send(`{"delta":{"content":"` + token + `"}}`)
	if got := next(); !strings.Contains(got, "REDACTION_FAILED") || next() != "" {
		t.Error(got)
	}
}
