package cli

import (
	"github.com/spf13/cobra"

	"github.com/redactkit/redactkit/cmd/internal/clikit"
	"github.com/redactkit/redactkit/cmd/internal/upkeep"
	"github.com/redactkit/redactkit/internal/home"
)

func keyCommand(c *common) *cobra.Command {
	return group("key", "Rotate the master key", keyRotateCommand(c), keyResealCommand(c), keyRetireCommand(c))
}

func keyRotateCommand(c *common) *cobra.Command {
	return &cobra.Command{
		Use:   "rotate",
		Short: "Seal new values under a new master key",
		Long: `Add a new master key, and keep the old ones so that their tokens still restore.
Running processes change over on their next call.`,
		Args: cobra.NoArgs,
		RunE: clikit.Work(func(cmd *cobra.Command, _ []string) error {
			h, err := c.Home()
			if err != nil {
				return err
			}
			count, err := h.RotateKey(cmd.Context())
			if err == nil {
				cmd.PrintErrf("new values get the new key; %s holds %d key(s)\n", h.KeyPath(), count)
			}
			return err
		}),
	}
}

func keyResealCommand(c *common) *cobra.Command {
	return &cobra.Command{
		Use:   "reseal",
		Short: "Seal everything again under the current master key",
		Long: `Seal again what an old master key sealed: the vault, each url_enc in the config,
and the sign-ins to MCP servers. Tokens stay as they are, and nothing has to stop.

This is for a key that redaction.key names. Run it once every host has the new
key first; then the old one can be removed. 'key retire' does both for the
home's own key file.`,
		Args: cobra.NoArgs,
		RunE: clikit.Work(func(cmd *cobra.Command, _ []string) error {
			return c.withRuntime(cmd, storing, func(live *home.Runtime) error {
				sessions, err := upkeep.Reseal(cmd.Context(), live)
				if err == nil {
					cmd.PrintErrf("sealed %d session(s) again; only older backups need the old keys now\n", sessions)
				}
				return err
			})
		}),
	}
}

func keyRetireCommand(c *common) *cobra.Command {
	var yes bool
	cmd := &cobra.Command{
		Use:   "retire --yes",
		Short: "Drop the old master keys",
		Long: `Seal everything again under the current master key, as 'key reseal' does, and
drop the others. No token is lost, and nothing has to stop.`,
		Args: cobra.NoArgs,
		RunE: clikit.Work(func(cmd *cobra.Command, _ []string) error {
			if !yes {
				return clikit.Usagef("an older backup that lacks its key can then never be read; add --yes")
			}
			return c.withRuntime(cmd, storing, func(live *home.Runtime) error {
				sessions, err := upkeep.Retire(cmd.Context(), live)
				if err == nil {
					cmd.PrintErrf("sealed %d session(s) again, and the old keys are gone; %s holds 1 key(s)\n",
						sessions, live.Home().KeyPath())
				}
				return err
			})
		}),
	}
	cmd.Flags().BoolVar(&yes, "yes", false, "confirm it")
	return cmd
}
