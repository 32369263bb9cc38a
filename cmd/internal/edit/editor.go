// Package edit changes the config and its profile files as one: under a
// lock, and only if the whole rule set that results compiles.
package edit

import (
	"bytes"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"reflect"
	"time"

	"github.com/gofrs/flock"

	"github.com/redactkit/redactkit/internal/fileutil"
	"github.com/redactkit/redactkit/internal/home"
	"github.com/redactkit/redactkit/redact"
)

// An Editor is safe for concurrent use, and beside other processes.
type Editor struct {
	Home    home.Home
	Runtime *home.Runtime
}

// New returns the editor of a home, whether or not its config loads. Close its Runtime when done.
func New(h home.Home, stderr io.Writer) *Editor { return &Editor{Home: h, Runtime: h.Watch(stderr)} }

// Read returns the files as they are now. Changing the draft saves nothing.
func (e *Editor) Read() (*Draft, error) {
	text, err := e.Home.ReadConfig()
	return e.draft(text), err
}

func (e *Editor) draft(text []byte) *Draft {
	return &Draft{Text: text, home: e.Home, profiles: map[string][]byte{}}
}

// Try compiles cfg with a draft's profile files, and calls use with a temporary manager.
// The rules are compiled and run even if cfg switches redaction off.
func (e *Editor) Try(d *Draft, cfg redact.Config, use func(*redact.Manager) error) error {
	cfg.Enabled = nil
	return e.Runtime.Trial(cfg, d.Files(), use)
}

// Check reports why cfg does not compile with a draft's profile files, or nil.
func (e *Editor) Check(d *Draft, cfg redact.Config) error {
	return e.Try(d, cfg, func(*redact.Manager) error { return nil })
}

// CheckChange reports why a change could not be saved, or nil. It writes nothing.
func (e *Editor) CheckChange(change func(*Draft) error) error {
	d, err := e.Read()
	if err != nil {
		return err
	}
	if err := change(d); err != nil {
		return err
	}
	return e.Check(d, d.Config())
}

// An Outcome says whether what was saved is in force, and if not, why.
type Outcome struct {
	Applied bool    `json:"applied"`
	Warning *string `json:"warning"`
}

// Save takes the lock, calls change with the files as they are, and writes the result if it compiles.
func (e *Editor) Save(ctx context.Context, change func(*Draft) error) (Outcome, error) {
	if err := e.Locked(ctx, func() error { return e.write(ctx, change) }); err != nil {
		return Outcome{}, err
	}
	if err := e.Runtime.Err(ctx); err != nil {
		return Outcome{Warning: new("saved, but calls are refused: " + err.Error())}, nil
	}
	if cfg, _ := e.Home.LoadConfig(); cfg.Enabled != nil && !*cfg.Enabled {
		return Outcome{Warning: new("saved, but redaction is switched off")}, nil
	}
	return Outcome{Applied: true}, nil
}

// write saves profile files before the config and removes them after it, so that
// the config never names a profile that is missing.
func (e *Editor) write(ctx context.Context, change func(*Draft) error) error {
	var d *Draft
	err := fileutil.Update(ctx, e.Home.ConfigPath(), func(old []byte) ([]byte, error) {
		d = e.draft(old)
		if err := change(d); err != nil {
			return nil, err
		}
		if err := e.Check(d, d.Config()); err != nil {
			return nil, fmt.Errorf("nothing was saved, as %w", err)
		}
		if len(old) > 0 && !bytes.Equal(old, d.Text) && home.IsBlankConfig(d.Text) {
			d.Text = append(d.Text, "[redaction]\n"...) // a running process takes a blank config for an accident
		}
		return d.Text, d.writeProfiles(ctx)
	})
	if err != nil {
		return err
	}
	return d.removeProfiles()
}

const lockWait = 30 * time.Second

// Locked runs work while every other editor of the home waits.
func (e *Editor) Locked(ctx context.Context, work func() error) error {
	if err := os.MkdirAll(e.Home.Path("redaction"), 0o700); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, lockWait)
	defer cancel()
	lock := flock.New(e.Home.Path("redaction", ".edit.lock"))
	if _, err := lock.TryLockContext(ctx, 5*time.Millisecond); err != nil {
		return fmt.Errorf("waiting for another editor to finish: %w", err)
	}
	return errors.Join(work(), lock.Close())
}

// ErrConflict refuses a save that would undo a change which its author has not seen.
var ErrConflict = errors.New("someone else changed this after you read it; nothing was saved")

// Expect returns [ErrConflict] unless now, as JSON, is what the caller saw. JSON null
// stands for a thing that was not there. If saw is nil, there is no check.
func Expect(saw json.RawMessage, now any) error {
	if saw == nil {
		return nil
	}
	current, err := json.Marshal(now)
	if err != nil || bytes.Equal(saw, current) {
		return err
	}
	var a, b any
	if json.Unmarshal(saw, &a) != nil || json.Unmarshal(current, &b) != nil || !reflect.DeepEqual(a, b) {
		return ErrConflict
	}
	return nil
}
