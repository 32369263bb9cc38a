package clikit

import (
	"cmp"
	"os"
	"strings"

	"github.com/spf13/cobra"

	"github.com/redactkit/redactkit/cmd/internal/agents"
	"github.com/redactkit/redactkit/internal/home"
)

// Flags are the flags that every command takes, as they were given. The methods
// add the environment and the defaults.
type Flags struct {
	Dir, Config           string
	Owner, Session, Agent string
	Profiles, Scopes      []string
}

// Register adds the flags to a command and to those below it.
func (f *Flags) Register(cmd *cobra.Command) {
	flags := cmd.PersistentFlags()
	flags.StringVar(&f.Dir, "home", "", "the `DIR` of the config, key and vault ($REDACTKIT_HOME, default ~/.redactkit)")
	flags.StringVar(&f.Config, "config", "", "config `FILE` (default $REDACTKIT_HOME/config.toml)")
	flags.StringSliceVar(&f.Profiles, "profile", nil,
		"the `NAME` of a set of rules to use in place of the config's; repeatable")
	flags.StringVar(&f.Owner, "owner", "", "the `ID` of whoever owns the session ($REDACTKIT_OWNER, default local)")
	flags.StringVar(&f.Session, "session", "", "the conversation's `ID` ($REDACTKIT_SESSION, default \"default\")")
	flags.StringVar(&f.Agent, "agent", "", "the calling agent's `ID` ($REDACTKIT_AGENT_ID)")
	flags.StringSliceVar(&f.Scopes, "scope", nil, "a permission, or `SCOPE`, that the agent or reader holds; repeatable")
}

// Env returns an environment variable, without surrounding white space.
func Env(variable string) string { return strings.TrimSpace(os.Getenv(variable)) }

// Roster returns that of the "redactkit run" that this process stands under, or "".
func Roster() agents.Roster { return agents.Roster(Env(agents.RunVariable)) }

// FlagOrEnv returns a flag's value, or the variable's if the flag is blank.
func FlagOrEnv(flag, variable string) string { return cmp.Or(strings.TrimSpace(flag), Env(variable)) }

// NamedDir returns the home's folder if the user named one, or else "".
func (f *Flags) NamedDir() string { return FlagOrEnv(f.Dir, "REDACTKIT_HOME") }

// NamedOwner returns the owner if the user named one, or else "".
func (f *Flags) NamedOwner() string { return FlagOrEnv(f.Owner, "REDACTKIT_OWNER") }

// NamedSession returns the session if the user named one, or else "".
func (f *Flags) NamedSession() string { return FlagOrEnv(f.Session, "REDACTKIT_SESSION") }

// OwnerID returns the owner, by default "local".
func (f *Flags) OwnerID() string { return cmp.Or(f.NamedOwner(), "local") }

// SessionID returns the session, by default "default".
func (f *Flags) SessionID() string { return cmp.Or(f.NamedSession(), "default") }

// AgentID returns the calling agent, or "".
func (f *Flags) AgentID() string { return FlagOrEnv(f.Agent, "REDACTKIT_AGENT_ID") }

// Home returns the home that the flags choose. It reads no file.
func (f *Flags) Home() (home.Home, error) {
	h, err := home.Find(f.NamedDir())
	h.Config = f.Config
	h.Profiles = f.Profiles
	h.CompactTokens = Roster() != ""
	return h, err
}
