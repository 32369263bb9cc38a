package clients

import (
	"context"
	"fmt"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"regexp"

	"github.com/openai/openai-go/v3"
	"github.com/openai/openai-go/v3/option"

	"github.com/redactkit/redactkit/redact"
	"github.com/redactkit/redactkit/redact/llmhttp"
)

// A provider's SDK takes the masking client in place of its own.
func Example_openAI() {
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

	session := m.Session("alice", "chat-1")
	masked := option.WithHTTPClient(llmhttp.NewClient(session))
	client := openai.NewClient(masked, option.WithBaseURL(provider.URL))
	reply, err := client.Chat.Completions.New(context.Background(), openai.ChatCompletionNewParams{
		Messages: []openai.ChatCompletionMessageParamUnion{openai.UserMessage("Write to mei@example.com")},
	})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(reply.Choices[0].Message.Content)
	// Output:
	// the provider sees <REDACT:EMAIL…
	// I wrote to mei@example.com.
}
