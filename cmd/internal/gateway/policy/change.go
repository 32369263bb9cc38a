package policy

import (
	"context"
	"database/sql"
	"encoding/json"
	"time"
)

// Add makes a draft: a new policy's first version if first is set, and else an
// existing policy's next. Sent again, the same draft gives the same version, and isNew is false.
func (s *Store) Add(ctx context.Context, tenant string, d Draft, first bool) (v Version, isNew bool, err error) {
	body, err := json.Marshal(d.Body)
	if err != nil {
		return Version{}, false, err
	}
	v, err = s.change(ctx, tenant, d.Name, func(c *change) (Version, error) {
		draft := WithStatus(c.versions, StatusDraft)
		if draft.bodyJSON == string(body) {
			return draft, nil
		}
		if draft.Version != 0 {
			return Version{}, conflictf("DRAFT_ALREADY_EXISTS",
				"version %d is another draft; activate or delete it first", draft.Version)
		}
		isNew = true
		if first {
			return c.addFirstVersion(string(body))
		}
		return c.addNextVersion(string(body))
	})
	if err != nil {
		return Version{}, false, err
	}
	return v, isNew, nil
}

// Activate makes a version the active one, which for an archived version is a rollback.
// It fails unless the active version is the one expected; 0 expects none.
func (s *Store) Activate(ctx context.Context, tenant, name string, version, expected int, hasLLM bool) (Version, error) {
	return s.change(ctx, tenant, name, func(c *change) (Version, error) {
		v, err := c.version(version)
		if err != nil {
			return Version{}, err
		}
		if v.Business.NeedsLLM() && !hasLLM {
			return Version{}, errLLMRequired
		}
		active, err := c.expectActive(expected)
		if err != nil {
			return Version{}, err
		}
		if active.Version != 0 {
			if _, err := c.setStatus(active, StatusArchived); err != nil {
				return Version{}, err
			}
		}
		return c.setStatus(v, StatusActive)
	})
}

// Archive leaves a policy with no active version. It fails unless the active version is the one expected.
func (s *Store) Archive(ctx context.Context, tenant, name string, expected int) (Version, error) {
	return s.change(ctx, tenant, name, func(c *change) (Version, error) {
		if len(c.versions) == 0 {
			return Version{}, errNotFound
		}
		active, err := c.expectActive(expected)
		if err != nil {
			return Version{}, err
		}
		if active.Version == 0 {
			return Version{}, conflictf("ACTIVE_VERSION_CONFLICT", "the policy has no active version")
		}
		return c.setStatus(active, StatusArchived)
	})
}

// Delete removes a draft. A version that was ever active stays, for audit.
func (s *Store) Delete(ctx context.Context, tenant, name string, version int) (Version, error) {
	return s.change(ctx, tenant, name, func(c *change) (Version, error) {
		v, err := c.version(version)
		if err != nil {
			return Version{}, err
		}
		if v.Status != StatusDraft {
			return Version{}, conflictf("VERSION_NOT_DRAFT", "only a draft can be deleted")
		}
		v.bodyJSON = ""
		return c.setStatus(v, statusDeleted)
	})
}

// A change is one transaction on a policy, which holds the tenant's lock.
type change struct {
	ctx          context.Context
	tx           *sql.Tx
	tenant, name string
	versions     []Version // as they were when the change began
}

// change commits what work does, unless it returns an error.
func (s *Store) change(ctx context.Context, tenant, name string, work func(*change) (Version, error)) (Version, error) {
	tx, err := s.db.BeginTx(ctx, nil)
	if err != nil {
		return Version{}, err
	}
	defer func() { _ = tx.Rollback() }() // does nothing after a commit

	// Writing the tenant's row takes a lock in both databases.
	const lockTenant = `INSERT INTO redactkit_policy_tenants VALUES ($1) ON CONFLICT (tenant) DO UPDATE SET tenant = $1`
	if _, err := tx.ExecContext(ctx, lockTenant, tenant); err != nil {
		return Version{}, err
	}
	versions, err := selectPolicy(ctx, tx, tenant, name)
	if err != nil {
		return Version{}, err
	}
	v, err := work(&change{ctx: ctx, tx: tx, tenant: tenant, name: name, versions: versions})
	if err != nil {
		return Version{}, err
	}
	return v, tx.Commit()
}

func (c *change) version(number int) (Version, error) {
	for _, v := range c.versions {
		if v.Version == number {
			return v, nil
		}
	}
	return Version{}, errNotFound
}

func (c *change) expectActive(expected int) (Version, error) {
	active := WithStatus(c.versions, StatusActive)
	if active.Version != expected {
		return Version{}, conflictf("ACTIVE_VERSION_CONFLICT",
			"the active version is not expectedActiveVersion; read the policy again")
	}
	return active, nil
}

func (c *change) setStatus(v Version, status string) (Version, error) {
	v.Status = status
	_, err := c.tx.ExecContext(c.ctx,
		`UPDATE redactkit_policies SET status = $1, body = $2 WHERE tenant = $3 AND name = $4 AND version = $5`,
		v.Status, v.bodyJSON, c.tenant, c.name, v.Version)
	return v, err
}

var errTooMany = conflictf("POLICY_LIMIT_EXCEEDED",
	"a tenant may have %d policies, of %d versions each", MaxNames, MaxVersions)

func (c *change) addFirstVersion(body string) (Version, error) {
	if len(c.versions) > 0 {
		return Version{}, conflictf("POLICY_ALREADY_EXISTS", "the policy exists; add a version to it")
	}
	var names int
	err := c.tx.QueryRowContext(c.ctx,
		`SELECT count(DISTINCT name) FROM redactkit_policies WHERE tenant = $1 AND status <> 'DELETED'`,
		c.tenant).Scan(&names)
	if err != nil {
		return Version{}, err
	}
	if names >= MaxNames {
		return Version{}, errTooMany
	}
	// Any rows under this name are deleted drafts that were never active, so numbering can start again.
	_, err = c.tx.ExecContext(c.ctx, `DELETE FROM redactkit_policies WHERE tenant = $1 AND name = $2`, c.tenant, c.name)
	if err != nil {
		return Version{}, err
	}
	return c.insertDraft(1, body)
}

func (c *change) addNextVersion(body string) (Version, error) {
	if len(c.versions) == 0 {
		return Version{}, errNotFound
	}
	if len(c.versions) >= MaxVersions {
		return Version{}, errTooMany
	}
	var last int // deleted drafts count
	err := c.tx.QueryRowContext(c.ctx,
		`SELECT max(version) FROM redactkit_policies WHERE tenant = $1 AND name = $2`, c.tenant, c.name).Scan(&last)
	if err != nil {
		return Version{}, err
	}
	return c.insertDraft(last+1, body)
}

func (c *change) insertDraft(number int, body string) (Version, error) {
	_, err := c.tx.ExecContext(c.ctx, `INSERT INTO redactkit_policies VALUES ($1, $2, $3, 'DRAFT', $4, $5)`,
		c.tenant, c.name, number, body, time.Now().UTC().Format(time.RFC3339))
	if err != nil {
		return Version{}, err
	}
	versions, err := selectPolicy(c.ctx, c.tx, c.tenant, c.name)
	return WithStatus(versions, StatusDraft), err
}
