// Package clikit is what both binaries' commands share: the common flags, the
// exit codes, and the guard that they put in front of MCP tools.
package clikit

import (
	"context"
	"errors"
	"fmt"
	"os"

	"github.com/spf13/cobra"
)

// A failure is an error in a command's work. Any other error is in how the command was called.
type failure struct{ error }

// A usageError is a mistake in the call that a command finds only once it runs.
type usageError struct{ error }

// Usagef returns an error that exits with 2 and points to the help.
func Usagef(format string, args ...any) error { return usageError{fmt.Errorf(format, args...)} }

// A Body is what a command does.
type Body = func(cmd *cobra.Command, args []string) error

// Work wraps a command's body so that its errors exit with 1, except those of [Usagef].
func Work(body Body) Body {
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
	root.SilenceErrors = true
	root.SilenceUsage = true
	tightenUsage(root)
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

// Warn prints a line for the operator on the command's standard error.
func Warn(cmd *cobra.Command, message string) { cmd.PrintErrln("redactkit:", message) }
