package redact_test

import (
	"context"
	"errors"
	"fmt"
	"log"
	"time"

	"github.com/redactkit/redactkit/redact"
)

// A flakyLog is an audit log whose first write fails.
type flakyLog struct{ failed bool }

func (l *flakyLog) Write(line []byte) (int, error) {
	if !l.failed {
		l.failed = true
		return 0, errors.New("the disk is full")
	}
	return len(line), nil
}

func ExampleRetryable() {
	ctx := context.Background()
	m, err := redact.New(redact.Config{}, &redact.Options{Key: make([]byte, 32), Audit: &flakyLog{}})
	if err != nil {
		log.Fatal(err)
	}
	s := m.Session("alice", "chat-1")

	safe, err := s.Redact(ctx, "Mail mei@example.com")
	if redact.Retryable(err) {
		fmt.Println("trying again")
		time.Sleep(10 * time.Millisecond)
		safe, err = s.Redact(ctx, "Mail mei@example.com")
	}
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(safe)
	// Output:
	// trying again
	// Mail <REDACT:EMAIL:507baec521ae1373>
}
