// Package home opens the operator's home from Go: the config, master key, vault and audit log that redactkit
// and mcp-proxy use. A program then masks by the rules that the dashboard edits, and shares tokens with the binaries.
//
//	h, err := home.Open(ctx, nil)
//	defer h.Close()
//
//	// For each request:
//	m, err := h.Manager(ctx)
//	masked, err := m.Session(user, conversation).Redact(ctx, text)
//
// Unlike the module's other packages, it reads the environment, for REDACTKIT_HOME and for the config's secret://
// references, and links the SQLite and PostgreSQL drivers and package ner.
package home

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"os"
	"strings"

	"github.com/redactkit/redactkit/internal/home"
	"github.com/redactkit/redactkit/redact"
)

// Options says which home to open. A nil *Options opens the one that the binaries would.
type Options struct {
	// Dir is the home's folder. The default is $REDACTKIT_HOME, or else ~/.redactkit. It is made if need be.
	Dir string
	// Config is a file to use in place of the home's config.toml. It must exist.
	Config string
	// Keys gives the master keys in place of the home's own, as [redact.Options.Keys] does.
	Keys func(ctx context.Context) ([][]byte, error)
	// Observer is given a report of each call, as [redact.Options.Observer] is.
	Observer func(context.Context, redact.CallReport)
	// Logger receives warnings, such as why calls are being refused. The default is [slog.Default].
	Logger *slog.Logger
}

// A Home follows the files of one home. It is safe for concurrent use.
type Home struct{ runtime *home.Runtime }

// Open loads a home, and fails if its config has a mistake or its vault does not open.
func Open(ctx context.Context, opts *Options) (*Home, error) {
	opts = cmp.Or(opts, &Options{})
	folder, err := home.Find(cmp.Or(opts.Dir, strings.TrimSpace(os.Getenv("REDACTKIT_HOME"))))
	if err != nil {
		return nil, err
	}
	folder.Config = opts.Config
	logger := cmp.Or(opts.Logger, slog.Default())
	runtime := folder.NewRuntime(home.Options{
		Stderr:   os.Stderr,
		Warn:     func(message string) { logger.Warn(message) },
		Keys:     opts.Keys,
		Observer: opts.Observer,
	})
	if err := runtime.Load(ctx); err != nil {
		return nil, errors.Join(err, runtime.Close())
	}
	return &Home{runtime}, nil
}

// Manager puts any edit of the home in force, and returns its Manager. Call it for each request: while nothing
// has changed it costs a few stats. It fits the Current field of an mcpwire.Guard.
//
// While the config is broken it returns an error, and the request must be refused. The Manager is always the
// same one, so sessions stay good across edits. Do not close or reload it.
func (h *Home) Manager(ctx context.Context) (*redact.Manager, error) { return h.runtime.Manager(ctx) }

// Health returns why the next call would be refused, or nil. It suits a readiness check.
func (h *Home) Health(ctx context.Context) error { return h.runtime.Health(ctx) }

// Close closes the Manager, the vault and the NER model.
func (h *Home) Close() error { return h.runtime.Close() }
