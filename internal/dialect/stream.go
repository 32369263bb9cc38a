package dialect

import (
	"bytes"
	"context"
	"errors"
	"io"
	"slices"
	"strings"

	"github.com/redactkit/redactkit/internal/rawjson"
	"github.com/redactkit/redactkit/internal/safeerr"
)

const maxLanes = 1024

var errTooManyLanes = safeerr.New("the stream has more than 1,024 texts under way")

// StreamOptions configures [Reply.RestoreStream].
type StreamOptions struct {
	Target
	// MaxBytes is the largest event, and the largest tool call.
	MaxBytes int
	// SkipThrough, if not nil, is the number of the last event that the client has already. See [ResumePoint].
	SkipThrough *int64
	// OnFailure is given the error if restoring fails. It returns what the client is told in a
	// last event, or else the error that reading the stream ends with.
	OnFailure func(error) (Failure, error)
}

// RestoreStream restores a streamed reply event by event, as it is read. It holds back text
// that may be the start of a token, and a call's arguments from their first token on.
func (r *Reply) RestoreStream(ctx context.Context, body io.Reader, options StreamOptions) io.Reader {
	s := &stream{
		restorer: newRestorer(ctx, options.Target),
		reply:    r,
		options:  options,
		frames:   r.framing.newCodec(body, options.MaxBytes),
		calls:    map[string]Call{},
		awaited:  map[string]bool{},
	}
	s.rewrite = r.newRewriter(s)
	return s
}

// A stream is a streamed reply that is being restored.
type stream struct {
	*restorer
	reply   *Reply
	options StreamOptions
	rewrite eventRewriter

	frames    codec
	eventName string       // of the event in hand
	out       bytes.Buffer // events that are restored, and not yet read
	readErr   error        // what Read returns once out is empty

	lanes []*lane
	calls map[string]Call // by the key of the lane that carries the call's arguments

	// awaited has the keys of the lanes that the held events wait for.
	awaited   map[string]bool
	announced []Call // by the event in hand
	held      []heldEvent
	heldBytes int
}

// A lane is one text that arrives in deltas, perhaps between those of other
// texts. A token can be cut across deltas, so each lane has a filter of its own.
type lane struct {
	key    string
	filter deltaFilter

	// eventName and newDelta make an event like the lane's latest.
	eventName string
	newDelta  deltaMaker
}

// A deltaMaker returns the data of an extra event, whose delta is a JSON string
// that a lane had held back. It returns nil for an event that is not to be sent.
type deltaMaker func(text []byte) rawjson.Object

func (s *stream) Read(p []byte) (int, error) {
	for s.out.Len() == 0 && s.readErr == nil {
		s.restoreNextEvent()
	}
	if s.out.Len() > 0 {
		return s.out.Read(p)
	}
	return 0, s.readErr
}

func (s *stream) restoreNextEvent() {
	e, readErr := s.frames.next()
	s.eventName = e.name
	s.announced = nil
	isDropped := false
	if data, err := rawjson.Parse(e.data); err == nil {
		data = s.rewrite(data)
		isDropped = data == nil
		e.data = data.Bytes()
	} else if readErr != nil || string(e.data) == "[DONE]" {
		s.flushAll()
	}
	switch {
	case s.err != nil:
		s.fail()
	case readErr != nil:
		s.stop(readErr)
	case !isDropped:
		s.send(e, s.announced)
	}
}

func (s *stream) fail() {
	failure, err := s.options.OnFailure(s.err)
	if err != nil {
		s.stop(err)
		return
	}
	s.frames.write(&s.out, s.reply.failureEvent(failure))
	s.stop(io.EOF)
}

func (s *stream) stop(err error) {
	if errors.Is(err, io.EOF) {
		s.frames.end(&s.out)
	}
	s.readErr = err
}

// announceCall notes whose arguments the lane with a key will carry. A call with no name is ignored.
func (s *stream) announceCall(key string, call Call) {
	if call.Tool != "" && len(s.calls) < maxLanes {
		s.calls[key] = call
		s.await(key, call)
	}
}

// What a lane carries.
type content bool

const (
	prose content = false
	// callArguments are those of the call that was announced under the lane's key.
	// If none was, they get no values.
	callArguments content = true
)

func (s *stream) laneIndex(key string) int {
	return slices.IndexFunc(s.lanes, func(l *lane) bool { return l.key == key })
}

func (s *stream) openLane(key string, carries content) (*lane, error) {
	if i := s.laneIndex(key); i >= 0 {
		return s.lanes[i], nil
	}
	if len(s.lanes) == maxLanes {
		return nil, errTooManyLanes
	}
	l := &lane{key: key}
	if carries == callArguments {
		l.filter = &callFilter{restorer: s.restorer, call: s.calls[key], maxBytes: s.options.MaxBytes}
	} else {
		l.filter = newTextFilter(s.restorer)
	}
	s.lanes = append(s.lanes, l)
	return l, nil
}

// feed returns an edit that adds a delta to a lane, and replaces it by as much of the lane's text as is certain.
func (s *stream) feed(key string, carries content, newDelta deltaMaker) edit {
	return func(delta []byte) []byte {
		return editText(delta, func(text string) string {
			if text == "" || s.err != nil {
				return text
			}
			l, err := s.openLane(key, carries)
			if err != nil {
				s.err = err
				return text
			}
			l.eventName = s.eventName
			l.newDelta = newDelta
			text, s.err = l.filter.add(text)
			return text
		})
	}
}

// feedAt feeds a lane the delta that an event has at a dotted path.
func (s *stream) feedAt(data rawjson.Object, path, key string, carries content) rawjson.Object {
	newDelta := func(text []byte) rawjson.Object { return withValueAt(data, path, text) }
	return editMember(data, s.feed(key, carries, newDelta), path)
}

// flush ends the lanes whose keys have a prefix, and sends what each held back in an extra event.
func (s *stream) flush(prefix string) {
	s.lanes = slices.DeleteFunc(s.lanes, func(l *lane) bool {
		if s.err != nil || !strings.HasPrefix(l.key, prefix) {
			return false
		}
		var held string
		held, s.err = l.filter.finish()
		if s.err != nil || held == "" {
			return true
		}
		if data := l.newDelta(rawjson.Quote(held)); data != nil {
			s.send(event{name: l.eventName, data: data.Bytes()}, nil)
		}
		return true
	})
	s.stopAwaiting(prefix)
	s.release()
}

func (s *stream) flushAll() { s.flush("") }

// endCall is flush for a lane whose key may serve another call later.
func (s *stream) endCall(key string) {
	s.flush(key)
	delete(s.calls, key)
}

// flushInto ends a lane, and returns its last delta with what was held back added to it.
func (s *stream) flushInto(key string, delta []byte) []byte {
	i := s.laneIndex(key)
	if i < 0 || s.err != nil || delta[0] != '"' {
		return delta
	}
	var held string
	held, s.err = s.lanes[i].filter.finish()
	s.lanes = slices.Delete(s.lanes, i, i+1)
	return editText(delta, func(text string) string { return text + held })
}
