package dialect

import (
	"bytes"
	"errors"
	"io"

	"github.com/go-json-experiment/json/jsontext"

	"github.com/redactkit/redactkit/internal/sse"
)

// An event is one message of a stream, in any framing.
type event struct {
	name string
	// data is nil for an event that only keeps the connection alive.
	data []byte
	// rest is whatever else the framing sent with the event, and passes as it is.
	rest []byte
}

// A framing is a way of cutting a stream into events.
type framing struct {
	contentType string
	// newCodec starts on a stream whose events have up to limit bytes.
	newCodec func(body io.Reader, limit int) codec
}

type codec interface {
	// next returns io.EOF after the last event.
	next() (event, error)
	write(out *bytes.Buffer, e event)
	// end writes what follows the last event.
	end(out *bytes.Buffer)
}

var serverSentEvents = &framing{
	contentType: "text/event-stream",
	newCodec:    func(body io.Reader, limit int) codec { return sseCodec{sse.NewEventLines(body, limit), limit} },
}

// An sseCodec keeps all that an SSE client would skip: comments, which keep a connection
// alive, and the error that Gemini sends as bare JSON.
type sseCodec struct {
	lines *sse.Lines
	limit int
}

func (c sseCodec) next() (event, error) {
	var e event
	for {
		line, err := c.lines.Next()
		hasBegun := e.name != "" || e.data != nil || e.rest != nil
		switch {
		case hasBegun && errors.Is(err, io.EOF), hasBegun && err == nil && len(line) == 0:
			return e, nil
		case err != nil:
			return event{}, err
		case len(line) == 0:
			continue
		}
		field, value, _ := bytes.Cut(bytes.TrimPrefix(line, []byte("\ufeff")), []byte(":"))
		value = bytes.TrimPrefix(value, []byte(" "))
		switch {
		case string(field) == "event":
			e.name = string(value)
		case string(field) == "data" && e.data == nil:
			e.data = append([]byte{}, value...)
		case string(field) == "data":
			e.data = append(append(e.data, '\n'), value...)
		default:
			e.rest = append(append(e.rest, line...), '\n')
		}
		if len(e.data)+len(e.rest) > c.limit {
			return event{}, &sse.TooLong{}
		}
		if isComment := line[0] == ':'; isComment && !hasBegun { // no blank line need follow it
			return e, nil
		}
	}
}

func (sseCodec) write(out *bytes.Buffer, e event) {
	out.Write(e.rest)
	switch {
	case e.data != nil:
		_ = sse.Write(out, sse.Event{Name: e.name, Data: e.data}) // a buffer takes anything
	case e.name != "":
		out.WriteString("event: " + e.name + "\n\n")
	default:
		out.WriteByte('\n')
	}
}

func (sseCodec) end(*bytes.Buffer) {}

var jsonLines = &framing{
	contentType: "application/x-ndjson",
	newCodec:    func(body io.Reader, limit int) codec { return lineCodec{sse.NewLines(body, limit)} },
}

type lineCodec struct{ lines *sse.Lines }

func (c lineCodec) next() (event, error) {
	line, err := c.lines.Next()
	line = bytes.TrimRight(line, "\r")
	if len(line) == 0 {
		return event{}, err
	}
	return event{data: line}, err
}

func (lineCodec) write(out *bytes.Buffer, e event) {
	out.Write(e.data)
	out.WriteByte('\n')
}

func (lineCodec) end(*bytes.Buffer) {}

// jsonArray is one array whose elements are sent as they are made.
var jsonArray = &framing{
	contentType: "application/json",
	newCodec: func(body io.Reader, limit int) codec {
		budget := &io.LimitedReader{R: body}
		return &arrayCodec{decoder: jsontext.NewDecoder(budget), budget: budget, limit: limit}
	},
}

type arrayCodec struct {
	decoder  *jsontext.Decoder
	budget   *io.LimitedReader // renewed for each element
	limit    int
	hasBegun bool // the opening bracket is written
}

func (c *arrayCodec) next() (event, error) {
	c.budget.N = int64(c.limit)
	if c.decoder.StackDepth() == 0 && c.decoder.PeekKind() == '[' {
		if _, err := c.decoder.ReadToken(); err != nil {
			return event{}, err
		}
	}
	if c.decoder.PeekKind() == ']' {
		return event{}, io.EOF
	}
	value, err := c.decoder.ReadValue()
	return event{data: bytes.Clone(value)}, err
}

func (c *arrayCodec) write(out *bytes.Buffer, e event) {
	if c.hasBegun {
		out.WriteString(",\r\n")
	} else {
		out.WriteByte('[')
	}
	c.hasBegun = true
	out.Write(e.data)
}

func (c *arrayCodec) end(out *bytes.Buffer) {
	if !c.hasBegun {
		out.WriteByte('[')
	}
	out.WriteByte(']')
}
