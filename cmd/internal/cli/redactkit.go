// Package cli is the redactkit command: its flags, and what it prints.
package cli

import (
	"fmt"
	"runtime"

	"github.com/spf13/cobra"

	"github.com/redactkit/redactkit/cmd/internal/clikit"
	"github.com/redactkit/redactkit/internal/version"
)

// Redactkit returns the redactkit command.
func Redactkit() *cobra.Command {
	root := &cobra.Command{
		Use:   "redactkit",
		Short: "Keep personal data and secrets out of a language model's context",
		Long: `redactkit turns sensitive values into tokens, and back for whoever may see them.

It needs no config. Its key, vault and audit log are in $REDACTKIT_HOME (default
~/.redactkit), which mcp-proxy shares: use the same --owner and --session to
restore what the proxy masked.`,
		Example: `  echo 'Mail mei@example.com' | redactkit redact | tee /dev/stderr | redactkit restore`,
	}
	c := &common{}
	c.Register(root)
	root.AddCommand(
		allowCommand(c),
		auditCommand(c),
		backupCommand(c),
		dbCommand(c),
		doctorCommand(c),
		eraseCommand(c),
		forgetCommand(c),
		gatewayCommand(c),
		hookCommand(c),
		keyCommand(c),
		modelCommand(c),
		orgCommand(c),
		policyCommand(),
		redactCommand(c),
		restoreCommand(c),
		rulesCommand(c),
		runCommand(c),
		scanCommand(c),
		serveCommand(c),
		sessionsCommand(c),
		serverCommand(c),
		unwrapCommand(),
		valuesCommand(c),
		verifyCommand(c),
		versionCommand(),
		wrapCommand(c),
	)
	return root
}

func versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print the version",
		Args:  cobra.NoArgs,
		RunE: clikit.Work(func(cmd *cobra.Command, _ []string) error {
			platform := runtime.GOOS + "/" + runtime.GOARCH
			_, err := fmt.Fprintln(cmd.OutOrStdout(), "redactkit", version.String(), runtime.Version(), platform)
			return err
		}),
	}
}
