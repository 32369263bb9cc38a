package admin

import (
	"context"
	"encoding/json"
	"fmt"
	"slices"

	"github.com/redactkit/redactkit/cmd/internal/edit"
	"github.com/redactkit/redactkit/cmd/internal/org"
	"github.com/redactkit/redactkit/cmd/internal/sources"
	"github.com/redactkit/redactkit/delegation"
	"github.com/redactkit/redactkit/internal/names"
)

type agentRow struct {
	org.Member
	// Stale lists its grants that name no source.
	Stale []string `json:"stale_db_sources"`
}

func (s *Server) agentRows(ctx context.Context) ([]agentRow, error) {
	members, err := s.org.Members(ctx)
	if err != nil {
		return nil, err
	}
	databases, err := sources.Databases(s.store.Home.Snapshot())
	rows := []agentRow{}
	for _, member := range members {
		member.DBSources = orEmpty(member.DBSources)
		member.ReportsTo = names.ManagerID(member.ReportsTo)
		stale := slices.DeleteFunc(orEmpty(member.DBSources), func(name string) bool { _, ok := databases[name]; return ok })
		rows = append(rows, agentRow{member, stale})
	}
	return rows, err
}

func (s *Server) listAgents(ctx context.Context, _ none) (object, error) {
	rows, err := s.agentRows(ctx)
	return object{"agents": rows}, err
}

type agentChange struct {
	ID          string          `json:"id"`
	Create      bool            `json:"create"`
	DisplayName *string         `json:"display_name"`
	ReportsTo   *string         `json:"reports_to"`
	Department  *string         `json:"department"`
	DBSources   *[]string       `json:"db_sources"`
	Add         []string        `json:"db_sources_add"`
	Remove      []string        `json:"db_sources_remove"`
	Expect      json.RawMessage `json:"expect"`
}

func (s *Server) updateAgents(ctx context.Context, p struct{ Changes []agentChange }) (object, error) {
	return object{"ok": true}, s.store.Locked(ctx, func() error {
		rows, err := s.agentRows(ctx)
		if err != nil {
			return err
		}
		now := map[string]*agentRow{}
		for _, row := range rows {
			now[row.ID] = &row
		}
		var changes []org.Change
		for _, c := range p.Changes {
			if err := edit.Expect(c.Expect, now[c.ID]); err != nil {
				return fmt.Errorf("%q: %w", c.ID, err)
			}
			changes = append(changes, org.Change{
				ID: c.ID, Create: c.Create, DisplayName: c.DisplayName, ReportsTo: c.ReportsTo, Department: c.Department,
				DBSources: c.DBSources, AddDBSources: c.Add, RemoveDBSources: c.Remove,
			})
		}
		return s.org.Apply(ctx, changes...)
	})
}

func (s *Server) removeAgent(ctx context.Context, p struct{ ID string }) (object, error) {
	return object{"ok": true}, s.store.Locked(ctx, func() error { return s.org.Remove(ctx, p.ID) })
}

func delegationSettings(cfg delegation.Config) object {
	return object{
		"policy": cfg.Policy, "allow": orEmpty(cfg.Allow),
		"require_identity_token": cfg.RequireIdentityToken, "trust_a2a": cfg.TrustA2A,
	}
}

func (s *Server) getDelegation(context.Context, none) (object, error) {
	cfg, _, err := s.org.Settings() // the findings include its warnings
	findings, _ := s.org.Findings()
	settings := delegationSettings(cfg)
	settings["findings"] = orEmpty(findings)
	settings["enforced"] = s.org.Enforced()
	return settings, err
}

type delegationParams struct {
	Policy   *delegation.Policy         `json:"policy"`
	Allow    [][]string                 `json:"allow"`
	Identity *bool                      `json:"require_identity_token"`
	TrustA2A *bool                      `json:"trust_a2a"`
	Expect   map[string]json.RawMessage `json:"expect"`
}

func (s *Server) setDelegation(ctx context.Context, p delegationParams) (object, error) {
	err := s.store.Locked(ctx, func() error {
		cfg, _, err := s.org.Settings()
		if err != nil {
			return err
		}
		for key, now := range delegationSettings(cfg) {
			if err := edit.Expect(p.Expect[key], now); err != nil {
				return err
			}
		}
		if p.Allow != nil {
			cfg.Allow = nil
		}
		for i, pair := range p.Allow {
			if len(pair) != 2 {
				return badParams("pair %d must name two agents", i+1)
			}
			cfg.Allow = append(cfg.Allow, [2]string(pair))
		}
		replace(&cfg.Policy, p.Policy)
		replace(&cfg.RequireIdentityToken, p.Identity)
		replace(&cfg.TrustA2A, p.TrustA2A)
		return s.org.SaveSettings(ctx, cfg)
	})
	if err != nil {
		return nil, err
	}
	return s.getDelegation(ctx, none{})
}

func replace[T any](old, given *T) {
	if given != nil {
		*old = *given
	}
}
