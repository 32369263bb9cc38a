package admin

import (
	"context"
	"fmt"
	"sync"
	"time"

	"github.com/redactkit/redactkit/redact"
)

// A poison is why calls are refused, and when this server first saw that.
type poison struct {
	Reason string    `json:"reason"`
	Since  time.Time `json:"since"`
}

type health struct {
	mu    sync.Mutex
	since time.Time
}

// poison loads the files as a proxy would, and returns nil if it would serve calls.
func (s *Server) poison(ctx context.Context) *poison {
	s.health.mu.Lock()
	defer s.health.mu.Unlock()
	_, err := s.store.Runtime.Manager(context.WithoutCancel(ctx))
	switch wasBroken := !s.health.since.IsZero(); {
	case err == nil && wasBroken:
		s.health.since = time.Time{}
		s.record("config_mended")
	case err != nil && !wasBroken:
		s.health.since = time.Now().UTC().Truncate(time.Second)
		s.record("config_broken")
	}
	if err == nil {
		return nil
	}
	return &poison{err.Error(), s.health.since}
}

// record adds a line to the audit log if it can: that log may be the very thing that is broken.
func (s *Server) record(event string) {
	cfg, _ := s.store.Home.LoadConfig()
	log, err := s.options.Stderr, error(nil)
	if cfg.Audit != "stderr" {
		log, err = redact.OpenAuditLog(s.store.Home.AuditPath(cfg.Audit), cfg.AuditKeep)
	}
	if err == nil {
		_, _ = fmt.Fprintf(log, `{"v":1,"ts":%q,"event":%q}`+"\n", time.Now().UTC().Format("2006-01-02T15:04:05.000Z"), event)
	}
}
