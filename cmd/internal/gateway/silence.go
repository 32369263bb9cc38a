package gateway

import (
	"context"
	"io"
	"net/http"
	"time"
)

// limitSilence ends an exchange in which the provider says nothing for that long, before its reply or within it.
func limitSilence(next http.RoundTripper, limit time.Duration) roundTripper {
	return func(r *http.Request) (*http.Response, error) {
		ctx, cancel := context.WithCancel(r.Context())
		timer := time.AfterFunc(limit, cancel)
		resp, err := next.RoundTrip(r.WithContext(ctx))
		timer.Stop()
		if err != nil {
			cancel()
			return nil, err
		}
		resp.Body = &timedBody{ReadCloser: resp.Body, timer: timer, limit: limit, cancel: cancel}
		return resp, nil
	}
}

type timedBody struct {
	io.ReadCloser
	timer  *time.Timer
	limit  time.Duration
	cancel context.CancelFunc
}

func (b *timedBody) Read(p []byte) (int, error) {
	b.timer.Reset(b.limit)
	defer b.timer.Stop()
	return b.ReadCloser.Read(p)
}

func (b *timedBody) Close() error {
	defer b.cancel()
	return b.ReadCloser.Close()
}
