package providers

import (
	"bytes"
	"flag"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strings"
	"testing"

	"github.com/ollama/ollama/api"

	"github.com/redactkit/redactkit/internal/testutil/must"
	"github.com/redactkit/redactkit/redact"
	"github.com/redactkit/redactkit/redact/llmhttp"
)

var (
	ollamaURL   = flag.String("ollama", "", "the URL of a running Ollama, for BenchmarkCopying")
	ollamaModel = flag.String("ollama-model", "smol", "the LLM that it serves")
)

var copyTasks = []string{
	"Repeat this address exactly, and say nothing else: %s",
	"The customer's email is %s and her plan is Team.\nWhat is the customer's email?",
	`{"id": 7, "email": "%s", "plan": "free"}` + "\nWhat is the value of email?",
	"Rewrite this sentence politely: Send the invoice to %s today.",
}

// BenchmarkCopying asks a real LLM to use a mail address, and counts the replies in which it wrote what it
// was given exactly, and those in which the reader got the address. Each iteration is one question.
func BenchmarkCopying(b *testing.B) {
	if *ollamaURL == "" {
		b.Skip("it needs -ollama")
	}
	for _, style := range []string{"unmasked", "tag", "compact"} {
		for _, explains := range []bool{false, true} {
			if style != "unmasked" || !explains {
				b.Run(fmt.Sprintf("%s/instructions=%t", style, explains), func(b *testing.B) { countCopies(b, style, explains) })
			}
		}
	}
}

func countCopies(b *testing.B, style string, explains bool) {
	config := redact.Config{TokenStyle: style}
	if style == "unmasked" {
		config = redact.Config{Enabled: new(false)}
	}
	manager := must.Get(redact.New(config, &redact.Options{Key: bytes.Repeat([]byte{1}, 32)}))
	defer func() { _ = manager.Close() }()
	session := manager.Session("alice", "chat")
	var raw bytes.Buffer
	recording := roundTripper(func(r *http.Request) (*http.Response, error) {
		resp, err := http.DefaultTransport.RoundTrip(r)
		if err == nil {
			resp.Body = struct {
				io.Reader
				io.Closer
			}{io.TeeReader(resp.Body, &raw), resp.Body}
		}
		return resp, err
	})
	transport := &llmhttp.Transport{Session: session, Base: recording, Instructions: &explains}
	client := api.NewClient(must.Get(url.Parse(*ollamaURL)), &http.Client{Transport: transport})

	var exact, restored float64
	for i := 0; b.Loop(); i++ {
		address := fmt.Sprintf("%s.%d@example.org", []string{"kai", "mei.lin", "jonas"}[i%3], 10+i)
		raw.Reset()
		must.Do(client.Chat(b.Context(), &api.ChatRequest{
			Model:    *ollamaModel,
			Stream:   new(false),
			Options:  object{"temperature": 0, "num_predict": 48},
			Messages: []api.Message{{Role: "user", Content: fmt.Sprintf(copyTasks[i%len(copyTasks)], address)}},
		}, func(response api.ChatResponse) error {
			if strings.Contains(response.Message.Content, address) {
				restored++
			}
			return nil
		}))
		if given := encode(must.Get(session.Redact(b.Context(), address))); bytes.Contains(raw.Bytes(), bytes.Trim(given, `"`)) {
			exact++
		}
	}
	b.ReportMetric(100*exact/float64(b.N), "%exact")
	b.ReportMetric(100*restored/float64(b.N), "%restored")
}
