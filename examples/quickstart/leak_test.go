package main

import (
	"fmt"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/redactkit/redactkit/redact"
	"github.com/redactkit/redactkit/redact/leaktest"
	"github.com/redactkit/redactkit/redact/llmhttp"
)

func TestTheLLMGetsNoPersonalData(t *testing.T) {
	llm := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "application/json")
		_, _ = fmt.Fprint(w, `{"choices":[]}`)
	}))
	defer llm.Close()
	m, err := redact.New(redact.Config{}, nil)
	if err != nil {
		t.Fatal(err)
	}
	s := m.Session("alice", "chat-1")

	person := leaktest.Person()
	w := leaktest.Watch(t, person.Values()...)
	client := &http.Client{Transport: &llmhttp.Transport{Session: s, Base: w.Transport(nil)}}

	// In place of this request, run your agent with client, and with llm.URL as its base URL.
	body := fmt.Sprintf(`{"messages":[{"role":"user","content":"Write to %s at %s."}]}`, person.Name, person.Email)
	reply, err := client.Post(llm.URL+"/v1/chat/completions", "application/json", strings.NewReader(body))
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = reply.Body.Close() }()
	if reply.StatusCode != http.StatusOK {
		t.Fatal(reply.Status)
	}
}
