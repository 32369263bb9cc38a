package main

import (
	"os"
	"testing"
)

// The example runs its own binary as the server.
func TestMain(m *testing.M) {
	if os.Getenv(serverMode) != "" {
		main()
		return
	}
	os.Exit(m.Run())
}

func Example() {
	main()
	// Output:
	// tool returned: {"氏名":"佐藤花子","email":"hanako@example.jp","plan":"gold"}
	// LLM saw:       {"氏名":"<REDACT:PERSON:1cfb3ccf0ca15f9e>","email":"<REDACT:EMAIL:0ea157b32beebb8f>","plan":"gold"}
	// owner reads:   {"氏名":"佐藤花子","email":"hanako@example.jp","plan":"gold"}
}
