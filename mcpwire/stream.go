package mcpwire

import (
	"cmp"
	"context"
	"fmt"
	"io"
	"net/http"
	"slices"
	"sync"
	"time"

	"github.com/redactkit/redactkit/internal/sse"
)

const (
	keepAlive = 15 * time.Second
	// An answer that takes longer than this comes as a stream, which can be kept alive and resumed.
	plainAnswerTime = 5 * time.Second
	// A stream keeps this much of what it has sent, for a client that resumes,
	// and this much of what it has not. Past that its oldest events go.
	keptSentBytes   = 1 << 20
	keptUnsentBytes = 2 * MaxMessageBytes
)

// A stream is the events bound for one HTTP response, or for those that resume it.
type stream struct {
	number int

	mu      sync.Mutex
	events  []reply
	dropped int // how many came before events[0]
	sent    int
	bytes   int
	ended   bool
	reader  int           // counts readers; only the latest goes on
	reading bool          // the latest is still there
	changed chan struct{} // closed and replaced on every change
}

func newStream(number int) *stream { return &stream{number: number, changed: make(chan struct{})} }

func (s *stream) wake() {
	close(s.changed)
	s.changed = make(chan struct{})
}

func (s *stream) put(r reply) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.ended {
		return
	}
	s.ended = r.final
	if r.data != nil {
		s.events = append(s.events, r)
		s.bytes += len(r.data)
	}
	for len(s.events) > 1 && (s.bytes > keptUnsentBytes || s.bytes > keptSentBytes && s.dropped < s.sent) {
		s.bytes -= len(s.events[0].data)
		s.events[0] = reply{}
		s.events = s.events[1:]
		s.dropped++
	}
	s.wake()
}

func (s *stream) isRead() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.reading
}

// only waits a little for the first event, and reports whether it is the last.
func (s *stream) only(ctx context.Context) (answer reply, alone bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if changed := s.changed; len(s.events) == 0 && !s.ended {
		s.mu.Unlock()
		select {
		case <-changed:
		case <-ctx.Done():
		case <-time.After(plainAnswerTime):
		}
		s.mu.Lock()
	}
	if len(s.events) == 1 && s.events[0].final && s.dropped == 0 {
		return s.events[0], true
	}
	return reply{}, false
}

type eventIDs uint8

const (
	plainEvents eventIDs = iota
	numberedEvents
	primedEvents // an empty first event gives the client an id to resume from
)

// serve writes the events after a number, or with -1 those not yet sent, and
// reports whether it got to the end.
func (s *stream) serve(w http.ResponseWriter, req *http.Request, after int, ids eventIDs) bool {
	s.mu.Lock()
	s.reader++
	s.reading = true
	me := s.reader
	if after < 0 || after > s.dropped+len(s.events) {
		after = s.sent
	}
	s.wake()
	s.mu.Unlock()
	defer func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.reading = s.reading && s.reader != me
	}()
	for name, value := range map[string]string{"Content-Type": "text/event-stream", "Cache-Control": "no-store", "X-Accel-Buffering": "no"} {
		w.Header().Set(name, value)
	}
	id := func() string {
		if ids == plainEvents {
			return ""
		}
		return fmt.Sprint(s.number, "-", after)
	}
	var err error
	if ids == primedEvents {
		err = sse.Write(w, sse.Event{ID: id()})
	}
	for err == nil {
		s.mu.Lock()
		after = max(after, s.dropped)
		fresh := slices.Clone(s.events[after-s.dropped:])
		ended := s.ended
		changed := s.changed
		replaced := s.reader != me
		if !replaced {
			s.sent = after + len(fresh)
		}
		s.mu.Unlock()
		if replaced {
			return false
		}
		for _, r := range fresh {
			after++
			err = cmp.Or(err, sse.Write(w, sse.Event{Name: cmp.Or(r.event, "message"), ID: id(), Data: r.data}))
		}
		if err = cmp.Or(err, http.NewResponseController(w).Flush()); err != nil || ended {
			break
		}
		select {
		case <-changed:
		case <-req.Context().Done():
			return false
		case <-time.After(keepAlive):
			_, err = io.WriteString(w, ":\n\n")
		}
	}
	return err == nil && req.Context().Err() == nil
}
