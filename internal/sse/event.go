package sse

import (
	"bytes"
	"errors"
	"io"
	"strconv"
	"time"
)

// An Event is one server-sent event. An empty Name means "message".
type Event struct {
	Name, ID string
	Data     []byte
}

// A Reader reads events whose data is within a limit.
type Reader struct {
	lines *Lines
	limit int
	// LastID and Retry are what the stream has said about reconnecting.
	LastID string
	Retry  time.Duration
}

// NewReader returns a reader of events.
func NewReader(r io.Reader, limit int) *Reader {
	return &Reader{lines: NewEventLines(r, limit+len("data: ")), limit: limit}
}

// Next returns the next event that has data. One that the stream ends within is dropped.
func (r *Reader) Next() (Event, error) {
	var event Event
	var tooLong *TooLong
	id := r.LastID
	for {
		line, err := r.lines.Next()
		if long, ok := errors.AsType[*TooLong](err); ok {
			long.Head = bytes.TrimPrefix(long.Head, []byte("data:"))
			tooLong = long
			continue
		}
		if err != nil {
			return Event{}, err
		}
		field, value, _ := bytes.Cut(bytes.TrimPrefix(line, []byte("\ufeff")), []byte(":"))
		value = bytes.TrimPrefix(value, []byte(" "))
		switch string(field) {
		case "event":
			event.Name = string(value)
		case "id":
			id = string(value)
		case "retry":
			if ms, err := strconv.ParseUint(string(value), 10, 31); err == nil {
				r.Retry = time.Duration(ms) * time.Millisecond
			}
		case "data":
			if event.Data == nil {
				event.Data = value
			} else if tooLong == nil {
				event.Data = append(append(event.Data, '\n'), value...)
			}
			if len(event.Data) > r.limit {
				tooLong = Edges(event.Data)
				event.Data = []byte{}
			}
		}
		if len(line) > 0 {
			continue
		}
		r.LastID = id
		event.ID = id
		if tooLong != nil {
			return Event{}, tooLong
		}
		if len(event.Data) > 0 {
			return event, nil
		}
		event = Event{}
	}
}

// Write writes one event. Its name and id must hold no line break.
func Write(w io.Writer, e Event) error {
	var head []byte
	if e.Name != "" {
		head = append(head, "event: "+e.Name+"\n"...)
	}
	if e.ID != "" {
		head = append(head, "id: "+e.ID+"\n"...)
	}
	data := e.Data
	if bytes.ContainsAny(data, "\r\n") {
		data = bytes.ReplaceAll(bytes.ReplaceAll(data, []byte("\r"), nil), []byte("\n"), []byte("\ndata: "))
	}
	for _, part := range [][]byte{append(head, "data: "...), data, []byte("\n\n")} {
		if _, err := w.Write(part); err != nil {
			return err
		}
	}
	return nil
}
