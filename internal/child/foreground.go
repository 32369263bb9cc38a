package child

import (
	"os"
	"os/exec"
)

// An Exit is how a child ended.
type Exit struct {
	// Code is 128 more than the signal's number if a signal ended the child.
	Code int
	// signal is that signal, or nil.
	signal os.Signal
}

// RunInForeground runs a command as if it stood in this process's place: it has the terminal
// and the standard streams, and gets the signals.
func RunInForeground(argv, env []string) (Exit, error) {
	cmd := exec.Command(argv[0], argv[1:]...)
	cmd.Env = env
	cmd.Stdin = os.Stdin
	cmd.Stdout = os.Stdout
	cmd.Stderr = os.Stderr
	return runInForeground(cmd)
}
