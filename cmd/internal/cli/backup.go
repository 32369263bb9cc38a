package cli

import (
	"archive/zip"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"

	"github.com/redactkit/redactkit/cmd/internal/clikit"
	"github.com/redactkit/redactkit/cmd/internal/upkeep"
	"github.com/redactkit/redactkit/internal/home"
)

func backupCommand(c *common) *cobra.Command {
	return group("backup", "Back up the home, or restore it", backupCreateCommand(c), backupRestoreCommand(c))
}

func backupCreateCommand(c *common) *cobra.Command {
	var withoutKey bool
	cmd := &cobra.Command{
		Use:   "create FILE",
		Short: "Write the vault, key, config and logs to one file",
		Long: `Write a backup of the home and its vault, SQLite or PostgreSQL, while they are in
use. It leaves out the NER model and attachments/. FILE must not exist yet.

With the master key in it, whoever has the file can read every value. A key that
redaction.key names is never in it.`,
		Example: `  redactkit backup create monday.zip
  redactkit backup create --without-key /mnt/shared/monday.zip`,
		Args: cobra.ExactArgs(1),
	}
	cmd.Flags().BoolVar(&withoutKey, "without-key", false, "leave out the master key, which you then keep yourself")
	cmd.RunE = clikit.Work(func(cmd *cobra.Command, args []string) error {
		return c.withRuntime(cmd, storing, func(live *home.Runtime) error {
			file, err := os.OpenFile(args[0], os.O_WRONLY|os.O_CREATE|os.O_EXCL, 0o600)
			if err != nil {
				return err
			}
			summary, err := upkeep.Backup(cmd.Context(), live, file, !withoutKey)
			if err := errors.Join(err, file.Sync(), file.Close()); err != nil {
				return errors.Join(err, os.Remove(args[0]))
			}
			key := "no master key, so keep that yourself"
			if summary.HasKey {
				key = "the master key, so keep it secret"
			}
			cmd.PrintErrf("%s holds %d session(s), %d file(s) and %s\n", args[0], summary.Sessions, summary.Files, key)
			return nil
		})
	})
	return cmd
}

func backupRestoreCommand(c *common) *cobra.Command {
	var yes, vaultOnly bool
	cmd := &cobra.Command{
		Use:   "restore FILE --yes",
		Short: "Put a backup's vault and files in the home",
		Long: `Turn the vault and the home's files back to a backup. Running processes follow on
their next call. The home's audit logs and master keys are kept.

Tokens that were made after the backup no longer restore. Values that were
forgotten or erased after it come back, so forget or erase them again.`,
		Args: cobra.ExactArgs(1),
	}
	cmd.Flags().BoolVar(&yes, "yes", false, "confirm it")
	cmd.Flags().BoolVar(&vaultOnly, "vault-only", false,
		"keep the config and the other files, as when moving the vault to PostgreSQL")
	cmd.RunE = clikit.Work(func(cmd *cobra.Command, args []string) error {
		if !yes {
			return clikit.Usagef("tokens that were made after the backup will no longer restore; add --yes")
		}
		h, err := c.Home()
		if err != nil {
			return err
		}
		archive, err := zip.OpenReader(args[0])
		if errors.Is(err, zip.ErrFormat) {
			return fmt.Errorf("%s is cut short, or is not from 'redactkit backup create'", args[0])
		}
		if err != nil {
			return err
		}
		summary, err := upkeep.Restore(cmd.Context(), h, &archive.Reader, vaultOnly)
		if err := errors.Join(err, archive.Close()); err != nil {
			return err
		}
		cmd.PrintErrf("restored %d session(s) and %d file(s)\n", summary.Sessions, summary.Files)
		return c.withRuntime(cmd, storing, func(*home.Runtime) error { return nil }) // which checks the key
	})
	return cmd
}
