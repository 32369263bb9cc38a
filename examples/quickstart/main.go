// Quickstart redacts a tool's result, and restores an LLM's reply for its owner.
package main

import (
	"context"
	"fmt"
	"log"
	"regexp"

	"github.com/redactkit/redactkit/redact"
)

const result = `{"customer_name":"林雅婷","email":"mei@example.com","card":4111111111111111,"total":1.10}`

func main() {
	if err := run(context.Background()); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context) error {
	// A fixed key keeps this example's tokens the same on every run. Leave it
	// out, or load a secret one.
	m, err := redact.New(redact.Config{}, &redact.Options{Key: make([]byte, 32)})
	if err != nil {
		return err
	}
	defer func() { _ = m.Close() }()
	s := m.Session("alice", "chat-1")

	safe, err := s.Redact(ctx, result)
	if err != nil {
		return err
	}
	reply := askLLM(safe)
	text, err := s.Restore(ctx, reply, redact.Recipient{ID: "alice", SkipURLs: true})
	if err != nil {
		return err
	}
	fmt.Println("tool returned:", result)
	fmt.Println("LLM saw:      ", safe)
	fmt.Println("LLM replied:  ", reply)
	fmt.Println("owner reads:  ", text)
	return nil
}

// askLLM stands in for an LLM, which can quote only what it was shown.
func askLLM(prompt string) string {
	tokens := regexp.MustCompile(`<REDACT:[^>]+>`).FindAllString(prompt, 2)
	return "I wrote to " + tokens[0] + " at " + tokens[1] + "."
}
