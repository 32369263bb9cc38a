package ner

import (
	"context"
	"runtime/debug"
	"sync"
	"time"
)

// A loader holds the model for as long as it is in use, and for a while after.
type loader struct {
	open func() (*classifier, error)
	idle time.Duration // 0 for ever

	mu       sync.Mutex
	current  *loading
	users    int
	released time.Time
	timer    *time.Timer
	closed   bool
}

// A loading runs on its own, since ONNX Runtime cannot be interrupted at it and
// a caller's deadline must still hold.
type loading struct {
	done  chan struct{}
	model *classifier
	err   error
}

func (l *loader) closedErr() error {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.closed {
		return safef("the detector is closed")
	}
	return nil
}

// acquire returns the model, which stays loaded until release is called.
func (l *loader) acquire(ctx context.Context) (*classifier, error) {
	l.mu.Lock()
	l.users++
	if l.current == nil {
		l.current = &loading{done: make(chan struct{})}
		l.users++ // the load is a user too, until it ends
		go l.load(l.current)
	}
	current := l.current
	l.mu.Unlock()
	select {
	case <-ctx.Done():
		l.release()
		return nil, ctx.Err()
	case <-current.done:
	}
	if current.err != nil {
		l.release()
		return nil, current.err
	}
	return current.model, nil
}

func (l *loader) load(into *loading) {
	into.model, into.err = l.open()
	if into.err != nil {
		l.mu.Lock()
		l.current = nil // the next call tries again
		l.mu.Unlock()
	}
	l.release()
	close(into.done)
}

func (l *loader) release() {
	l.mu.Lock()
	l.users--
	l.released = time.Now()
	if l.timer != nil {
		l.timer.Stop()
	}
	if l.idle > 0 && !l.closed {
		l.timer = time.AfterFunc(l.idle, l.unloadIfUnwanted)
	}
	l.mu.Unlock()
	l.unloadIfUnwanted()
}

func (l *loader) close() {
	l.mu.Lock()
	l.closed = true
	if l.timer != nil {
		l.timer.Stop()
	}
	l.mu.Unlock()
	l.unloadIfUnwanted()
}

func (l *loader) unloadIfUnwanted() {
	l.mu.Lock()
	var unwanted graph
	if l.current != nil && l.users == 0 && (l.closed || l.idle > 0 && time.Since(l.released) >= l.idle) {
		unwanted = l.current.model.graph
		l.current = nil
	}
	closed := l.closed
	l.mu.Unlock()
	if unwanted == nil {
		return
	}
	unwanted.close()
	if !closed {
		debug.FreeOSMemory() // the vocabulary; an idle process may not collect for minutes
	}
}

func (l *loader) loaded() bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.current != nil
}
