// Package safeerr decides how much of an error a tenant or an LLM may read.
// An error's own text can name the host's files, servers and accounts, so
// only text that was written for outsiders is passed on.
package safeerr

import (
	"context"
	"errors"
	"fmt"
)

// Message returns the text of the first error in err's tree that has a method
// Safe() string, or a fixed sentence if none has.
func Message(err error) string {
	var safe interface{ Safe() string }
	switch {
	case errors.As(err, &safe):
		return safe.Safe()
	case errors.Is(err, context.DeadlineExceeded):
		return "the deadline passed"
	case errors.Is(err, context.Canceled):
		return "the call was cancelled"
	}
	return "an internal error; the operator's log has the cause"
}

type safeError struct {
	text string
	kind error
}

func (e *safeError) Error() string { return e.text }
func (e *safeError) Safe() string  { return e.text }
func (e *safeError) Unwrap() error { return e.kind }

// New returns an error whose whole text anyone may read.
func New(text string) error { return &safeError{text: text} }

// Newf is [New] with a format. The error matches kind, for [errors.Is], without
// repeating its text. Kind may be nil.
func Newf(kind error, format string, args ...any) error {
	return &safeError{text: fmt.Sprintf(format, args...), kind: kind}
}

// Wrap returns an error that matches both kind and cause. The operator reads
// "doing: cause", and an outsider reads only kind.
func Wrap(kind error, doing string, cause error) error {
	return &wrapped{kind: kind, doing: doing, cause: cause}
}

type wrapped struct {
	kind, cause error
	doing       string
}

func (e *wrapped) Error() string   { return e.doing + ": " + e.cause.Error() }
func (e *wrapped) Unwrap() []error { return []error{e.kind, e.cause} }
