package chat

import (
	"io"
	"net/http"
	"net/http/httptest"
	"strings"
	"sync/atomic"
	"testing"

	"github.com/redactkit/redactkit/redact"
)

func TestABusyReasoningLLMStillAnswers(t *testing.T) {
	var requests atomic.Int32
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		switch {
		case r.URL.Path != "/v1/chat/completions":
			http.NotFound(w, r)
		case requests.Add(1) == 1:
			w.Header().Set("Retry-After", "0")
			w.WriteHeader(http.StatusTooManyRequests)
		case strings.Contains(string(body), "temperature"):
			http.Error(w, `{"error":{"param":"temperature"}}`, http.StatusBadRequest)
		default:
			_, _ = io.WriteString(w, `{"choices":[{"message":{"content":"hello"}}]}`)
		}
	}))
	defer server.Close()
	if text, err := Complete(t.Context(), redact.Endpoint{URL: server.URL}, "s", "u"); text != "hello" {
		t.Error(text, err)
	}
}
