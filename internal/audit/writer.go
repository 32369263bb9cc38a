package audit

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io"
	"sync"
	"time"
)

const (
	timeLayout = "2006-01-02T15:04:05.000Z"

	// flushBytes is how much a Writer encodes before it writes.
	flushBytes = 1 << 20
)

// A Writer encodes lines to an [io.Writer]. It is safe for concurrent use, and each of its writes is
// whole lines. A nil *Writer writes nothing.
type Writer struct {
	mu  sync.Mutex
	out io.Writer
}

// NewWriter returns a Writer to out, or nil if out is nil.
func NewWriter(out io.Writer) *Writer {
	if out == nil {
		return nil
	}
	return &Writer{out: out}
}

// Write sets the Version and Time of each line, in place, and writes the lines in order.
func (w *Writer) Write(now time.Time, lines ...Line) error {
	if w == nil || len(lines) == 0 {
		return nil
	}
	if err := w.encode(now.UTC().Format(timeLayout), lines); err != nil {
		return fmt.Errorf("writing the audit log: %w", err)
	}
	return nil
}

func (w *Writer) encode(timestamp string, lines []Line) error {
	var buffer bytes.Buffer
	encoder := json.NewEncoder(&buffer)
	encoder.SetEscapeHTML(false)
	for i := range lines {
		if buffer.Len() >= flushBytes {
			if err := w.flush(&buffer); err != nil {
				return err
			}
		}
		lines[i].Version = formatVersion
		lines[i].Time = timestamp
		if err := encoder.Encode(&lines[i]); err != nil {
			return err
		}
	}
	return w.flush(&buffer)
}

func (w *Writer) flush(buffer *bytes.Buffer) error {
	w.mu.Lock()
	defer w.mu.Unlock()
	_, err := buffer.WriteTo(w.out)
	return err
}
