package mcpwire

import (
	"bytes"
	"context"
	"errors"
	"io"
	"sync"

	"github.com/redactkit/redactkit/internal/sse"
)

// ServeStdio serves one client, a message to a line, until in ends or ctx does.
// It returns an error if the upstream could not be started or went away first.
// A child and its descendants are gone when it returns.
func (g Guard) ServeStdio(ctx context.Context, upstream Upstream, in io.Reader, out io.Writer) error {
	left := make(chan struct{})
	leave := sync.OnceFunc(func() { close(left) })
	var writing sync.Mutex
	toClient := func(r reply) {
		if r.data == nil || r.event != "" {
			return
		}
		writing.Lock()
		defer writing.Unlock()
		if _, err := out.Write(asLine(r.data)); err != nil {
			leave()
		}
	}
	r, err := newRelay(ctx, g, upstream, false, func(r reply, _ []sink) { toClient(r) })
	if err != nil {
		return err
	}
	go func() {
		defer leave()
		lines := sse.NewLines(in, MaxMessageBytes)
		for {
			line, err := lines.Next()
			if edges, tooLong := errors.AsType[*sse.TooLong](err); tooLong {
				r.oversizedFromClient(edges, toClient)
				continue
			}
			if err != nil {
				return
			}
			line = bytes.TrimPrefix(line, []byte("\ufeff"))
			if len(bytes.TrimSpace(line)) > 0 {
				r.fromClient(line, "", toClient)
			}
		}
	}()
	select {
	case <-left:
	case <-ctx.Done():
	case <-r.ctx.Done():
		err = context.Cause(r.ctx)
	}
	r.close(ctx)
	return err
}

// asLine returns a message as one line. It overwrites its line breaks, which in JSON are only ever white space.
func asLine(message []byte) []byte {
	for _, c := range []byte("\n\r") {
		for rest := message; ; {
			at := bytes.IndexByte(rest, c)
			if at < 0 {
				break
			}
			rest[at] = ' '
			rest = rest[at:]
		}
	}
	return append(message, '\n')
}
