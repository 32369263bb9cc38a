package admin

import (
	"context"
	"sync"
	"time"

	"github.com/redactkit/redactkit/internal/audit"
	"github.com/redactkit/redactkit/redact"
)

// A refusal is why tool calls are refused, and when this server first saw that.
type refusal struct {
	Reason string    `json:"reason"`
	Since  time.Time `json:"since"`
}

type health struct {
	mu          sync.Mutex
	brokenSince time.Time
}

// refusal loads the files as a proxy would, and returns nil if a proxy would serve calls.
// A proxy also refuses every call while [delegation] cannot be read.
func (s *Server) refusal(ctx context.Context) *refusal {
	s.health.mu.Lock()
	defer s.health.mu.Unlock()
	err := s.store.Runtime.Err(context.WithoutCancel(ctx))
	if err == nil {
		_, _, err = s.org.Settings()
	}
	wasBroken := !s.health.brokenSince.IsZero()
	switch {
	case err == nil && wasBroken:
		s.health.brokenSince = time.Time{}
		s.record(audit.EventConfigMended)
	case err != nil && !wasBroken:
		s.health.brokenSince = time.Now().UTC().Truncate(time.Second)
		s.record(audit.EventConfigBroken)
	}
	if err == nil {
		return nil
	}
	return &refusal{Reason: err.Error(), Since: s.health.brokenSince}
}

// record adds a line to the audit log if it can: that log may be the very thing that is broken.
func (s *Server) record(event string) {
	cfg, _ := s.store.Home.LoadConfig()
	log := s.options.Stderr
	if cfg.Audit != "stderr" {
		var err error
		log, err = redact.OpenAuditLog(s.store.Home.AuditPath(cfg.Audit), cfg.AuditKeep)
		if err != nil {
			return
		}
	}
	_ = audit.NewWriter(log).Write(time.Now(), audit.Line{Event: event})
}

// The values of protection.State.
const (
	stateOn      = "on"
	stateNothing = "nothing" // redaction is on, but no rule applies to tool results
	stateOff     = "off"
	stateBroken  = "broken"
)

// protection is what the running engine does to tool results.
type protection struct {
	State string `json:"state"`
	// Rules gives each rule in force its profile, which is "" for a rule of the config itself.
	Rules map[string]string `json:"rules"`
}

func (s *Server) protection(ctx context.Context) (protection, *refusal) {
	p := protection{State: stateBroken, Rules: map[string]string{}}
	if refused := s.refusal(ctx); refused != nil {
		return p, refused
	}
	snapshot, manager, err := s.store.Runtime.Current(ctx)
	var active []redact.ActiveRule
	if err == nil {
		active, err = manager.ActiveRules(redact.ToolResults)
	}
	switch {
	case err != nil: // the files broke a moment ago
		return p, &refusal{Reason: err.Error(), Since: time.Now().UTC()}
	case !snapshot.Enabled():
		p.State = stateOff
	case len(active) == 0:
		p.State = stateNothing
	default:
		p.State = stateOn
	}
	for _, rule := range active {
		p.Rules[rule.ID] = rule.Profile
	}
	return p, nil
}
