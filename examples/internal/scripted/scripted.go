// Package scripted stands in for an LLM in the examples' tests. It speaks
// OpenAI's chat and embeddings routes.
package scripted

import (
	"encoding/json"
	"fmt"
	"hash/crc32"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"testing"
)

type object = map[string]any

// Start returns the base URL of an LLM that gives each request's body to inspect.
// Offered a tool, it calls that with the last mail address's token in the
// conversation. Otherwise it repeats the last message.
func Start(t *testing.T, inspect func(body string)) string {
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		var body json.RawMessage
		var req request
		if json.NewDecoder(r.Body).Decode(&body) != nil || json.Unmarshal(body, &req) != nil {
			http.Error(w, "not a request", http.StatusBadRequest)
			return
		}
		inspect(string(body))
		switch {
		case strings.HasSuffix(r.URL.Path, "/embeddings"):
			writeJSON(w, object{"data": []object{{"embedding": embed(req.Input)}}})
		case req.Stream:
			stream(w, req.reply())
		default:
			writeJSON(w, object{"choices": []object{{"message": req.reply().message(), "finish_reason": "stop"}}})
		}
	}))
	t.Cleanup(server.Close)
	return server.URL + "/v1"
}

type request struct {
	Input    string
	Stream   bool
	Messages []struct{ Role, Content string }
	Tools    []struct{ Function struct{ Name string } }
}

// A reply is text, or a tool's name with its arguments as the text.
type reply struct{ tool, text string }

var mailToken = regexp.MustCompile(`<REDACT:EMAIL:\w+>`)

func (r request) reply() reply {
	last := r.Messages[len(r.Messages)-1]
	if len(r.Tools) == 0 || last.Role == "tool" {
		return reply{text: last.Content}
	}
	return reply{tool: r.Tools[0].Function.Name, text: `{"email":"` + mailToken.FindString(last.Content) + `"}`}
}

func (r reply) message() object {
	if r.tool == "" {
		return object{"role": "assistant", "content": r.text}
	}
	call := object{"index": 0, "id": "call_1", "type": "function", "function": object{"name": r.tool, "arguments": r.text}}
	return object{"role": "assistant", "tool_calls": []object{call}}
}

// stream sends a reply in pieces that cut its tokens.
func stream(w http.ResponseWriter, r reply) {
	w.Header().Set("Content-Type", "text/event-stream")
	send := func(delta object, finish any) {
		data, _ := json.Marshal(object{"choices": []object{{"index": 0, "delta": delta, "finish_reason": finish}}})
		_, _ = fmt.Fprintf(w, "data: %s\n\n", data)
	}
	send(reply{tool: r.tool}.message(), nil)
	finish := "stop"
	for piece := range slices.Chunk([]rune(r.text), 7) {
		delta := object{"content": string(piece)}
		if r.tool != "" {
			delta = object{"tool_calls": []object{{"index": 0, "function": object{"arguments": string(piece)}}}}
			finish = "tool_calls"
		}
		send(delta, nil)
	}
	send(object{}, finish)
	_, _ = fmt.Fprint(w, "data: [DONE]\n\n")
}

var word = regexp.MustCompile(`\w+`)

// embed counts a text's words, so that texts with the same words are near each other.
func embed(text string) []float64 {
	vector := make([]float64, 4096)
	for _, w := range word.FindAllString(text, -1) {
		vector[crc32.ChecksumIEEE([]byte(w))%uint32(len(vector))]++
	}
	return vector
}

func writeJSON(w http.ResponseWriter, value object) {
	w.Header().Set("Content-Type", "application/json")
	_ = json.NewEncoder(w).Encode(value)
}
