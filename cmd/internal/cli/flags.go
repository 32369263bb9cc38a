package cli

import (
	"cmp"
	"context"
	"errors"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/redactkit/redactkit/cmd/internal/home"
	"github.com/redactkit/redactkit/redact"
)

// common is the flags that every command takes.
type common struct {
	dir, config, owner, session, agent string
	profiles, scopes                   []string
}

func (c *common) register(cmd *cobra.Command) {
	flags := cmd.PersistentFlags()
	flags.StringVar(&c.dir, "home", "", "the home `DIR` ($REDACTKIT_HOME, default ~/.redactkit)")
	flags.StringVar(&c.config, "config", "", "config `FILE` (default $REDACTKIT_HOME/config.toml)")
	flags.StringSliceVar(&c.profiles, "profile", nil, "use the profile `NAME` in place of the config's list; repeatable")
	flags.StringVar(&c.owner, "owner", "", "the `ID` of whoever owns the session ($REDACTKIT_OWNER, default local)")
	flags.StringVar(&c.session, "session", "", "the conversation's `ID` ($REDACTKIT_SESSION, default \"default\")")
	flags.StringVar(&c.agent, "agent", "", "the calling agent's `ID` ($REDACTKIT_AGENT_ID)")
	flags.StringSliceVar(&c.scopes, "scope", nil, "a `SCOPE` that the agent or reader holds; repeatable")
}

func setting(flag, variable string) string {
	return cmp.Or(strings.TrimSpace(flag), strings.TrimSpace(os.Getenv(variable)))
}

func (c *common) ownerID() string      { return cmp.Or(setting(c.owner, "REDACTKIT_OWNER"), "local") }
func (c *common) namedSession() string { return setting(c.session, "REDACTKIT_SESSION") }
func (c *common) sessionID() string    { return cmp.Or(c.namedSession(), "default") }
func (c *common) agentID() string      { return setting(c.agent, "REDACTKIT_AGENT_ID") }

func (c *common) home() (home.Home, error) {
	h, err := home.Find(setting(c.dir, "REDACTKIT_HOME"))
	h.Config, h.Profiles = c.config, c.profiles
	return h, err
}

// Whether a command may write to the home.
const (
	storing = false
	dry     = true
)

func (c *common) withRuntime(cmd *cobra.Command, isDry bool, use func(*home.Runtime) error) error {
	h, err := c.home()
	if err != nil {
		return err
	}
	open := h.Open
	if isDry {
		open = h.OpenDry
	}
	runtime, err := open(cmd.Context(), cmd.ErrOrStderr())
	if err != nil {
		return err
	}
	return errors.Join(use(runtime), runtime.Close())
}

func (c *common) withSession(cmd *cobra.Command, isDry bool, use func(context.Context, *redact.Manager, *redact.Session) error) error {
	return c.withRuntime(cmd, isDry, func(runtime *home.Runtime) error {
		m, err := runtime.Manager(cmd.Context())
		if err != nil {
			return err
		}
		return use(cmd.Context(), m, m.Session(c.ownerID(), c.sessionID()))
	})
}
