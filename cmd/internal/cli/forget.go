package cli

import (
	"fmt"
	"slices"

	"github.com/spf13/cobra"

	"github.com/redactkit/redactkit/cmd/internal/clikit"
	"github.com/redactkit/redactkit/redact"
)

func forgetCommand(c *common) *cobra.Command {
	var all bool
	cmd := &cobra.Command{
		Use:   "forget",
		Short: "Erase a session's values",
		Long: `Erase the values of one session, so that its tokens can never be restored.
Values of cross_session_stable rules belong to the owner, and go with --all.`,
		Example: `  redactkit forget --session chat-1
  redactkit forget --owner alice --all`,
		Args: cobra.NoArgs,
		RunE: clikit.Work(func(cmd *cobra.Command, _ []string) error {
			h, err := c.Home()
			if err != nil {
				return err
			}
			what := fmt.Sprintf("session %q", c.SessionID())
			if all {
				what = "every session"
			}
			wasStored := false
			err = h.Forget(cmd.Context(), cmd.ErrOrStderr(), func(manager *redact.Manager) error {
				// The list is only for the note below, so its failure must not stop the erasure.
				sessions, err := manager.Sessions(cmd.Context(), c.OwnerID())
				if err != nil || slices.Contains(sessions, c.SessionID()) || all && len(sessions) > 0 {
					wasStored = true
				}
				if all {
					return manager.Forget(cmd.Context(), c.OwnerID())
				}
				return manager.Session(c.OwnerID(), c.SessionID()).Forget(cmd.Context())
			})
			if err != nil {
				return err
			}
			cmd.PrintErrf("forgot %s of owner %q\n", what, c.OwnerID())
			if !wasStored {
				clikit.Warn(cmd, "no such session was stored; check --owner and --session with 'redactkit sessions'")
			}
			return nil
		}),
	}
	cmd.Flags().BoolVar(&all, "all", false, "erase every session of the owner")
	return cmd
}
