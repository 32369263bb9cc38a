package policy

import (
	"context"
	"database/sql"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"time"
)

// A change is one edit of a policy, under its tenant's lock.
type change struct {
	ctx          context.Context
	tx           *sql.Tx
	tenant, name string
	versions     []Version
}

func (s *Store) change(ctx context.Context, tenant, name string, work func(*change) (Version, error)) (v Version, _ error) {
	err := s.transact(ctx, func(tx *sql.Tx) error {
		_, err := tx.ExecContext(ctx, `INSERT INTO redactkit_policy_tenants VALUES ($1) ON CONFLICT (tenant) DO UPDATE SET tenant = $1`, tenant)
		c := &change{ctx: ctx, tx: tx, tenant: tenant, name: name}
		if err == nil {
			c.versions, err = versionsOf(ctx, tx, tenant, name)
		}
		if err == nil || errors.Is(err, errNotFound) {
			v, err = work(c)
		}
		return err
	})
	return v, err
}

func (c *change) numbered(n int) (Version, error) {
	if i := slices.IndexFunc(c.versions, func(v Version) bool { return v.Version == n }); i >= 0 {
		return c.versions[i], nil
	}
	return Version{}, errNotFound
}

func (c *change) set(v Version, status string) (Version, error) {
	if v.Status = status; status == "DELETED" {
		v.stored = ""
	}
	_, err := c.tx.ExecContext(c.ctx, `UPDATE redactkit_policies SET status = $1, body = $2 WHERE tenant = $3 AND name = $4 AND version = $5`,
		status, v.stored, c.tenant, c.name, v.Version)
	return v, err
}

// Add makes a draft: the first version if first is set, and else the next. Sent
// again, the same draft gives the same version, and isNew is false.
func (s *Store) Add(ctx context.Context, tenant string, d Draft, first bool) (v Version, isNew bool, err error) {
	body, _ := json.Marshal(d.Body)
	v, err = s.change(ctx, tenant, d.Name, func(c *change) (Version, error) {
		var names, last int
		err := c.tx.QueryRowContext(ctx, `SELECT count(DISTINCT CASE WHEN status <> 'DELETED' THEN name END),
			coalesce(max(CASE WHEN name = $1 THEN version END), 0) FROM redactkit_policies WHERE tenant = $2`, d.Name, tenant).Scan(&names, &last)
		switch draft := Find(c.versions, StatusDraft); {
		case err != nil, draft.stored == string(body):
			return draft, err
		case draft.Version != 0:
			return draft, conflict("DRAFT_ALREADY_EXISTS", fmt.Sprintf("version %d is another draft; activate or delete it first", draft.Version))
		case c.versions == nil && !first:
			return draft, errNotFound
		case c.versions != nil && first:
			return draft, conflict("POLICY_ALREADY_EXISTS", "the policy exists; add a version to it")
		case first && names >= MaxNames, len(c.versions) >= MaxVersions:
			return draft, conflict("POLICY_LIMIT_EXCEEDED", fmt.Sprintf("a tenant may have %d policies, of %d versions each", MaxNames, MaxVersions))
		case first: // whatever had the name was never active, so numbering starts again
			_, err = c.tx.ExecContext(ctx, `DELETE FROM redactkit_policies WHERE tenant = $1 AND name = $2`, tenant, d.Name)
			last = 0
		}
		if isNew = true; err == nil {
			_, err = c.tx.ExecContext(ctx, `INSERT INTO redactkit_policies VALUES ($1, $2, $3, 'DRAFT', $4, $5)`,
				tenant, d.Name, last+1, string(body), time.Now().UTC().Format(time.RFC3339))
		}
		if err == nil {
			c.versions, err = versionsOf(ctx, c.tx, tenant, d.Name)
		}
		return Find(c.versions, StatusDraft), err
	})
	return v, isNew, err
}

// retire archives the active version, if it is the one expected. 0 expects none.
func (c *change) retire(expected int) (Version, error) {
	active := Find(c.versions, StatusActive)
	if active.Version != expected {
		return active, conflict("ACTIVE_VERSION_CONFLICT", "the active version is not expectedActiveVersion; read the policy again")
	}
	return c.set(active, StatusArchived)
}

// Activate swaps a version in, which for an archived one is a rollback.
func (s *Store) Activate(ctx context.Context, tenant, name string, version, expected int, hasModel bool) (Version, error) {
	return s.change(ctx, tenant, name, func(c *change) (Version, error) {
		v, err := c.numbered(version)
		if err == nil && v.Business.NeedsModel() && !hasModel {
			err = &Error{http.StatusUnprocessableEntity, "LOCAL_MODEL_REQUIRED", "with a definition and no include, a policy needs [redaction.models.local] to find anything"}
		}
		if err == nil {
			_, err = c.retire(expected)
		}
		if err != nil {
			return v, err
		}
		return c.set(v, StatusActive)
	})
}

// Archive leaves a policy with no active version.
func (s *Store) Archive(ctx context.Context, tenant, name string, expected int) (Version, error) {
	return s.change(ctx, tenant, name, func(c *change) (Version, error) {
		if c.versions == nil {
			return Version{}, errNotFound
		}
		v, err := c.retire(expected)
		if err == nil && expected == 0 {
			err = conflict("ACTIVE_VERSION_CONFLICT", "the policy has no active version")
		}
		return v, err
	})
}

// Delete removes a draft. A version that was ever active stays, for audit.
func (s *Store) Delete(ctx context.Context, tenant, name string, version int) (Version, error) {
	return s.change(ctx, tenant, name, func(c *change) (Version, error) {
		v, err := c.numbered(version)
		if err == nil && v.Status != StatusDraft {
			err = conflict("VERSION_NOT_DRAFT", "only a draft can be deleted")
		}
		if err != nil {
			return v, err
		}
		return c.set(v, "DELETED")
	})
}
