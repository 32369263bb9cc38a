//go:build unix

package child

import (
	"errors"
	"os"
	"os/exec"
	"os/signal"
	"runtime"
	"slices"
	"syscall"
	"time"

	"golang.org/x/sys/unix"
)

var (
	// keyboardSignals come from the terminal to the child as well as to us.
	keyboardSignals = []os.Signal{syscall.SIGINT, syscall.SIGQUIT, syscall.SIGTSTP}
	otherSignals    = []os.Signal{syscall.SIGTERM, syscall.SIGHUP, syscall.SIGUSR1, syscall.SIGUSR2, syscall.SIGCONT}
)

func runInForeground(cmd *exec.Cmd) (Exit, error) {
	signals := make(chan os.Signal, 8)
	for _, s := range slices.Concat(keyboardSignals, otherSignals) {
		if !signal.Ignored(s) { // as under nohup, which the child then inherits
			signal.Notify(signals, s)
		}
	}
	defer close(signals)
	defer signal.Stop(signals)

	// Linux ties the child to the thread that started it.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	cmd.SysProcAttr = &syscall.SysProcAttr{}
	dieWithParent(cmd.SysProcAttr)
	if err := cmd.Start(); err != nil {
		return Exit{}, err
	}
	go func() {
		for s := range signals {
			if !slices.Contains(keyboardSignals, s) || !hasKeyboard() {
				_ = cmd.Process.Signal(s) // it may have just ended
			}
		}
	}()
	return waitFor(cmd.Process.Pid)
}

// hasKeyboard reports whether this process is in its terminal's foreground job.
func hasKeyboard() bool {
	terminal, err := os.Open("/dev/tty")
	if err != nil {
		return false
	}
	defer func() { _ = terminal.Close() }()
	group, err := unix.IoctlGetInt(int(terminal.Fd()), unix.TIOCGPGRP)
	return err == nil && int32(group) == int32(syscall.Getpgrp())
}

func waitFor(pid int) (Exit, error) {
	for {
		var status syscall.WaitStatus
		_, err := syscall.Wait4(pid, &status, syscall.WUNTRACED, nil)
		switch {
		case errors.Is(err, syscall.EINTR):
		case err != nil:
			return Exit{}, err
		case status.Stopped() && hasKeyboard(): // the shell takes the terminal back only once we stop too
			_ = syscall.Kill(os.Getpid(), syscall.SIGSTOP) // a process may always signal itself
		case status.Signaled():
			return Exit{Code: 128 + int(status.Signal()), signal: status.Signal()}, nil
		case status.Exited():
			return Exit{Code: status.ExitStatus()}, nil
		}
	}
}

// Repeat ends this process as the child ended. A shell stops a script only if an interrupt killed its command.
func (e Exit) Repeat() {
	if slices.Contains([]os.Signal{syscall.SIGINT, syscall.SIGTERM, syscall.SIGHUP, syscall.SIGKILL}, e.signal) {
		_ = syscall.Kill(os.Getpid(), e.signal.(syscall.Signal)) // a process may always signal itself
		time.Sleep(time.Second)
	}
	os.Exit(e.Code)
}
