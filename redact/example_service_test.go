package redact_test

import (
	"context"
	"fmt"
	"log"
	"log/slog"
	"os"
	"strings"

	"github.com/redactkit/redactkit/redact"
)

// fixedKey makes the examples' tokens the same in each run. A real key is random.
var fixedKey = make([]byte, 32)

func ExampleValue() {
	ctx := context.Background()
	m, err := redact.New(redact.Config{}, &redact.Options{Key: fixedKey})
	if err != nil {
		log.Fatal(err)
	}
	s := m.Session("alice", "chat-1")
	type Customer struct {
		Email    string
		Nickname string `redact:"PERSON"`
		Helpdesk string `redact:"keep"`
	}
	masked, err := redact.Value(ctx, s, Customer{"mei@example.com", "", "help@example.com"})
	fmt.Printf("%+v %v\n", masked, err)
	// Output: {Email:<REDACT:EMAIL:507baec521ae1373> Nickname: Helpdesk:help@example.com} <nil>
}

func ExampleManager_Shared() {
	ctx := context.Background()
	m, err := redact.New(redact.Config{}, nil)
	if err != nil {
		log.Fatal(err)
	}
	document := "mei@example.com wants a refund"
	indexed, err := m.Shared("acme").Redact(ctx, document)
	if err != nil {
		log.Fatal(err)
	}
	chat := m.Session("acme", "chat-7")
	question, _ := chat.Redact(ctx, "mei@example.com")
	fmt.Println(strings.HasPrefix(indexed, question))
	fmt.Println(chat.Restore(ctx, indexed, redact.Recipient{ID: "acme"}))
	// Output:
	// true
	// mei@example.com wants a refund <nil>
}

func ExampleManager_Erase() {
	ctx := context.Background()
	m, err := redact.New(redact.Config{}, nil)
	if err != nil {
		log.Fatal(err)
	}
	_, _ = m.Session("acme", "chat-1").Redact(ctx, `{"full_name":"Mei Lin","email":"mei@example.com"}`)
	_, _ = m.Session("acme", "chat-2").Redact(ctx, `{"full_name":"LIN, Mei"}`)
	fmt.Println(m.Sessions(ctx, "acme"))
	count, err := m.Erase(ctx, "acme", "Mei Lin", "mei@example.com")
	fmt.Println(count, err)
	// Output:
	// [chat-1 chat-2] <nil>
	// 3 <nil>
}

func ExampleManager_LogHandler() {
	m, err := redact.New(redact.Config{}, nil)
	if err != nil {
		log.Fatal(err)
	}
	withoutTime := func(_ []string, a slog.Attr) slog.Attr {
		if a.Key == slog.TimeKey {
			return slog.Attr{}
		}
		return a
	}
	text := slog.NewTextHandler(os.Stdout, &slog.HandlerOptions{ReplaceAttr: withoutTime})
	logger := slog.New(m.LogHandler(text, nil))
	logger.Info("mail to mei@example.com bounced", "password", "hunter2", "tries", 3)
	// Output: level=INFO msg="mail to [EMAIL] bounced" password=[SECRET] tries=3
}

func ExampleManager_SetOwnerRules() {
	m, err := redact.New(redact.Config{}, nil)
	if err != nil {
		log.Fatal(err)
	}
	projects := redact.Rule{Type: "keyword", Category: "PROJECT", Values: []string{"Project Lantern"}}
	err = m.SetOwnerRules("acme", map[string]redact.Rule{"projects": projects})
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(m.Transient("acme").ForLogs().Redact(context.Background(), "Project Lantern is late"))
	fmt.Println(m.Transient("globex").ForLogs().Redact(context.Background(), "Project Lantern is late"))
	// Output:
	// [PROJECT] is late <nil>
	// Project Lantern is late <nil>
}

func ExampleCallReport() {
	observe := func(_ context.Context, report redact.CallReport) {
		fmt.Println(report.Operation, report.ByCategory, report.Denied)
	}
	m, err := redact.New(redact.Config{}, &redact.Options{Observer: observe})
	if err != nil {
		log.Fatal(err)
	}
	s := m.Session("alice", "chat-1")
	safe, _ := s.Redact(context.Background(), "Mail mei@example.com")
	_, _ = s.Restore(context.Background(), safe, redact.Recipient{ID: "bob"})
	// Output:
	// redact map[EMAIL:1] 0
	// restore map[] 1
}

func ExampleOptions_actions() {
	country := func(address string) string { return address[strings.LastIndex(address, ".")+1:] }
	options := &redact.Options{Actions: map[string]func(string) string{"country": country}}
	cfg := redact.Config{Rules: map[string]redact.Rule{"email": {Action: "country"}}}
	m, err := redact.New(cfg, options)
	if err != nil {
		log.Fatal(err)
	}
	safe, _ := m.Session("alice", "chat-1").Redact(context.Background(), "hanako@example.jp")
	_, hint, _ := strings.Cut(safe, ">")
	fmt.Println(hint)
	// Output: (~country:jp)
}
