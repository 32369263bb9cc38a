package httpserve

import (
	"io"
	"net/http"
	"time"
)

const (
	// StallTime is how long a client may send nothing of its request, or read nothing of its reply.
	StallTime = 30 * time.Second
	// leastRate, in bytes a second, keeps a client from holding on by a trickle.
	leastRate  = 8 << 10
	writeChunk = 256 << 10
)

// DropStalled ends a request whose client stalls for that long. It does not limit how long the handler may take.
func DropStalled(next http.Handler, stall time.Duration) http.Handler {
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		// A writer that has no deadlines, as in a test, is served without them.
		control := http.NewResponseController(w)
		if r.ContentLength != 0 {
			_ = control.SetReadDeadline(time.Now().Add(stall))
			r = r.WithContext(r.Context()) // a copy, since the server goes by its own request's body
			r.Body = &watchedBody{ReadCloser: r.Body, control: control, stall: stall, patience: stall}
		}
		watched := &watchedWriter{ResponseWriter: w, control: control, stall: stall}
		defer watched.extend() // for what the server still has to flush
		next.ServeHTTP(watched, r)
	})
}

type watchedBody struct {
	io.ReadCloser
	control *http.ResponseController
	stall   time.Duration
	// patience is used up by waiting, and earned back by bytes.
	patience time.Duration
	ended    bool
}

func (b *watchedBody) Read(p []byte) (int, error) {
	if b.ended { // the server now watches the connection for a hang-up, with no deadline
		return b.ReadCloser.Read(p)
	}
	began := time.Now()
	_ = b.control.SetReadDeadline(began.Add(b.patience))
	n, err := b.ReadCloser.Read(p)
	b.patience = min(b.patience-time.Since(began)+time.Duration(n)*time.Second/leastRate, b.stall)
	b.ended = err != nil
	return n, err
}

type watchedWriter struct {
	http.ResponseWriter
	control *http.ResponseController
	stall   time.Duration
}

func (w *watchedWriter) extend() { _ = w.control.SetWriteDeadline(time.Now().Add(w.stall)) }

func (w *watchedWriter) Write(p []byte) (written int, err error) {
	for {
		w.extend()
		n, err := w.ResponseWriter.Write(p[written:min(written+writeChunk, len(p))])
		written += n
		if err != nil || written == len(p) {
			return written, err
		}
	}
}

func (w *watchedWriter) FlushError() error {
	w.extend()
	return w.control.Flush()
}

func (w *watchedWriter) Flush() { _ = w.FlushError() }

func (w *watchedWriter) Unwrap() http.ResponseWriter { return w.ResponseWriter }
