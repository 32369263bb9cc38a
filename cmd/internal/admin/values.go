package admin

import (
	"context"
	"slices"
	"strings"

	"github.com/redactkit/redactkit/cmd/internal/edit"
	"github.com/redactkit/redactkit/redact"
)

const pageValues = 100

// ownerParams name the owner of some sessions.
type ownerParams struct {
	Owner string `json:"owner"`
}

// reader is who values are restored for. It holds no scope, so a value that needs one is never shown.
func (p ownerParams) reader() redact.Recipient { return redact.Recipient{ID: p.Owner} }

func (s *Server) managerFor(ctx context.Context, p ownerParams) (*redact.Manager, error) {
	if p.Owner == "" {
		return nil, badParams("owner is required")
	}
	return s.store.Runtime.Manager(ctx)
}

type sessionParams struct {
	ownerParams
	Session string `json:"session"`
}

func (s *Server) session(ctx context.Context, p sessionParams) (*redact.Session, error) {
	if p.Session == "" {
		return nil, badParams("session is required")
	}
	manager, err := s.managerFor(ctx, p.ownerParams)
	if err != nil {
		return nil, err
	}
	return manager.Session(p.Owner, p.Session), nil
}

// checkSharedVault refuses a vault in memory, of which each process has its own.
func (s *Server) checkSharedVault(ctx context.Context) error {
	if cfg, _ := s.store.Runtime.Snapshot(ctx).Redaction(); cfg.Vault == "memory" {
		return &rpcError{codeRefused, `redaction.vault is "memory", so each process keeps its own values until it exits`}
	}
	return nil
}

func (s *Server) listSessions(ctx context.Context, p ownerParams) (object, error) {
	manager, err := s.managerFor(ctx, p)
	if err != nil {
		return nil, err
	}
	if err := s.checkSharedVault(ctx); err != nil {
		return nil, err
	}
	ids, err := manager.Sessions(ctx, p.Owner)
	return object{"sessions": orEmpty(ids)}, err
}

type valuesParams struct {
	sessionParams
	// Search keeps the values whose token or rule holds it, in any case.
	Search string `json:"search"`
	Offset int    `json:"offset"`
	// Reveal restores the page's values, with a line in the audit log for each.
	Reveal bool `json:"reveal"`
}

// listValues returns a page of what a session masks everywhere.
func (s *Server) listValues(ctx context.Context, p valuesParams) (object, error) {
	session, err := s.session(ctx, p.sessionParams)
	if err != nil {
		return nil, err
	}
	known, err := session.KnownValues(ctx)
	if err != nil {
		return nil, err
	}
	search := strings.ToLower(strings.TrimSpace(p.Search))
	known = slices.DeleteFunc(known, func(v redact.KnownValue) bool {
		return !strings.Contains(strings.ToLower(v.Token+" "+v.RuleID), search)
	})
	start := min(max(p.Offset, 0), len(known))
	values := []edit.Value{}
	var tokens []string
	for _, value := range known[start:min(start+pageValues, len(known))] {
		values = append(values, edit.Value{KnownValue: value})
		tokens = append(tokens, value.Token)
	}
	if p.Reveal {
		texts, err := edit.RestoreEach(ctx, session, p.reader(), tokens)
		if err != nil {
			return nil, err
		}
		for i, text := range texts {
			values[i].Value = text
		}
	}
	return object{"values": values, "total": len(known)}, nil
}

func (s *Server) allowValue(ctx context.Context, p struct {
	sessionParams
	Token string `json:"token"`
}) (any, error) {
	session, err := s.session(ctx, p.sessionParams)
	if err != nil {
		return nil, err
	}
	outcome, err := s.store.Allow(ctx, session, p.reader(), p.Token)
	return saved{OK: true, Outcome: outcome}, err
}

func (s *Server) eraseValues(ctx context.Context, p struct {
	ownerParams
	Values []string `json:"values"`
}) (object, error) {
	if len(p.Values) == 0 {
		return nil, badParams("values must list at least one value")
	}
	manager, err := s.managerFor(ctx, p.ownerParams)
	if err != nil {
		return nil, err
	}
	if err := s.checkSharedVault(ctx); err != nil {
		return nil, err
	}
	count, err := manager.Erase(ctx, p.Owner, p.Values...)
	return object{"erased": count}, err
}
