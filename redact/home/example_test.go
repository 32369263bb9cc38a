package home_test

import (
	"context"
	"fmt"
	"log"
	"os"

	"github.com/redactkit/redactkit/redact"
	"github.com/redactkit/redactkit/redact/home"
)

func ExampleOpen() {
	ctx := context.Background()
	dir, _ := os.MkdirTemp("", "home")
	defer func() { _ = os.RemoveAll(dir) }()

	h, err := home.Open(ctx, &home.Options{Dir: dir})
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = h.Close() }()

	m, err := h.Manager(ctx) // once for each request
	if err != nil {
		log.Fatal(err)
	}
	session := m.Session("alice", "chat-1")
	masked, _ := session.Redact(ctx, "Mail mei@example.com")
	fmt.Println(masked[:18])
	fmt.Println(session.Restore(ctx, masked, redact.Recipient{ID: "alice"}))
	// Output:
	// Mail <REDACT:EMAIL
	// Mail mei@example.com <nil>
}
