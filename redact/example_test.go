package redact_test

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"log"
	"os"
	"path/filepath"

	"github.com/redactkit/redactkit/redact"
)

func ExampleSession_Redact() {
	ctx := context.Background()
	m, err := redact.New(redact.Config{}, &redact.Options{Key: make([]byte, 32)})
	if err != nil {
		log.Fatal(err)
	}
	s := m.Session("alice", "chat-1")
	safe, _ := s.Redact(ctx, "Mail mei@example.com")
	forAlice, _ := s.Restore(ctx, safe, redact.Recipient{ID: "alice"})
	forBob, _ := s.Restore(ctx, safe, redact.Recipient{ID: "bob"})
	fmt.Println(forAlice)
	fmt.Println(forBob)
	// Output:
	// Mail mei@example.com
	// Mail <REDACT:EMAIL:507baec521ae1373>
}

func ExampleSession_RestoreWriter() {
	ctx := context.Background()
	m, err := redact.New(redact.Config{}, nil)
	if err != nil {
		log.Fatal(err)
	}
	s := m.Session("alice", "chat-1")
	reply, _ := s.Redact(ctx, "Sent to mei@example.com.")
	w := s.RestoreWriter(ctx, os.Stdout, redact.Recipient{ID: "alice", SkipURLs: true})
	for _, delta := range []string{reply[:12], reply[12:]} {
		if _, err := io.WriteString(w, delta); err != nil {
			log.Fatal(err)
		}
	}
	if err := w.Close(); err != nil {
		log.Fatal(err)
	}
	// Output: Sent to mei@example.com.
}

func ExampleManager_Scan() {
	m, err := redact.New(redact.Config{}, nil)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(m.Scan(context.Background(), "佐藤太郎さん 090-0000-1234"))
	// Output: [{0 12 PERSON person sure pattern} {19 32 JP_PHONE jp_phone sure pattern}] <nil>
}

func ExampleParseConfig() {
	_, err := redact.ParseConfig("config.toml", []byte("[redaction]\nprofile = ['japan']"))
	fmt.Println(err)
	// Output: config.toml:2: redaction.profile: unknown key; did you mean "profiles"?
}

// onlyReads is an interceptor that denies every tool but one.
type onlyReads struct{}

func (onlyReads) BeforeCall(_ context.Context, call *redact.ToolCall) error {
	if call.Tool != "read" {
		return errors.New(call.Tool + " is not allowed")
	}
	return nil
}

func (onlyReads) AfterCall(_ context.Context, _ *redact.ToolCall, result json.RawMessage) (json.RawMessage, error) {
	return result, nil
}

func ExampleChain() {
	m, err := redact.New(redact.Config{}, nil)
	if err != nil {
		log.Fatal(err)
	}
	guard := redact.Chain(m.Session("alice", "chat-1"), onlyReads{})
	fmt.Println(guard.BeforeCall(context.Background(), &redact.ToolCall{Tool: "delete"}))
	// Output: delete is not allowed
}

func ExampleOpenAuditLog() {
	dir, _ := os.MkdirTemp("", "audit")
	defer func() { _ = os.RemoveAll(dir) }()
	path := filepath.Join(dir, "audit.jsonl")
	audit, err := redact.OpenAuditLog(path, 5)
	if err != nil {
		log.Fatal(err)
	}
	m, err := redact.New(redact.Config{}, &redact.Options{Audit: audit})
	if err != nil {
		log.Fatal(err)
	}
	_, _ = m.Session("alice", "chat-1").Redact(context.Background(), "mei@example.com")
	var line struct{ Event, Category string }
	data, _ := os.ReadFile(path)
	fmt.Println(json.Unmarshal(data, &line), line)
	// Output: <nil> {redact EMAIL}
}

func ExampleNewMemoryVault() {
	ctx := context.Background()
	shared := &redact.Options{Vault: redact.NewMemoryVault(64 << 20), Key: make([]byte, 32)}
	one, _ := redact.New(redact.Config{}, shared)
	other, _ := redact.New(redact.Config{}, shared)
	safe, _ := one.Session("alice", "chat-1").Redact(ctx, "mei@example.com")
	fmt.Println(other.Session("alice", "chat-1").Restore(ctx, safe, redact.Recipient{ID: "alice"}))
	// Output: mei@example.com <nil>
}
