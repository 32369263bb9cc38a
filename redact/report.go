package redact

import (
	"context"
	"errors"
	"time"

	"github.com/redactkit/redactkit/redact/internal/rules"
)

// A CallReport says what one call did. It holds no value and no token. See [Options.Observer].
type CallReport struct {
	// Operation is "redact", "restore", or "egress" for a tool's arguments.
	Operation string
	// Session is empty for a transient or a shared session, and Tool where there is none.
	Owner, Session, Tool string
	// ByCategory and ByRule count the values that were masked or restored.
	ByCategory, ByRule map[string]int
	// Denied counts the tokens that a person or a tool was refused.
	Denied   int
	Duration time.Duration
	// Err is what the call returned. The counts of a call that failed are empty.
	Err error
}

// A tally gathers a call's report. The nil tally is for a call that nobody observes.
type tally struct {
	report   CallReport
	observer func(context.Context, CallReport)
	started  time.Time
}

func (s *Session) beginTally(operation, tool string) *tally {
	observer := s.manager.options.Observer
	if observer == nil || s.isUnrecorded {
		return nil
	}
	report := CallReport{Operation: operation, Owner: s.Owner(), Tool: tool}
	if s.values.IsStored() {
		report.Session = s.values.ID().Session
	}
	report.ByCategory = map[string]int{}
	report.ByRule = map[string]int{}
	return &tally{report: report, observer: observer, started: time.Now()}
}

func (t *tally) count(by *rules.Policy) {
	if t != nil {
		t.report.ByCategory[by.Category]++
		t.report.ByRule[by.Rule]++
	}
}

func (t *tally) deny() {
	if t != nil {
		t.report.Denied++
	}
}

// pause and resume leave out the time between the pieces of a stream.
func (t *tally) pause() {
	if t != nil {
		t.report.Duration += time.Since(t.started)
	}
}

func (t *tally) resume() {
	if t != nil {
		t.started = time.Now()
	}
}

// end gives the report to the observer. The caller holds no lock.
func (t *tally) end(ctx context.Context, err error) {
	if t == nil {
		return
	}
	t.pause()
	t.report.Err = err
	if err != nil {
		clear(t.report.ByCategory)
		clear(t.report.ByRule)
	}
	if denial, ok := errors.AsType[*EgressError](err); ok {
		t.report.Denied = denial.Tokens
	}
	t.observer(ctx, t.report)
}
