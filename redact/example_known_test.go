package redact_test

import (
	"context"
	"fmt"
	"log"

	"github.com/redactkit/redactkit/redact"
)

func ExampleSession_KnownValues() {
	ctx := context.Background()
	manager, err := redact.New(redact.Config{}, nil)
	if err != nil {
		log.Fatal(err)
	}
	session := manager.Session("alice", "chat")
	// The name is sure. A password that is a plain word is a guess, and is masked only there.
	if _, err := session.Redact(ctx, "last_name: Okavor\npassword: swordfish\n"); err != nil {
		log.Fatal(err)
	}
	known, err := session.KnownValues(ctx)
	if err != nil {
		log.Fatal(err)
	}
	for _, value := range known {
		fmt.Println(value.Category, "by the rule", value.RuleID)
	}
	// Output: PERSON by the rule person
}
