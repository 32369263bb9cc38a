// Package upkeep is what an operator does to a whole home: backing it up, restoring it, and retiring master keys.
package upkeep

import (
	"bytes"
	"context"
	"errors"
	"fmt"
	"os"
	"time"

	"github.com/redactkit/redactkit/cmd/internal/signin"
	"github.com/redactkit/redactkit/cmd/internal/sources"
	"github.com/redactkit/redactkit/internal/fileutil"
	"github.com/redactkit/redactkit/internal/home"
	"github.com/redactkit/redactkit/redact"
)

// Reseal seals under the current master key all that earlier keys sealed: the vault's values, each url_enc in
// the config, and the sign-ins to MCP servers. It returns the number of sessions that it changed.
func Reseal(ctx context.Context, live *home.Runtime) (sessions int, err error) {
	snapshot, manager, err := live.Current(ctx)
	if err != nil {
		return 0, err
	}
	sessions, err = manager.Reseal(ctx)
	if err != nil {
		return sessions, err
	}
	return sessions, resealCredentials(ctx, snapshot)
}

func resealCredentials(ctx context.Context, s *home.Snapshot) error {
	text, _ := s.Text() // it has loaded
	resealed, err := sources.ResealURLs(s, text)
	if err != nil {
		return err
	}
	if !bytes.Equal(resealed, text) { // or else the config may be read-only
		err := fileutil.Update(ctx, s.Home().ConfigPath(), func(now []byte) ([]byte, error) {
			if !bytes.Equal(now, text) {
				return nil, errors.New("the config was edited meanwhile; try again")
			}
			return resealed, nil
		})
		if err != nil {
			return err
		}
	}
	return signin.Reseal(ctx, s)
}

// callsUnderWay is how long after a rotation a running process may still seal under the key before.
const callsUnderWay = 2 * time.Second

// Retire is [Reseal], and then drops the earlier keys from the home's key file.
func Retire(ctx context.Context, live *home.Runtime) (sessions int, err error) {
	h := live.Home()
	snapshot := live.Snapshot(ctx)
	if cfg, _ := snapshot.Redaction(); cfg.Key != "" {
		return 0, fmt.Errorf("the key is in %s, which is not ours to change; "+
			"run 'redactkit key reseal', and then remove the old keys there on every host", cfg.Key)
	} else if cfg.Vault == "memory" {
		return 0, errors.New("each running process has its own memory vault, which cannot be sealed again from " +
			"here; stop them, and then delete all but the first line of " + h.KeyPath())
	}
	keys, err := snapshot.MasterKeys()
	if err != nil || len(keys) < 2 {
		return 0, err
	}
	if info, err := os.Stat(h.KeyPath()); err == nil {
		time.Sleep(min(time.Until(info.ModTime().Add(callsUnderWay)), callsUnderWay))
	}
	// This manager keeps the earlier keys after the file has lost them, for a last look.
	last, err := redact.New(redact.Config{Profiles: []string{}},
		&redact.Options{Vault: live.Vault(), Key: keys[0], PreviousKeys: keys[1:]})
	if err != nil {
		return 0, err
	}
	defer func() { err = errors.Join(err, last.Close()) }()
	sessions, err = Reseal(ctx, live)
	if err != nil {
		return sessions, fmt.Errorf("no key was dropped: %w", err)
	}
	if err := h.RetireKeys(ctx, keys[0]); err != nil {
		return sessions, err
	}
	_, err = last.Reseal(ctx)
	return sessions, err
}
