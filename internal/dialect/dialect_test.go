package dialect

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"testing"

	"github.com/redactkit/redactkit/redact"
)

// A new dialect must not take another's route, nor lose one of its own.
func TestEachRouteIsFoundAtItsOwnPath(t *testing.T) {
	variable := regexp.MustCompile(`\{\w+\}`)
	for _, d := range All {
		if Named(d.Name) != d || d.KeyHeader == "" || !IsCredentialHeader(d.KeyHeader) {
			t.Errorf("%s needs a name of its own, and a KeyHeader that is among the credentials", d.Name)
		}
		for _, route := range d.Routes {
			request := httptest.NewRequest(http.MethodGet, "http://host"+variable.ReplaceAllString(d.BasePath+route.Path, "x"), nil)
			if route.Request != nil {
				request.Method = http.MethodPost
			}
			request.Header = map[*Dialect]http.Header{anthropic: {"Anthropic-Version": {"1"}}, gemini: {"X-Goog-Api-Key": {"k"}}}[d]
			got, ok := Match(request)
			if !ok || got.Dialect != d || got.Path != route.Path || got.Request != route.Request {
				t.Errorf("%s %s leads to %s %s", d.Name, route.Path, got.Name, got.Path)
			}
		}
	}
}

var framings = []*framing{serverSentEvents, jsonLines, jsonArray, awsEvents, awsChunks}

func readEvents(f *framing, stream []byte) (events []event, _ error) {
	frames := f.newCodec(bytes.NewReader(stream), 1<<16)
	for {
		e, err := frames.next()
		if errors.Is(err, io.EOF) {
			return events, nil
		}
		if err != nil {
			return events, err
		}
		e.data = bytes.Clone(e.data)
		events = append(events, e)
	}
}

func writeEvents(f *framing, events []event) []byte {
	var out bytes.Buffer
	frames := f.newCodec(http.NoBody, 0)
	for _, e := range events {
		frames.write(&out, e)
	}
	frames.end(&out)
	return out.Bytes()
}

func TestADamagedOrCutAWSFrameIsAnError(t *testing.T) {
	frame := writeEvents(awsEvents, []event{{name: "messageStop", data: []byte("{}")}})
	for i := range frame {
		damaged := slices.Clone(frame)
		damaged[i] ^= 1
		if _, err := readEvents(awsEvents, damaged); err == nil {
			t.Errorf("byte %d can be changed", i)
		}
		if _, err := readEvents(awsEvents, frame[:i]); err == nil && i > 0 {
			t.Errorf("a frame can end after %d bytes", i)
		}
	}
}

func FuzzFramingKeepsEachEventsData(f *testing.F) {
	for i, one := range framings {
		f.Add(uint8(i), writeEvents(one, []event{{name: "chunk", data: []byte(`{"a":"b"}`)}, {name: "chunk", data: []byte("{}")}}))
	}
	f.Add(uint8(0), []byte(": wait\r\nevent: a\rdata: 1\ndata:\n\n{\"error\":1}\n\ndata: [DONE]"))
	f.Fuzz(func(t *testing.T, index uint8, stream []byte) {
		one := framings[int(index)%len(framings)]
		events, err := readEvents(one, stream)
		if err != nil || len(stream) > 1<<12 {
			return
		}
		again, err := readEvents(one, writeEvents(one, events))
		hasNoData := func(e event) bool { return e.data == nil }
		isSame := slices.EqualFunc(slices.DeleteFunc(events, hasNoData), slices.DeleteFunc(again, hasNoData),
			func(a, b event) bool { return bytes.Equal(a.data, b.data) })
		if err != nil || !isSame {
			t.Errorf("%q became %q, %v", events, again, err)
		}
	})
}

// Whatever a provider sends, restoring it must not panic, and must make no JSON invalid.
func FuzzReply(f *testing.F) {
	manager, err := redact.New(redact.Config{Profiles: []string{"general"}}, nil)
	if err != nil {
		f.Fatal(err)
	}
	f.Cleanup(func() { _ = manager.Close() })
	to := Target{Session: manager.Session("alice", "chat"), Recipient: redact.Recipient{ID: "alice"}, RestoreCall: keepCall}
	token, err := to.Session.Redact(f.Context(), "kai@example.org")
	if err != nil {
		f.Fatal(err)
	}
	asEvents := geminiReply("", true).For(httptest.NewRequest(http.MethodPost, "/?alt=sse", nil))
	replies := []*Reply{chatReply, responsesReply, messagesReply, asEvents, converseStreamReply, invokeStreamReply, ollamaReply, aguiReply}
	for i, data := range []string{
		`{"choices":[{"delta":{"content":"TOKEN <","tool_calls":[{"id":"c","function":{"name":"f","arguments":"{\"a\":\"TOKEN"}}]}}]}`,
		`{"type":"response.output_text.delta","sequence_number":1,"delta":"TOKEN <"}`,
		`{"type":"content_block_delta","index":0,"delta":{"type":"text_delta","text":"TOKEN <"}}`,
		`{"candidates":[{"content":{"parts":[{"text":"TOKEN <"},{"functionCall":{"name":"f","partialArgs":[{"jsonPath":"$.a","stringValue":"TOKEN"}]}}]}}]}`,
		`{"contentBlockIndex":0,"delta":{"text":"TOKEN <"}}`,
		`{"generation":"TOKEN <"}`,
		`{"message":{"content":"TOKEN <","tool_calls":[{"function":{"name":"f","arguments":{}}}]}}`,
		`{"type":"TEXT_MESSAGE_CHUNK","messageId":"m","delta":"TOKEN <"}`,
	} {
		f.Add(uint8(i), data)
	}
	f.Fuzz(func(t *testing.T, index uint8, data string) {
		reply := replies[int(index)%len(replies)]
		e := event{name: "contentBlockDelta", data: []byte(strings.ReplaceAll(data, "TOKEN", token))}
		if reply == invokeStreamReply {
			e.name = "chunk"
		}
		if !json.Valid(e.data) || strings.ContainsAny(data, "\r\n") || len(data) > 1<<12 {
			return
		}
		if body, err := reply.RestoreBody(t.Context(), to, e.data); err == nil && !json.Valid(body) {
			t.Errorf("%s became %s", e.data, body)
		}
		stream := reply.RestoreStream(t.Context(), bytes.NewReader(writeEvents(reply.framing, []event{e, e})), StreamOptions{
			Target: to, MaxBytes: 1 << 16, OnFailure: func(err error) (Failure, error) { return Failure{}, err },
		})
		restored, _ := io.ReadAll(stream) // what came before an error counts too
		events, err := readEvents(reply.framing, restored)
		if err != nil || slices.ContainsFunc(events, func(e event) bool { return !json.Valid(e.data) }) {
			t.Errorf("%s became %q, %v", e.data, restored, err)
		}
	})
}

func keepCall(context.Context, *Call) error { return nil }
