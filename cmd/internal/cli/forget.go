package cli

import (
	"context"
	"fmt"

	"github.com/spf13/cobra"

	"github.com/redactkit/redactkit/cmd/internal/clikit"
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
			return c.withSession(cmd, storing, func(ctx context.Context, s openSession) error {
				var err error
				what := fmt.Sprintf("session %q", c.SessionID())
				if all {
					what = "every session"
					err = s.manager.Forget(ctx, c.OwnerID())
				} else {
					err = s.Forget(ctx)
				}
				if err != nil {
					return err
				}
				cmd.PrintErrf("forgot %s of owner %q\n", what, c.OwnerID())
				return nil
			})
		}),
	}
	cmd.Flags().BoolVar(&all, "all", false, "erase every session of the owner")
	return cmd
}
