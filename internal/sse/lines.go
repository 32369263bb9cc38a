// Package sse reads lines and server-sent events of bounded size, and writes events.
package sse

import (
	"bufio"
	"bytes"
	"errors"
	"io"
	"slices"
)

// edgeBytes is how much of each end of an oversized line is kept.
const edgeBytes = 4 << 10

// A TooLong error stands for a line or an event past the limit. It has been
// read and dropped, so reading can go on.
type TooLong struct{ Head, Tail []byte }

func (*TooLong) Error() string { return "the message is too large" }

// Lines reads lines of up to limit bytes, not counting their ends.
type Lines struct {
	reader *bufio.Reader
	limit  int
}

// NewLines returns a reader of lines.
func NewLines(r io.Reader, limit int) *Lines { return &Lines{bufio.NewReaderSize(r, 64<<10), limit} }

// NewEventLines is [NewLines] for server-sent events, in which a bare CR ends a line too.
func NewEventLines(r io.Reader, limit int) *Lines { return NewLines(&lineFeeds{source: r}, limit) }

// lineFeeds turns each CR and CRLF into LF, without waiting for the byte after a CR.
type lineFeeds struct {
	source  io.Reader
	afterCR bool
}

func (l *lineFeeds) Read(p []byte) (int, error) {
	n, err := l.source.Read(p)
	if !l.afterCR && bytes.IndexByte(p[:n], '\r') < 0 {
		return n, err
	}
	kept := 0
	for _, c := range p[:n] {
		endsCRLF := l.afterCR && c == '\n'
		l.afterCR = c == '\r'
		if l.afterCR {
			c = '\n'
		}
		if !endsCRLF {
			p[kept] = c
			kept++
		}
	}
	return kept, err
}

// Next returns a line that is the caller's to keep. The last needs no newline.
func (l *Lines) Next() ([]byte, error) {
	var line []byte
	var head []byte // of a line past the limit, of which line then keeps only the end
	for hasMore := true; hasMore; {
		chunk, err := l.reader.ReadSlice('\n')
		hasMore = errors.Is(err, bufio.ErrBufferFull)
		if err != nil && len(line)+len(chunk) == 0 {
			return nil, err
		}
		if head == nil && len(line)+len(chunk) > l.limit+len("\r\n") {
			head = slices.Concat(line[:min(len(line), edgeBytes)], chunk)
		}
		if head != nil {
			line = bytes.Clone(line[max(len(line)-edgeBytes, 0):])
		}
		line = l.appendChunk(line, chunk)
	}
	line = bytes.TrimSuffix(bytes.TrimSuffix(line, []byte("\n")), []byte("\r"))
	if head == nil && len(line) <= l.limit {
		return line, nil
	}
	edges := Edges(line)
	if head != nil {
		edges.Head = head[:min(len(head), edgeBytes)]
	}
	return nil, edges
}

// appendChunk grows a long line in few steps. Each step leaves a copy behind, while room that is never written
// takes no memory.
func (l *Lines) appendChunk(line, chunk []byte) []byte {
	const growth = 8
	if size := len(line) + len(chunk); len(line) > edgeBytes && size > cap(line) {
		line = append(make([]byte, 0, max(size, min(growth*size, l.limit+len("\r\n")))), line...)
	}
	return append(line, chunk...)
}

// Edges keeps the two ends of a message.
func Edges(message []byte) *TooLong {
	return &TooLong{bytes.Clone(message[:min(len(message), edgeBytes)]), bytes.Clone(message[max(len(message)-edgeBytes, 0):])}
}
