package redact

import (
	"context"
	"errors"
	"slices"
	"time"

	"github.com/redactkit/redactkit/internal/audit"
	"github.com/redactkit/redactkit/internal/safeerr"
	"github.com/redactkit/redactkit/redact/internal/rules"
	"github.com/redactkit/redactkit/redact/internal/spelling"
)

// Erase erases one person's values from all of an owner's sessions, for every
// process that shares the vault, and returns how many tokens that ends. Give it
// each value that is theirs: a name does not lead to a mail address.
//
// A value is erased in any letter case, width or punctuation, and with any
// longer value that holds it. A name is erased in its other spellings too, and
// so is a part of it that was masked alone, though a namesake may share that.
// The tokens never restore again, and a value that is seen again gets a new one.
//
// The vault must be a [RewritableVault]. After an error some values may remain,
// and it is safe to call Erase again.
func (m *Manager) Erase(ctx context.Context, owner string, values ...string) (int, error) {
	var wanted []*spelling.Value
	for _, text := range values {
		value, ok := spelling.NewValue(text)
		if !ok {
			return 0, safeerr.Newf(ErrInvalidInput, "a value to erase must be UTF-8, with a letter or a digit")
		}
		wanted = append(wanted, value)
	}
	count, err := m.store.EraseValues(ctx, owner, func(text string, by *rules.Policy) bool {
		isName := by.IsName()
		isPhone := by.IsPhone()
		return slices.ContainsFunc(wanted, func(v *spelling.Value) bool { return v.IsIn(text, isName, isPhone) })
	})
	learnt, learntErr := m.store.EraseLearnt(ctx, owner, values)
	count += learnt
	err = errors.Join(err, learntErr)
	if err != nil && count == 0 {
		return 0, err
	}
	return count, errors.Join(err, m.record(time.Now(), audit.Line{Event: audit.EventErase, Owner: owner, Purged: &count}))
}

// Sessions returns, in order, the ids of an owner's sessions that have anything
// stored. The vault must be a [RewritableVault].
func (m *Manager) Sessions(ctx context.Context, owner string) ([]string, error) {
	if owner == "" {
		return nil, errors.New("sessions are listed for one owner")
	}
	logs, err := m.store.Sessions(ctx, owner)
	if err != nil {
		return nil, err
	}
	var ids []string
	for _, log := range logs {
		if log.Session != "" {
			ids = append(ids, log.Session)
		}
	}
	slices.Sort(ids)
	return ids, nil
}
