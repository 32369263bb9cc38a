package cli

import (
	"context"
	"errors"
	"os"

	"github.com/spf13/cobra"

	"github.com/redactkit/redactkit/cmd/internal/clikit"
	"github.com/redactkit/redactkit/internal/home"
	"github.com/redactkit/redactkit/redact"
)

// common is the flags that every command takes, and opens what they choose.
type common struct{ clikit.Flags }

// An openMode says whether a command may write to the home.
type openMode int

const (
	storing openMode = iota
	dry
)

func (c *common) withRuntime(cmd *cobra.Command, mode openMode, use func(*home.Runtime) error) error {
	h, err := c.Home()
	if err != nil {
		return err
	}
	open := h.Open
	if mode == dry {
		open = h.OpenDry
	}
	live, err := open(cmd.Context(), cmd.ErrOrStderr())
	if err != nil {
		return err
	}
	err = use(live)
	return errors.Join(err, live.Close())
}

// An openSession is the session that the flags name, with what it was opened from.
type openSession struct {
	*redact.Session
	manager  *redact.Manager
	snapshot *home.Snapshot
}

func (c *common) withSession(cmd *cobra.Command, mode openMode, use func(context.Context, openSession) error) error {
	return c.withRuntime(cmd, mode, func(live *home.Runtime) error {
		snapshot, manager, err := live.Current(cmd.Context())
		if err != nil {
			return err
		}
		session := manager.Session(c.OwnerID(), c.SessionID())
		return use(cmd.Context(), openSession{Session: session, manager: manager, snapshot: snapshot})
	})
}

// snapshot reads the config of the home that the flags choose.
func (c *common) snapshot() (*home.Snapshot, error) {
	h, err := c.Home()
	if err != nil {
		return nil, err
	}
	snapshot := h.Snapshot()
	_, err = snapshot.Text()
	return snapshot, err
}

// editedHome is the home of a command that saves rules. It refuses --profile,
// under which the rules that are checked would not be those that are saved.
func (c *common) editedHome() (home.Home, error) {
	if c.Profiles != nil {
		return home.Home{}, clikit.Usagef("this command works on the config's own profiles, so it takes no --profile")
	}
	h, err := c.Home()
	if err == nil && h.Config != "" {
		_, err = os.Stat(h.Config)
	}
	return h, err
}

// group makes a command that only holds others.
func group(name, short string, commands ...*cobra.Command) *cobra.Command {
	cmd := &cobra.Command{Use: name, Short: short}
	cmd.AddCommand(commands...)
	return cmd
}
