// Ner-install installs the NER model on its first run, and masks a name that no pattern could find.
package main

import (
	"context"
	"flag"
	"fmt"
	"log"
	"os"
	"os/signal"

	"github.com/redactkit/redactkit/ner"
	"github.com/redactkit/redactkit/ner/model"
	"github.com/redactkit/redactkit/redact"
)

func main() {
	opts := model.Options{Endpoint: os.Getenv("HF_ENDPOINT")}
	dir := flag.String("dir", "redactkit-model", "where to install (about 1 GB)")
	flag.StringVar(&opts.ModelDir, "model", "", "a folder with an NER model of your own")
	flag.StringVar(&opts.Runtime, "runtime", "", "an ONNX Runtime library that you have")
	flag.Parse()
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt) // the next run resumes
	defer stop()
	safe, err := run(ctx, *dir, opts)
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(safe)
}

func run(ctx context.Context, dir string, opts model.Options) (string, error) {
	opts.Progress = func(done, total int64) { fmt.Fprintf(os.Stderr, "%d of %d MB\r", done/1e6, total/1e6) }
	installer := model.New(dir, &opts)
	if !installer.Status().Installed {
		if err := installer.Install(ctx); err != nil {
			return "", err
		}
	}

	// The NER model is a second layer, so the patterns stay on.
	cfg := redact.Config{Profiles: []string{"general", "cues", "ai_pii"}}
	cfg.NER.ModelDir, cfg.NER.Runtime = installer.Paths()
	detector, err := ner.New(cfg.NER)
	if err != nil {
		return "", err
	}
	defer func() { _ = detector.Close() }()
	m, err := redact.New(cfg, &redact.Options{Detector: detector})
	if err != nil {
		return "", err
	}
	defer func() { _ = m.Close() }()
	return m.Session("alice", "chat-1").Redact(ctx, "Yesterday Ingrid Halvorsen wrote from ih@example.com.")
}
