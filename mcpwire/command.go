package mcpwire

import (
	"context"
	"errors"
	"fmt"
	"sync"

	"github.com/redactkit/redactkit/internal/child"
	"github.com/redactkit/redactkit/internal/sse"
)

// A Command is a server that runs as a child process and speaks stdio.
type Command struct {
	Args []string // the program and its arguments
	// Env is its whole environment, as NAME=value. It inherits nothing.
	Env []string
	Dir string
}

type commandLink struct {
	relay   *relay
	process *child.Process
	queue   *queue[[]byte]
	closing chan struct{}
	once    sync.Once
	ended   chan struct{}
}

func (c Command) connect(r *relay) (link, error) {
	process, err := child.Start(c.Args, c.Env, c.Dir)
	if err != nil {
		return nil, fmt.Errorf("starting the server: %w", err)
	}
	l := &commandLink{
		relay:   r,
		process: process,
		queue:   newQueue[[]byte](),
		closing: make(chan struct{}),
		ended:   make(chan struct{}),
	}
	var readers sync.WaitGroup
	readers.Go(l.read)
	readers.Go(func() { r.copyLog(process.Stderr) })
	go l.write()
	go func() {
		select {
		case <-process.Exited():
		case <-l.closing:
		}
		l.queue.close()
		status := "exit status 0"
		if err := process.Stop(); err != nil {
			status = err.Error()
		}
		readers.Wait()
		process.Close()
		r.lost(errors.New("the server has ended: " + status))
		close(l.ended)
	}()
	return l, nil
}

func (l *commandLink) read() {
	defer l.end()
	lines := sse.NewLines(l.process.Stdout, MaxMessageBytes)
	for {
		line, err := lines.Next()
		if edges, tooLong := errors.AsType[*sse.TooLong](err); tooLong {
			l.relay.unreadable(edges, nil, true)
			continue
		}
		if err != nil {
			return
		}
		l.relay.fromServer(line, nil)
	}
}

// write has its own goroutine so that a child that stops reading cannot keep
// the proxy from noticing that its client has left.
func (l *commandLink) write() {
	for line, ok := l.queue.pop(); ok; line, ok = l.queue.pop() {
		if _, err := l.process.Stdin.Write(line); err != nil {
			l.end()
			break
		}
	}
	_ = l.process.Stdin.Close()
}

func (l *commandLink) end() { l.once.Do(func() { close(l.closing) }) }

func (l *commandLink) send(m message, _ *request) error {
	line := asLine(m.Bytes())
	return l.queue.push(line, len(line))
}

func (l *commandLink) abandon(_ *request, notice message) { _ = l.send(notice, nil) }

func (l *commandLink) close(ctx context.Context) {
	defer context.AfterFunc(ctx, l.process.Hurry)()
	l.end()
	<-l.ended
}
