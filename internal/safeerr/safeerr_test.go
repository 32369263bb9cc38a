package safeerr

import (
	"context"
	"errors"
	"fmt"
	"testing"
)

func TestMessageShowsOnlyWhatWasWrittenForOutsiders(t *testing.T) {
	down := New("the vault is unavailable")
	cause := errors.New("dial db.internal:5432 as admin")
	for _, c := range []struct {
		err  error
		want string
	}{
		{cause, "an internal error; the operator's log has the cause"},
		{fmt.Errorf("/srv/home: %w", down), "the vault is unavailable"},
		{Wrap(down, "reading", cause), "the vault is unavailable"},
		{Newf(down, "over %d", 3), "over 3"},
		{fmt.Errorf("db.internal: %w", context.DeadlineExceeded), "the deadline passed"},
	} {
		if got := Message(c.err); got != c.want {
			t.Errorf("Message(%v) = %q, want %q", c.err, got, c.want)
		}
	}
	if err := Wrap(down, "reading", cause); !errors.Is(err, down) || !errors.Is(err, cause) {
		t.Errorf("%v does not match both its kind and its cause", err)
	}
}
