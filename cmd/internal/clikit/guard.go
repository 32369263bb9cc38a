package clikit

import (
	"cmp"

	"github.com/spf13/cobra"

	"github.com/redactkit/redactkit/cmd/internal/org"
	"github.com/redactkit/redactkit/internal/home"
	"github.com/redactkit/redactkit/mcpwire"
	"github.com/redactkit/redactkit/redact"
)

// Guard checks the agent's identity, and returns a guard that redacts by the
// runtime's rules and checks delegation against the team's chart.
func (f *Flags) Guard(cmd *cobra.Command, runtime *home.Runtime, team *org.Store) (mcpwire.Guard, error) {
	gate, warnings, err := team.Admit(cmd.Context(), f.AgentID(), Env("REDACTKIT_AGENT_TOKEN"))
	if err != nil {
		return mcpwire.Guard{}, err
	}
	for _, warning := range warnings {
		Warn(cmd, warning)
	}
	owner := f.OwnerID()
	session := f.SessionID()
	if Roster() != "" { // the gateway must know the tokens, whatever flags the server was wrapped with
		owner = cmp.Or(Env("REDACTKIT_OWNER"), owner)
		session = cmp.Or(Env("REDACTKIT_SESSION"), session)
	}
	return mcpwire.Guard{
		Current:      runtime.Manager,
		Owner:        owner,
		Session:      session,
		Agent:        f.AgentID(),
		Scopes:       f.Scopes,
		Interceptors: []redact.ToolInterceptor{gate},
		Log:          cmd.ErrOrStderr(),
	}, nil
}
