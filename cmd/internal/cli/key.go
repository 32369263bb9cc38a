package cli

import (
	"context"

	"github.com/spf13/cobra"

	"github.com/redactkit/redactkit/cmd/internal/clikit"
	"github.com/redactkit/redactkit/cmd/internal/home"
)

func keyCommand(c *common) *cobra.Command {
	key := &cobra.Command{Use: "key", Short: "Rotate the master key"}
	key.AddCommand(keyRotateCommand(c), keyRetireCommand(c))
	return key
}

func keyRotateCommand(c *common) *cobra.Command {
	return &cobra.Command{
		Use:   "rotate",
		Short: "Seal new values under a new master key",
		Long: `Add a new master key, and keep the old ones so that their tokens still restore.
Running processes change over on their next call.`,
		Args: cobra.NoArgs,
		RunE: clikit.Work(func(cmd *cobra.Command, _ []string) error {
			return c.updateKeys(cmd, home.Home.RotateKey, "new values get the new key")
		}),
	}
}

func keyRetireCommand(c *common) *cobra.Command {
	var yes bool
	cmd := &cobra.Command{
		Use:   "retire --yes",
		Short: "Drop the old master keys",
		Long: `Drop every master key but the current one. Wait vault_ttl_hours after a rotation,
and make each url_enc again first. A session that still has values under an old
key is refused until it is forgotten.`,
		Args: cobra.NoArgs,
		RunE: clikit.Work(func(cmd *cobra.Command, _ []string) error {
			if !yes {
				return clikit.Usagef("what is still sealed under an old key will be lost; add --yes")
			}
			return c.updateKeys(cmd, home.Home.RetireKeys, "the old keys are gone")
		}),
	}
	cmd.Flags().BoolVar(&yes, "yes", false, "confirm it")
	return cmd
}

func (c *common) updateKeys(
	cmd *cobra.Command, update func(home.Home, context.Context) (int, error), outcome string,
) error {
	h, err := c.Home()
	if err != nil {
		return err
	}
	count, err := update(h, cmd.Context())
	if err != nil {
		return err
	}
	cmd.PrintErrf("%s; %s holds %d key(s)\n", outcome, h.KeyPath(), count)
	return nil
}
