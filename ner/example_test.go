package ner_test

import (
	"context"
	"fmt"
	"log"

	"github.com/redactkit/redactkit/ner"
	"github.com/redactkit/redactkit/ner/model"
	"github.com/redactkit/redactkit/redact"
)

func ExampleNew() {
	cfg := redact.Config{Profiles: []string{"general", "cues", "ai_pii"}}
	cfg.NER.ModelDir, cfg.NER.Runtime = model.New("/var/lib/myapp", nil).Paths()
	detector, err := ner.New(cfg.NER)
	if err != nil {
		log.Fatal(err) // it says what to install
	}
	defer func() { _ = detector.Close() }()
	m, err := redact.New(cfg, &redact.Options{Detector: detector})
	if err != nil {
		log.Fatal(err)
	}
	defer func() { _ = m.Close() }()
	fmt.Println(m.Session("alice", "chat-1").Redact(context.Background(), "Ingrid Halvorsen rang about her parcel."))
	fmt.Println("median latency:", detector.Stats().Median)
}
