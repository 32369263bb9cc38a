package main

import (
	"bytes"
	"encoding/json"
	"log/slog"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"

	"github.com/redactkit/redactkit/examples/internal/scripted"
	"github.com/redactkit/redactkit/redact"
	"github.com/redactkit/redactkit/redact/leaktest"
)

func TestSupport(t *testing.T) {
	person := leaktest.Person()
	watcher := leaktest.Watch(t, append(person.Values(), "Bluebird")...)
	provider := llm{baseURL: scripted.Start(t, watcher.Check)}
	tenants := []tenant{{"acme", "key-a", []string{"Bluebird"}}, {"globex", "key-g", []string{"Redwing"}}}
	var logs bytes.Buffer
	s, err := newService(provider, tenants, redact.Options{}, slog.NewJSONHandler(&logs, &slog.HandlerOptions{Level: slog.LevelDebug}))
	if err != nil {
		t.Fatal(err)
	}
	defer func() { _ = s.manager.Close() }()
	post := func(key, path string, body any) string {
		t.Helper()
		data, _ := json.Marshal(body)
		request := httptest.NewRequestWithContext(t.Context(), http.MethodPost, path, bytes.NewReader(data))
		request.Header.Set("Authorization", "Bearer "+key)
		response := httptest.NewRecorder()
		s.routes().ServeHTTP(response, request)
		if response.Code != http.StatusOK {
			t.Fatalf("%s: status %d\n%s", path, response.Code, &logs)
		}
		return response.Body.String()
	}
	ask := func(key, chat, question string) string {
		_, found, _ := strings.Cut(post(key, "/chats/"+chat, map[string]string{"question": question}), "Ticket: ")
		return found
	}

	post("key-a", "/tickets", ticket{"Ondrel Varrow", "ov@example.com", "The invoice for Bluebird is late. Call 090-1234-5678."})
	post("key-a", "/tickets", ticket{person.Name, person.Email, "Refund " + person.Card + " for Bluebird."})
	want := person.Name + " (" + person.Email + "): Refund " + person.Card + " for Bluebird."
	if got := ask("key-a", "monday", "What did "+person.Name+" want?"); got != want {
		t.Errorf("got %q, want %q", got, want)
	}
	if got := ask("key-g", "monday", "Any Refund?"); got != "none" {
		t.Errorf("another tenant got %q", got)
	}

	if got := post("key-a", "/erasures", map[string]any{"values": person.Values()}); got != `{"erased":3}`+"\n" {
		t.Errorf("the erasure answered %s", got)
	}
	watcher.Check(strings.ReplaceAll(ask("key-a", "tuesday", "Refund? Refund? Refund?"), "Bluebird", ""))
	if got := ask("key-a", "tuesday", "What did Ondrel Varrow want?"); !strings.HasPrefix(got, "Ondrel Varrow (ov@example.com)") {
		t.Errorf("another person's ticket became %q", got)
	}

	watcher.Check(logs.String())
	if !strings.Contains(logs.String(), `"question":"What did [PERSON] want?"`) || !strings.Contains(logs.String(), "PROJECT:1") {
		t.Errorf("the log lacks a masked question or a report:\n%s", &logs)
	}
}
