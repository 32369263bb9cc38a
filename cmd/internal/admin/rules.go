package admin

import (
	"context"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/redactkit/redactkit/cmd/internal/edit/customrules"
)

func (s *Server) listRules(context.Context, none) (object, error) {
	rules, err := s.store.List()
	return object{"rules": rules}, err
}

func (s *Server) removeRule(ctx context.Context, p struct{ ID string }) (any, error) {
	if p.ID == "" {
		return nil, badParams("id is required")
	}
	return s.store.Remove(ctx, p.ID)
}

func (s *Server) enableRule(ctx context.Context, p struct {
	ID      string
	Enabled *bool
}) (any, error) {
	if p.Enabled == nil {
		return nil, badParams("enabled is required")
	}
	return s.store.SetEnabled(ctx, p.ID, *p.Enabled)
}

func (s *Server) removePack(ctx context.Context, p named) (any, error) {
	return s.store.RemovePack(ctx, p.Name)
}

func (s *Server) suggest(ctx context.Context, examples customrules.Examples) (any, error) {
	if err := examples.Clean(); err != nil {
		return nil, badParams("%v", err)
	}
	if wait := s.suggestions.take(time.Now()); wait > 0 {
		const format = "the rate limit is %d suggestions a minute; try again in %d s"
		return nil, &rpcError{codeTooOften, fmt.Sprintf(format, suggestionsPerMinute, wait/time.Second+1)}
	}
	cfg, err := s.store.Home.LoadConfig()
	if err != nil {
		return nil, err
	}
	return customrules.Suggest(ctx, cfg.Models, examples)
}

const suggestionsPerMinute = 10

// A window holds the limit in every minute, where a token bucket would let twice as many into the first.
type window struct {
	mu    sync.Mutex
	calls []time.Time
}

// take counts a call, or says how long until one is allowed.
func (w *window) take(now time.Time) (wait time.Duration) {
	w.mu.Lock()
	defer w.mu.Unlock()
	w.calls = slices.DeleteFunc(w.calls, func(at time.Time) bool { return now.Sub(at) >= time.Minute })
	if len(w.calls) == suggestionsPerMinute {
		return time.Minute - now.Sub(w.calls[0])
	}
	w.calls = append(w.calls, now)
	return 0
}
