package llmhttp

import (
	"bytes"
	"errors"
	"io"
	"slices"
	"strconv"
	"strings"

	"github.com/redactkit/redactkit/internal/envelope"
	"github.com/redactkit/redactkit/internal/rawjson"
	"github.com/redactkit/redactkit/internal/sse"
)

const maxLanes = 1024

// A stream restores server-sent events as they are read, one for one.
type stream struct {
	*reply
	io.Closer
	events *sse.Reader
	name   string // of the event in hand
	out    bytes.Buffer
	end    error

	lanes []*lane
	tools map[string]*envelope.ToolUse
	// open is the AG-UI chunk under way, whose later events need not name it.
	open string
	// added counts our own events, by which the provider's sequence numbers move up.
	added int64
	next  int64
}

// A lane is one text that comes in deltas, perhaps between those of others.
type lane struct {
	key      string
	writer   io.WriteCloser
	restored strings.Builder
	name     string
	// delta makes an event like the lane's last, with another JSON string.
	delta func(text []byte) rawjson.Object
}

func (s *stream) Read(p []byte) (int, error) {
	for s.out.Len() == 0 && s.end == nil {
		s.step()
	}
	if s.out.Len() > 0 {
		return s.out.Read(p)
	}
	return 0, s.end
}

func (s *stream) step() {
	event, err := s.events.Next()
	data, notObject := rawjson.Parse(event.Data)
	if s.name = event.Name; notObject != nil { // the end, or [DONE]
		s.flush("")
	} else {
		event.Data = s.number(s.protocol.event(s, data)).Bytes()
	}
	switch {
	case s.err != nil:
		s.out.Reset()
		event, s.end = s.protocol.failure(s.err.Error()), io.EOF
	case err != nil:
		s.end = err
		return
	}
	_ = sse.Write(&s.out, event) // a buffer takes anything
}

func (s *stream) number(data rawjson.Object) rawjson.Object {
	n, err := strconv.ParseInt(string(data.Get("sequence_number")), 10, 64)
	if err != nil {
		return data
	}
	s.next = n + s.added + 1
	return data.With("sequence_number", strconv.AppendInt(nil, s.next-1, 10))
}

// begin notes whose arguments the lane with a key will carry.
func (s *stream) begin(key string, tool *envelope.ToolUse) {
	if s.tools == nil {
		s.tools = map[string]*envelope.ToolUse{}
	}
	if tool.Name != "" && len(s.tools) < maxLanes {
		s.tools[key] = tool
	}
}

// tool is never nil: the arguments of a call that was not announced get no values.
func (s *stream) tool(key string) *envelope.ToolUse {
	if tool := s.tools[key]; tool != nil {
		return tool
	}
	return &envelope.ToolUse{}
}

// feed returns the edit for a delta: it gives as much of its lane as is certain.
func (s *stream) feed(key string, tool *envelope.ToolUse, delta func(text []byte) rawjson.Object) edit {
	return func(value []byte) []byte {
		text := rawjson.Text(value)
		if text == "" || s.err != nil {
			return value
		}
		i := slices.IndexFunc(s.lanes, func(l *lane) bool { return l.key == key })
		if i < 0 {
			if i = len(s.lanes); i == maxLanes {
				s.err = errors.New("the stream has more than 1,024 texts under way")
				return value
			}
			l := &lane{key: key}
			ctx, to := s.recipient(tool)
			l.writer, s.lanes = s.session.RestoreWriter(ctx, &l.restored, to), append(s.lanes, l)
		}
		l := s.lanes[i]
		l.name, l.delta = s.name, delta
		_, s.err = io.WriteString(l.writer, text)
		defer l.restored.Reset()
		if l.restored.String() == text { // and so keep half of a surrogate pair, which decoding loses
			return value
		}
		return rawjson.Quote(l.restored.String())
	}
}

// feedAt is feed for an event that has its delta at a path.
func (s *stream) feedAt(data rawjson.Object, path, key string, tool *envelope.ToolUse) rawjson.Object {
	return change(data, path, s.feed(key, tool, func(text []byte) rawjson.Object {
		return change(data, path, func([]byte) []byte { return text })
	}))
}

func change(data rawjson.Object, path string, e edit) rawjson.Object {
	steps := strings.Split(path, ".")
	if value := data.Get(steps[0]); value != nil {
		return data.With(steps[0], follow(value, e, steps[1:]))
	}
	return data
}

// flush ends the lanes whose keys have a prefix, and sends what they held back.
func (s *stream) flush(prefix string) {
	s.lanes = slices.DeleteFunc(s.lanes, func(l *lane) bool {
		if s.err != nil || !strings.HasPrefix(l.key, prefix) {
			return false
		}
		if s.err = l.writer.Close(); s.err == nil && l.restored.Len() > 0 {
			data := l.delta(rawjson.Quote(l.restored.String()))
			if data.Get("sequence_number") != nil {
				data, s.added, s.next = data.With("sequence_number", strconv.AppendInt(nil, s.next, 10)), s.added+1, s.next+1
			}
			_ = sse.Write(&s.out, sse.Event{Name: l.name, Data: data.Bytes()}) // a buffer takes anything
		}
		delete(s.tools, l.key)
		return true
	})
}

// finish ends a lane, and adds what it held back to its last delta.
func (s *stream) finish(key string, delta []byte) []byte {
	i := slices.IndexFunc(s.lanes, func(l *lane) bool { return l.key == key })
	if i < 0 || s.err != nil {
		return delta
	}
	l := s.lanes[i]
	if s.err, s.lanes = l.writer.Close(), slices.Delete(s.lanes, i, i+1); l.restored.Len() == 0 {
		return delta
	}
	return rawjson.Quote(rawjson.Text(delta) + l.restored.String())
}
