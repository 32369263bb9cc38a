// Package child runs a process that must not outlive its purpose, and nor must
// anything that it starts.
package child

import (
	"crypto/rand"
	"errors"
	"os"
	"os/exec"
	"slices"
	"sync"
	"time"
)

// Clients give a server about four seconds to leave before they kill it, and
// a killed proxy could not clean up.
const (
	exitGrace = 2500 * time.Millisecond
	termGrace = time.Second
)

// A Process is a running child with its three pipes.
type Process struct {
	Stdin, Stdout, Stderr *os.File

	cmd    *exec.Cmd
	marker string // in the environment of all its descendants
	exited chan struct{}
	hurry  chan struct{}
	once   sync.Once
	err    error
}

// Start runs a command with exactly the given environment, and one marker.
func Start(argv, env []string, dir string) (_ *Process, err error) {
	if len(argv) == 0 {
		return nil, errors.New("no command to run")
	}
	p := &Process{
		cmd:    exec.Command(argv[0], argv[1:]...),
		marker: "MCP_PROXY_CHILD=" + rand.Text(),
		exited: make(chan struct{}),
		hurry:  make(chan struct{}),
	}
	p.cmd.Env = append(slices.Clone(env), p.marker)
	p.cmd.Dir = dir
	isolate(p.cmd)
	// Our own pipes, since Wait would close exec's while they still hold output.
	var theirs [3]*os.File
	var errs [3]error
	theirs[0], p.Stdin, errs[0] = os.Pipe()
	p.Stdout, theirs[1], errs[1] = os.Pipe()
	p.Stderr, theirs[2], errs[2] = os.Pipe()
	defer closeAll(theirs[:]...)
	if err = errors.Join(errs[:]...); err == nil {
		p.cmd.Stdin = theirs[0]
		p.cmd.Stdout = theirs[1]
		p.cmd.Stderr = theirs[2]
		err = p.cmd.Start()
	}
	if err != nil {
		closeAll(p.Stdin, p.Stdout, p.Stderr)
		return nil, err
	}
	go func() {
		p.err = p.cmd.Wait()
		close(p.exited)
	}()
	return p, nil
}

func closeAll(files ...*os.File) {
	for _, file := range files {
		_ = file.Close()
	}
}

// Exited is closed once the child itself has ended.
func (p *Process) Exited() <-chan struct{} { return p.exited }

// Hurry makes Stop skip its wait for the child to leave by itself.
func (p *Process) Hurry() { p.once.Do(func() { close(p.hurry) }) }

// Stop waits for a child whose input has ended, then asks it to leave, and at
// last kills it with all its descendants. It returns how the child ended.
func (p *Process) Stop() error {
	select {
	case <-p.exited:
	case <-p.hurry:
	case <-time.After(exitGrace):
	}
	terminate(p.cmd.Process)
	select {
	case <-p.exited:
	case <-time.After(termGrace):
	}
	kill(p.cmd.Process)
	killMarked(p.marker)
	<-p.exited
	// Whatever escaped may still hold the pipes open.
	for _, pipe := range []*os.File{p.Stdout, p.Stderr} {
		_ = pipe.SetReadDeadline(time.Now().Add(termGrace))
	}
	return p.err
}

// Close releases the pipes.
func (p *Process) Close() { closeAll(p.Stdin, p.Stdout, p.Stderr) }
