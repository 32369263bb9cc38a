package redact_test

import (
	"context"
	"fmt"
	"io"
	"log"
	"os"
	"testing"

	"github.com/redactkit/redactkit/redact"
	"github.com/redactkit/redactkit/redact/vaulttest"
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
	// Output: [{0 12 PERSON person} {19 32 JP_PHONE jp_phone}] <nil>
}

func ExampleParseConfig() {
	_, err := redact.ParseConfig("config.toml", []byte("[redaction]\nprofile = ['japan']"))
	fmt.Println(err)
	// Output: config.toml:2: redaction.profile: unknown key; did you mean "profiles"?
}

func TestMemoryVault(t *testing.T) {
	vaulttest.Run(t, func(*testing.T) (a, b redact.Vault) {
		v := redact.NewMemoryVault(64 << 20)
		return v, v
	})
}
