// Package cli is the two binaries' commands.
package cli

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"
)

// A failure is an error in a command's work. Any other is in how it was called.
type failure struct{ error }

// A usageError is one in the call that a command finds only once it runs.
type usageError struct{ error }

func usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// work makes a command's body, whose errors exit with 1.
func work(body func(cmd *cobra.Command, args []string) error) func(*cobra.Command, []string) error {
	return func(cmd *cobra.Command, args []string) error {
		err := body(cmd, args)
		if _, isUsage := errors.AsType[usageError](err); err == nil || isUsage {
			return err
		}
		return failure{err}
	}
}

// Run runs a command on the process's arguments, and returns its exit code: 0
// for success, 1 for a failure or refusal, 2 for a usage error.
func Run(root *cobra.Command) int {
	paceGC()
	root.SilenceErrors, root.SilenceUsage = true, true
	cmd, err := root.ExecuteContextC(context.Background())
	if err == nil {
		return 0
	}
	fmt.Fprintf(os.Stderr, "%s: %v\n", root.Name(), err)
	if _, failed := errors.AsType[failure](err); failed {
		return 1
	}
	fmt.Fprintf(os.Stderr, "See '%s --help'.\n", cmd.CommandPath())
	return 2
}
