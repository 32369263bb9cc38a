// Command support is a small support service for several tenants. It indexes
// their tickets, answers questions about them as a stream, logs, and erases a
// person on request. No real value reaches the LLM, the index or the log.
//
//	LLM_API_KEY=… ACME_KEY=… go run ./examples/support -llm https://api.openai.com/v1
package main

import (
	"flag"
	"log"
	"log/slog"
	"net/http"
	"os"
	"time"

	"github.com/redactkit/redactkit/redact"
)

func main() {
	listen := flag.String("listen", "127.0.0.1:8080", "the address to serve")
	provider := llm{apiKey: os.Getenv("LLM_API_KEY")}
	flag.StringVar(&provider.baseURL, "llm", "", "the base URL of an OpenAI-compatible API")
	flag.StringVar(&provider.chatModel, "chat-model", "gpt-4o-mini", "the LLM that answers")
	flag.StringVar(&provider.embeddingModel, "embedding-model", "text-embedding-3-small", "the model that embeds")
	flag.Parse()

	tenants := []tenant{{name: "acme", key: os.Getenv("ACME_KEY"), projects: []string{"Bluebird"}}}
	if provider.baseURL == "" || tenants[0].key == "" {
		log.Fatal("set -llm and ACME_KEY")
	}
	// With Vault and Key in these options, several hosts would share their tokens.
	service, err := newService(provider, tenants, redact.Options{}, slog.NewJSONHandler(os.Stderr, nil))
	if err != nil {
		log.Fatal(err)
	}
	server := &http.Server{Addr: *listen, Handler: service.routes(), ReadHeaderTimeout: 10 * time.Second}
	log.Fatal(server.ListenAndServe())
}
