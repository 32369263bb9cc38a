package awssign_test

import (
	"context"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"strings"

	"github.com/aws/aws-sdk-go-v2/aws"

	"github.com/redactkit/redactkit/redact"
	"github.com/redactkit/redactkit/redact/llmhttp"
	"github.com/redactkit/redactkit/redact/llmhttp/awssign"
)

func ExampleNew() {
	bedrock := httptest.NewServer(http.HandlerFunc(func(_ http.ResponseWriter, r *http.Request) {
		fmt.Println(strings.Contains(r.Header.Get("Authorization"), "/us-east-1/bedrock/aws4_request"))
	}))
	defer bedrock.Close()
	manager, err := redact.New(redact.Config{}, nil)
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = manager.Close() }()

	// A program passes the Credentials and Region of its aws.Config, and sets that config's HTTPClient.
	credentials := aws.CredentialsProviderFunc(func(context.Context) (aws.Credentials, error) {
		return aws.Credentials{AccessKeyID: "id", SecretAccessKey: "secret"}, nil
	})
	client := &http.Client{Transport: &llmhttp.Transport{
		Session: manager.Session("alice", "chat-1"),
		Sign:    awssign.New(credentials, "us-east-1"),
	}}

	body := `{"messages":[{"role":"user","content":[{"text":"Write to kai@example.org"}]}]}`
	resp, err := client.Post(bedrock.URL+"/model/m/converse", "application/json", strings.NewReader(body))
	if err != nil {
		log.Fatal(err)
	}
	_ = resp.Body.Close()
	// Output: true
}
