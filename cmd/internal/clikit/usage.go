package clikit

import (
	"fmt"

	"github.com/spf13/cobra"
)

// tightenUsage makes a mistyped subcommand a usage error at every level, in
// cobra's own help and completion commands too. Below the root, cobra would
// print the help and exit with 0.
func tightenUsage(root *cobra.Command) {
	if !root.HasSubCommands() {
		return
	}
	root.InitDefaultHelpCmd()
	root.InitDefaultCompletionCmd()
	for _, cmd := range root.Commands() {
		if cmd.Name() == "help" {
			cmd.Args = helpTopic
			continue
		}
		tightenCommand(cmd)
	}
}

func tightenCommand(cmd *cobra.Command) {
	if !cmd.HasSubCommands() {
		cmd.Args = withUsageLine(cmd.Args)
		return
	}
	cmd.Args = noSubcommand
	if !cmd.Runnable() {
		cmd.RunE = func(cmd *cobra.Command, _ []string) error { return cmd.Help() }
	}
	for _, sub := range cmd.Commands() {
		tightenCommand(sub)
	}
}

// withUsageLine adds a command's synopsis to a complaint about its arguments, since cobra's only counts them.
func withUsageLine(check cobra.PositionalArgs) cobra.PositionalArgs {
	if check == nil {
		return nil
	}
	return func(cmd *cobra.Command, args []string) error {
		if err := check(cmd, args); err != nil {
			return fmt.Errorf("%w\nUsage: %s", err, cmd.UseLine())
		}
		return nil
	}
}

// helpTopic checks that the arguments of "help" name a command.
func helpTopic(help *cobra.Command, args []string) error {
	topic, rest, err := help.Root().Find(args)
	if err != nil || !topic.HasSubCommands() {
		return err
	}
	return noSubcommand(topic, rest)
}

func noSubcommand(cmd *cobra.Command, args []string) error {
	if len(args) == 0 {
		return nil
	}
	cmd.SuggestionsMinimumDistance = 2
	if similar := cmd.SuggestionsFor(args[0]); len(similar) > 0 {
		return fmt.Errorf("unknown command %q for %q; did you mean %q?", args[0], cmd.CommandPath(), similar[0])
	}
	return fmt.Errorf("unknown command %q for %q", args[0], cmd.CommandPath())
}
