package httpserve

import (
	"context"
	"errors"
	"io"
	"sync"
	"time"
)

// Limits bound what a server has in flight.
type Limits struct {
	Requests int
	// Bytes bounds the requests' bodies, beyond the first 64 KiB of each.
	Bytes int64
}

// DefaultLimits suit a host with a gigabyte of memory to spare.
var DefaultLimits = Limits{Requests: 1024, Bytes: 128 << 20}

const (
	freeBytes = 64 << 10
	// A body over largeBody leaves a quarter of the bytes to the others, so that a few cannot shut everyone out.
	largeBody = 4 << 20
	// QueueTime is how long a request waits for room for its body.
	QueueTime = 10 * time.Second
)

// ErrBusy refuses a request for which there is no room now.
var ErrBusy = errors.New("too many requests, or too many bytes of them, are in flight; try again")

// A Load counts what a server has in flight. The zero value is ready, and safe for concurrent use.
type Load struct {
	mu       sync.Mutex
	requests int
	bytes    int64
	// freed, if not nil, is closed when bytes are given back.
	freed chan struct{}
}

// A Share is one request's part of a [Load].
type Share struct {
	load   *Load
	limits Limits
	bytes  int64
}

// Admit counts a request until its share is released, or fails at once with [ErrBusy].
func (l *Load) Admit(limits Limits) (*Share, error) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.requests >= limits.Requests {
		return nil, ErrBusy
	}
	l.requests++
	return &Share{load: l, limits: limits}, nil
}

// IsFull reports whether [Load.Admit] would fail.
func (l *Load) IsFull(limits Limits) bool {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.requests >= limits.Requests
}

// Reserve waits until there is room for a body of that size, for at most [QueueTime].
func (s *Share) Reserve(ctx context.Context, size int64) error {
	size -= freeBytes
	if size <= s.bytes {
		return nil
	}
	timeout := time.After(QueueTime)
	for {
		freed := s.tryReserve(size)
		if freed == nil {
			return nil
		}
		select {
		case <-freed:
		case <-timeout:
			return ErrBusy
		case <-ctx.Done():
			return ErrBusy
		}
	}
}

// tryReserve returns nil if it succeeded, or else a channel to wait on.
func (s *Share) tryReserve(size int64) <-chan struct{} {
	l := s.load
	l.mu.Lock()
	defer l.mu.Unlock()
	room := s.limits.Bytes
	if size > largeBody {
		room -= room / 4
	}
	if others := l.bytes - s.bytes; others == 0 || others+size <= room {
		l.bytes = others + size
		s.bytes = size
		return nil
	}
	if l.freed == nil {
		l.freed = make(chan struct{})
	}
	return l.freed
}

// Reader reserves room for a body as it is read, for when its size is not known beforehand.
func (s *Share) Reader(ctx context.Context, body io.Reader) io.Reader {
	return &reservingReader{ctx: ctx, share: s, body: body}
}

type reservingReader struct {
	ctx   context.Context
	share *Share
	body  io.Reader
	read  int64
}

func (r *reservingReader) Read(p []byte) (int, error) {
	n, err := r.body.Read(p)
	r.read += int64(n)
	if busy := r.share.Reserve(r.ctx, r.read); busy != nil {
		return n, busy
	}
	return n, err
}

// Release gives the share back. Call it once.
func (s *Share) Release() {
	l := s.load
	l.mu.Lock()
	defer l.mu.Unlock()
	l.requests--
	l.bytes -= s.bytes
	if s.bytes > 0 && l.freed != nil {
		close(l.freed)
		l.freed = nil
	}
}
