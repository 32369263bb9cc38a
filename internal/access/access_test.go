package access

import (
	"context"
	"errors"
	"testing"

	"github.com/redactkit/redactkit/registry"
)

type fakeLog struct {
	registry.Masking
	last Entry
	err  error
}

func (l *fakeLog) LogAccess(_ context.Context, entry Entry) error {
	l.last = entry
	return l.err
}

func TestRecord(t *testing.T) {
	log := &fakeLog{}
	call := registry.Call{Agent: "ann", Masking: log}
	for want, readErr := range map[string]error{OK: nil, Failed: errors.New("a"), Refused: Refusal(errors.New("b"))} {
		err := Record(t.Context(), call, Entry{Source: "crm"}, readErr)
		if !errors.Is(err, readErr) || log.last.Outcome != want || log.last.Agent != "ann" {
			t.Errorf("%s: got %v and %+v", want, err, log.last)
		}
	}
	log.err = errors.New("the disk is full")
	if err := Record(t.Context(), call, Entry{}, nil); !errors.Is(err, log.err) {
		t.Errorf("a read that was not logged gave %v", err)
	}
}
