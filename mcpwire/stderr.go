package mcpwire

import (
	"bytes"
	"errors"
	"io"
	"time"
	"unicode/utf8"

	"github.com/redactkit/redactkit/internal/rawjson"
	"github.com/redactkit/redactkit/internal/sse"
)

// A child's log lines are redacted in blocks, since a private key or a printed
// object spans several. A block ends at a pause, or at these limits.
const (
	logPause      = 40 * time.Millisecond
	logBlockTime  = time.Second
	logBlockBytes = 1 << 20
	// A block with an unfinished private key waits this much longer for the rest.
	keyPause = 5 * time.Second
)

func (r *relay) copyLog(stderr io.Reader) {
	lines := make(chan []byte, 64)
	go func() {
		defer close(lines)
		reader := sse.NewLines(stderr, logBlockBytes)
		for {
			line, err := reader.Next()
			if _, tooLong := errors.AsType[*sse.TooLong](err); tooLong {
				line = []byte("redactkit: dropped a line of the server's stderr that is longer than 1 MiB")
			} else if err != nil {
				return
			}
			lines <- line
		}
	}()
	for first := range lines {
		// Which calls it is about must be noted now: they may be over by the block's end.
		underWay := r.underWay()
		r.writeLog(gatherLog(first, lines), underWay)
	}
}

// gatherLog returns the block that starts with a line.
func gatherLog(line []byte, lines <-chan []byte) (block []byte) {
	start := time.Now()
	inKey := false
	for {
		block = append(block, line...)
		block = append(block, '\n')
		begin := bytes.LastIndex(line, []byte("-----BEGIN"))
		end := bytes.LastIndex(line, []byte("-----END"))
		if begin != end {
			inKey = begin > end
		}
		pause := logPause
		isFull := len(block) >= logBlockBytes || time.Since(start) > logBlockTime
		if inKey {
			pause = keyPause
			isFull = len(block) >= 2*logBlockBytes
		}
		if isFull {
			return block
		}
		select {
		case next, ok := <-lines:
			if !ok {
				return block
			}
			line = next
		case <-time.After(pause):
			return block
		}
	}
}

func (r *relay) writeLog(block []byte, underWay []*request) {
	if r.Log == nil {
		return
	}
	s, err := r.sessionFor(underWay)
	if !utf8.Valid(block) {
		err = errors.New("it is not UTF-8")
	}
	text := rawjson.Quote(string(block))
	if err == nil {
		text, err = r.payloadAboutAny(r.ctx, s, callsOf(underWay), text)
	}
	if err != nil {
		r.logf("dropped %d bytes of the server's stderr: %v", len(block), err)
		return
	}
	_, _ = io.WriteString(r.Log, rawjson.Text(text))
}
