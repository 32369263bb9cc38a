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
		Short: "Keep personal data and secrets away from an LLM",
		Long: `redactkit keeps personal data and secrets away from an LLM. It masks each value
with a token, such as <REDACT:EMAIL:507baec521ae1373>, and restores the value for
whoever may see it. It needs no config.

A session is one conversation's tokens, and its owner is whose data they hide.
The values are kept encrypted in the vault, which is in the home folder
(~/.redactkit). mcp-proxy shares that home: give the same --owner and --session
to restore what the proxy masked.`,
		Example: `  echo 'Mail mei@example.com' | redactkit redact | tee /dev/stderr | redactkit restore
  redactkit run -- claude
  redactkit wrap .mcp.json`,
		Version: versionText(),
	}
	root.SetVersionTemplate("redactkit {{.Version}}\n")
	c := &common{}
	c.Register(root)
	addGroup(root, "Protect an agent:",
		runCommand(c), wrapCommand(c), unwrapCommand(), serverCommand(c), dbCommand(c), hookCommand(c))
	addGroup(root, "Mask text and files:",
		redactCommand(c), restoreCommand(c))
	addGroup(root, "See and change what is masked:",
		scanCommand(c), verifyCommand(c), valuesCommand(c), allowCommand(c), rulesCommand(c), modelCommand(c),
		serveCommand(c))
	addGroup(root, "Serve a team:",
		gatewayCommand(c), policyCommand(), orgCommand(c))
	addGroup(root, "Look after the home:",
		doctorCommand(c), auditCommand(c), sessionsCommand(c), forgetCommand(c), eraseCommand(c), backupCommand(c),
		keyCommand(c))
	root.AddCommand(versionCommand())
	return root
}

// addGroup adds commands that the help lists together, under a title.
func addGroup(root *cobra.Command, title string, commands ...*cobra.Command) {
	root.AddGroup(&cobra.Group{ID: title, Title: title})
	for _, cmd := range commands {
		cmd.GroupID = title
		root.AddCommand(cmd)
	}
}

func versionText() string {
	return fmt.Sprintf("%s %s %s/%s", version.String(), runtime.Version(), runtime.GOOS, runtime.GOARCH)
}

func versionCommand() *cobra.Command {
	return &cobra.Command{
		Use:   "version",
		Short: "Print the version",
		Args:  cobra.NoArgs,
		RunE: clikit.Work(func(cmd *cobra.Command, _ []string) error {
			_, err := fmt.Fprintln(cmd.OutOrStdout(), "redactkit", versionText())
			return err
		}),
	}
}
