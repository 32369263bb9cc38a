package cli

import (
	"fmt"
	"runtime"
	"slices"

	"github.com/spf13/cobra"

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
	c.register(root)
	root.AddCommand(
		redactCommand(c), restoreCommand(c), scanCommand(c), verifyCommand(c), forgetCommand(c), auditCommand(c), doctorCommand(c),
		wrapCommand(c), unwrapCommand(), serverCommand(c), dbCommand(c), keyCommand(c), serveCommand(c), rulesCommand(c), gatewayCommand(c), policyCommand(),
		&cobra.Command{
			Use: "version", Short: "Print the version", Args: cobra.NoArgs,
			RunE: work(func(cmd *cobra.Command, _ []string) error {
				_, err := fmt.Fprintln(cmd.OutOrStdout(), "redactkit", version.String(), runtime.Version(), runtime.GOOS+"/"+runtime.GOARCH)
				return err
			}),
		},
	)
	root.AddCommand(slices.Concat(modelCommands(c), orgCommands(c), hookCommands(c))...)
	return root
}
