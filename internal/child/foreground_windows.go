package child

import (
	"errors"
	"os"
	"os/exec"
	"os/signal"
)

func runInForeground(cmd *exec.Cmd) (Exit, error) {
	// The console sends Ctrl-C to the child too.
	interrupts := make(chan os.Signal, 1)
	signal.Notify(interrupts, os.Interrupt)
	defer signal.Stop(interrupts)
	err := cmd.Run()
	if exit, ok := errors.AsType[*exec.ExitError](err); ok {
		return Exit{Code: exit.ExitCode()}, nil
	}
	return Exit{}, err
}

// Repeat ends this process as the child ended.
func (e Exit) Repeat() { os.Exit(e.Code) }
