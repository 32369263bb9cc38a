// Package fakeprovider is a model API on loopback for tests. It records what it
// is sent, and answers in each provider's wire format.
package fakeprovider

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"regexp"
	"slices"
	"strings"
	"sync"
	"testing"
)

// A Call is a tool call that the model asks for.
type Call struct{ Name, Args string }

// A Server answers a request that offers tools and has no result yet with calls
// to "send" and "post", and any other with text. Both quote the request's last token.
type Server struct {
	URL string
	// Script, if set, gives the answer in place of that.
	Script func(request string) (string, []Call)
	// Cut is how many characters each delta of a stream has. The default is 3.
	Cut int

	mu   sync.Mutex
	seen []string
}

// New starts one.
func New(t testing.TB) *Server {
	s := &Server{Cut: 3}
	server := httptest.NewServer(s)
	t.Cleanup(server.Close)
	s.URL = server.URL
	return s
}

// Seen returns each request so far, as its URL, its headers, an empty line and its body.
func (s *Server) Seen() []string {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.seen)
}

// Body returns the last request's.
func (s *Server) Body() string {
	seen := s.Seen()
	_, body, _ := strings.Cut(seen[len(seen)-1], "\n\n")
	return body
}

var (
	anyToken  = regexp.MustCompile(`REDACT:\w+:[0-9a-f]{16}`)
	hasResult = regexp.MustCompile(`"tool_result"|"function_call_output"|"role": ?"tool"`)
	streams   = regexp.MustCompile(`"stream": ?true`)
)

func answer(request string) (string, []Call) {
	found := append([]string{"nobody"}, anyToken.FindAllString(request, -1)...)
	token := "<" + found[len(found)-1] + ">"
	if strings.Contains(request, `"tools"`) && !hasResult.MatchString(request) {
		args := `{"to":"` + token + `","x":1.50}`
		return "Sending.", []Call{{"send", args}, {"post", args}}
	}
	return "宛先は" + token + "です <", nil
}

type object = map[string]any

func (s *Server) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	body, _ := io.ReadAll(r.Body)
	s.mu.Lock()
	s.seen = append(s.seen, fmt.Sprintf("%s\n%v\n\n%s", r.URL, r.Header, body))
	s.mu.Unlock()
	script := answer
	if s.Script != nil {
		script = s.Script
	}
	a := &reply{cut: s.Cut}
	a.text, a.calls = script(string(body))
	var whole any = object{"object": "list", "data": []object{{"object": "embedding", "index": 0, "embedding": []float64{0.5}}}, "input_tokens": 7}
	switch path := r.URL.Path; {
	case strings.HasSuffix(path, "/chat/completions"):
		whole = a.chat()
	case strings.HasSuffix(path, "/responses"):
		whole = a.responses()
	case strings.HasSuffix(path, "/messages"):
		whole = a.messages()
	case strings.HasSuffix(path, "/agent/run"):
		a.agui()
		whole = nil
	}
	if whole != nil && !streams.Match(body) {
		w.Header().Set("Content-Type", "application/json")
		_, _ = w.Write(encode(whole))
		return
	}
	w.Header().Set("Content-Type", "text/event-stream")
	_, _ = io.WriteString(w, a.events.String())
}

func encode(value any) []byte {
	data, _ := json.Marshal(value)
	return data
}
