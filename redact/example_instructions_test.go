package redact_test

import (
	"fmt"
	"log"

	"github.com/redactkit/redactkit/redact"
)

func ExampleManager_Instructions() {
	m, err := redact.New(redact.Config{TokenStyle: "compact"}, nil)
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = m.Close() }()

	// Put it in the system prompt.
	fmt.Printf("%.70s…\n", m.Instructions())
	// Output: Text of the form MASK_CATEGORY and 20 digits stands for a hidden value…
}
