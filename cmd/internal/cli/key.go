package cli

import "github.com/spf13/cobra"

func keyCommand(c *common) *cobra.Command {
	var yes bool
	change := func(retire bool, outcome string) func(*cobra.Command, []string) error {
		return work(func(cmd *cobra.Command, _ []string) error {
			if retire && !yes {
				return usagef("what is still sealed under an old key will be lost; add --yes")
			}
			h, err := c.home()
			if err != nil {
				return err
			}
			update := h.RotateKey
			if retire {
				update = h.RetireKeys
			}
			count, err := update(cmd.Context())
			if err == nil {
				cmd.PrintErrf("%s; %s holds %d key(s)\n", outcome, h.KeyPath(), count)
			}
			return err
		})
	}
	retire := &cobra.Command{
		Use: "retire --yes", Short: "Drop the old master keys", Args: cobra.NoArgs, RunE: change(true, "the old keys are gone"),
		Long: `Drop every master key but the current one. Wait vault_ttl_hours after a rotation,
and make each url_enc again first. A session that still has values under an old
key is refused until it is forgotten.`,
	}
	retire.Flags().BoolVar(&yes, "yes", false, "confirm it")
	key := &cobra.Command{Use: "key", Short: "Rotate the master key"}
	key.AddCommand(retire, &cobra.Command{
		Use: "rotate", Short: "Seal new values under a new master key", Args: cobra.NoArgs, RunE: change(false, "new values get the new key"),
		Long: `Add a new master key, and keep the old ones so that their tokens still restore.
Running processes change over on their next call.`,
	})
	return key
}
