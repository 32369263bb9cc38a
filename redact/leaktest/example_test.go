package leaktest_test

import (
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"

	"github.com/redactkit/redactkit/redact"
	"github.com/redactkit/redactkit/redact/leaktest"
	"github.com/redactkit/redactkit/redact/llmhttp"
)

func ExampleWatch() {
	t := &recorder{} // in a test, its *testing.T
	llm := httptest.NewServer(http.NotFoundHandler())
	defer llm.Close()
	m, err := redact.New(redact.Config{}, nil)
	if err != nil {
		log.Fatal(err)
	}
	s := m.Session("alice", "chat-1")

	person := leaktest.Person()
	w := leaktest.Watch(t, person.Values()...)
	client := &http.Client{Transport: &llmhttp.Transport{Session: s, Base: w.Transport(nil)}}
	unmasked := &http.Client{Transport: w.Transport(nil)}

	for _, c := range []*http.Client{client, unmasked} {
		body := `{"model":"m","messages":[{"role":"user","content":"Reply to ` + person.Email + `"}]}`
		response, err := c.Post(llm.URL+"/v1/chat/completions", "application/json", strings.NewReader(body))
		if err != nil {
			log.Fatal(err)
		}
		_ = response.Body.Close()
		fmt.Println(t.failures)
	}
	// Output:
	// []
	// [leaktest: request 1 holds planted value 2]
}
