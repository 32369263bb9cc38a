package mcpwire

import (
	"errors"
	"sync"
)

const maxQueuedBytes = 4 * MaxMessageBytes

// A queue holds what an upstream has yet to be sent. It refuses more rather
// than make the sender wait.
type queue[T any] struct {
	mu     sync.Mutex
	ready  sync.Cond
	items  []queued[T]
	bytes  int
	closed bool
}

type queued[T any] struct {
	item T
	size int
}

func newQueue[T any]() *queue[T] {
	q := &queue[T]{}
	q.ready.L = &q.mu
	return q
}

func (q *queue[T]) push(item T, size int) error {
	q.mu.Lock()
	defer q.mu.Unlock()
	switch {
	case q.closed:
		return errClosed
	case q.bytes+size > maxQueuedBytes:
		return errors.New("the server is not reading its input")
	}
	q.items = append(q.items, queued[T]{item, size})
	q.bytes += size
	q.ready.Signal()
	return nil
}

// pop waits for an item. It returns false once the queue is closed and empty.
func (q *queue[T]) pop() (item T, ok bool) {
	q.mu.Lock()
	defer q.mu.Unlock()
	for len(q.items) == 0 {
		if q.closed {
			return item, false
		}
		q.ready.Wait()
	}
	first := q.items[0]
	q.items[0] = queued[T]{}
	q.items = q.items[1:]
	q.bytes -= first.size
	return first.item, true
}

func (q *queue[T]) close() {
	q.mu.Lock()
	defer q.mu.Unlock()
	q.closed = true
	q.ready.Broadcast()
}
