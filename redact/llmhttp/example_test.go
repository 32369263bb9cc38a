package llmhttp_test

import (
	"context"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"regexp"
	"strings"

	"github.com/redactkit/redactkit/redact"
	"github.com/redactkit/redactkit/redact/llmhttp"
)

func ExampleNewClient() {
	provider := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		body, _ := io.ReadAll(r.Body)
		token := regexp.MustCompile(`<REDACT:EMAIL:\w+>`).Find(body)
		fmt.Printf("the provider sees %.13s…\n", token)
		w.Header().Set("Content-Type", "application/json")
		_, _ = fmt.Fprintf(w, `{"choices":[{"message":{"content":"I wrote to %s."}}]}`, token)
	}))
	defer provider.Close()
	m, err := redact.New(redact.Config{}, nil)
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = m.Close() }()

	// A provider's SDK takes this client as an option, such as option.WithHTTPClient(client).
	client := llmhttp.NewClient(m.Session("alice", "chat-1"))
	request := `{"messages":[{"role":"user","content":"Write to mei@example.com"}]}`
	resp, err := client.Post(provider.URL+"/v1/chat/completions", "application/json", strings.NewReader(request))
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = resp.Body.Close() }()
	_, _ = io.Copy(os.Stdout, resp.Body)
	// Output:
	// the provider sees <REDACT:EMAIL…
	// {"choices":[{"message":{"content":"I wrote to mei@example.com."}}]}
}

func ExampleJapaneseLabel() {
	fmt.Println(llmhttp.JapaneseLabel("PERSON"), llmhttp.JapaneseLabel("STRIPE_KEY"), llmhttp.EnglishLabel("TW_ID"))
	// Output: [氏名] [認証情報] [ID]
}

func ExampleWithSession() {
	provider := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) { _, _ = io.Copy(os.Stdout, r.Body) }))
	defer provider.Close()
	m, err := redact.New(redact.Config{}, nil)
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = m.Close() }()

	client := &http.Client{Transport: &llmhttp.Transport{Label: llmhttp.EnglishLabel}}
	ctx := llmhttp.WithSession(context.Background(), m.Session("bob", "chat-2"))
	req, _ := http.NewRequestWithContext(ctx, http.MethodPost, provider.URL+"/v1/embeddings", strings.NewReader(`{"input":"Ask Mrs. Harris"}`))
	if resp, err := client.Do(req); err == nil {
		_ = resp.Body.Close()
	}
	// Output: {"input":"Ask Mrs. [NAME]"}
}
