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
	sent    int // how many have been given to a reader
	bytes   int
	ended   bool
	reader  int           // the number of the latest reader, which alone goes on
	reading bool          // whether the latest reader is still there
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

// soleAnswer waits a little for the first event, and returns it if it is also the last.
func (s *stream) soleAnswer(ctx context.Context) (answer reply, alone bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.events) == 0 && !s.ended {
		changed := s.changed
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

// afterSent asks [stream.serve] for the events that no reader has been given.
const afterSent = -1

// A streamReader is one HTTP response's place in a stream.
type streamReader struct {
	stream *stream
	number int
	// after is the number of the last event that it has written.
	after int
	ids   eventIDs
}

// attach returns a reader that replaces any other.
func (s *stream) attach(after int, ids eventIDs) *streamReader {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.reader++
	s.reading = true
	if after < 0 || after > s.dropped+len(s.events) {
		after = s.sent
	}
	s.wake()
	return &streamReader{stream: s, number: s.reader, after: after, ids: ids}
}

func (r *streamReader) detach() {
	r.stream.mu.Lock()
	defer r.stream.mu.Unlock()
	if r.stream.reader == r.number {
		r.stream.reading = false
	}
}

// take returns the events that the reader has yet to write, and a channel that is closed at the stream's next
// change, or nil if the stream has ended. It returns false if the reader has been replaced.
func (r *streamReader) take() (events []reply, changed <-chan struct{}, ok bool) {
	s := r.stream
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.reader != r.number {
		return nil, nil, false
	}
	r.after = max(r.after, s.dropped)
	events = slices.Clone(s.events[r.after-s.dropped:])
	s.sent = r.after + len(events)
	if s.ended {
		return events, nil, true
	}
	return events, s.changed, true
}

// lastID returns the id from which a client would resume.
func (r *streamReader) lastID() string {
	if r.ids == plainEvents {
		return ""
	}
	return fmt.Sprint(r.stream.number, "-", r.after)
}

func (r *streamReader) write(w http.ResponseWriter, events []reply) error {
	for _, e := range events {
		r.after++
		if err := sse.Write(w, sse.Event{Name: cmp.Or(e.event, "message"), ID: r.lastID(), Data: e.data}); err != nil {
			return err
		}
	}
	return http.NewResponseController(w).Flush()
}

// serve writes the events after a number, and reports whether it got to the stream's end.
func (s *stream) serve(w http.ResponseWriter, req *http.Request, after int, ids eventIDs) bool {
	reader := s.attach(after, ids)
	defer reader.detach()
	w.Header().Set("Content-Type", "text/event-stream")
	w.Header().Set("Cache-Control", "no-store")
	w.Header().Set("X-Accel-Buffering", "no")
	if ids == primedEvents && sse.Write(w, sse.Event{ID: reader.lastID()}) != nil {
		return false
	}
	for {
		events, changed, ok := reader.take()
		if !ok || reader.write(w, events) != nil {
			return false
		}
		if changed == nil {
			return req.Context().Err() == nil
		}
		select {
		case <-changed:
		case <-req.Context().Done():
			return false
		case <-time.After(keepAlive):
			if _, err := io.WriteString(w, ":\n\n"); err != nil {
				return false
			}
		}
	}
}
