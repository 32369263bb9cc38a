// Package access describes one query or file read for the audit log.
package access

import (
	"context"
	"errors"

	"github.com/redactkit/redactkit/registry"
)

// The outcomes of a read.
const (
	OK      = "ok"
	Refused = "refused" // by a grant, a fence or a rule
	Failed  = "failed"  // for any other reason
)

// An Entry is one read. It holds names and counts, and never a value or a statement.
type Entry struct {
	// Source is a database's name in the config, or [registry.Files].
	Source string
	Tables []string
	File   string
	Rows   int
	// Agent and Outcome are set by [Record].
	Agent   string
	Outcome string
}

// A Log is a [registry.Masking] that also writes the audit log, as package redact's does.
type Log interface {
	LogAccess(ctx context.Context, entry Entry) error
}

// Record logs a read that ended with readErr, and returns the error that the tool must return: readErr, or else the
// failure to log, since a read that is not logged must not be answered.
func Record(ctx context.Context, call registry.Call, entry Entry, readErr error) error {
	log, ok := call.Masking.(Log)
	if !ok {
		return readErr
	}
	entry.Agent = call.Agent
	entry.Outcome = outcome(readErr)
	logErr := log.LogAccess(context.WithoutCancel(ctx), entry)
	if readErr != nil {
		return readErr
	}
	return logErr
}

func outcome(err error) string {
	if err == nil {
		return OK
	}
	if _, ok := errors.AsType[refusal](err); ok {
		return Refused
	}
	return Failed
}

type refusal struct{ error }

func (r refusal) Unwrap() error { return r.error }

// Refusal marks an error as a refusal. Its text is unchanged.
func Refusal(err error) error { return refusal{err} }
