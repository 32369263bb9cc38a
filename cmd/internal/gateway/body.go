package gateway

import (
	"bytes"
	"compress/gzip"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"

	"github.com/klauspost/compress/zstd"

	"github.com/redactkit/redactkit/internal/dialect"
	"github.com/redactkit/redactkit/internal/httpserve"
)

// body reads the request's body, decompressed. The limit holds both before and after that.
func (c *call) body(limit int64) ([]byte, error) {
	tooLarge := refuse(http.StatusRequestEntityTooLarge, dialect.TypeTooLarge,
		fmt.Sprintf("the body is larger than %d bytes", limit))
	if c.r.ContentLength > limit {
		return nil, tooLarge
	}
	if err := c.share.Reserve(c.r.Context(), c.r.ContentLength); err != nil {
		return nil, err
	}
	data := bytes.NewBuffer(make([]byte, 0, max(c.r.ContentLength, 0)+bytes.MinRead))
	source, err := decompress(http.MaxBytesReader(nil, c.r.Body, limit), c.r.Header.Get("Content-Encoding"))
	if err == nil {
		defer func() { _ = source.Close() }()
		_, err = data.ReadFrom(c.share.Reader(c.r.Context(), http.MaxBytesReader(nil, source, limit)))
	}
	if errors.Is(err, httpserve.ErrBusy) {
		return nil, err
	}
	if _, isOverLimit := errors.AsType[*http.MaxBytesError](err); isOverLimit {
		return nil, tooLarge
	}
	if _, isRefusal := errors.AsType[*dialect.Failure](err); err != nil && !isRefusal {
		return nil, refuse(http.StatusBadRequest, "INVALID_REQUEST", "the body broke off, or its compression is damaged")
	}
	return data.Bytes(), err
}

func decompress(body io.ReadCloser, encoding string) (io.ReadCloser, error) {
	switch strings.ToLower(encoding) {
	case "", "identity":
		return body, nil
	case "gzip":
		return gzip.NewReader(body)
	case "zstd": // which Codex sends
		decoder, err := zstd.NewReader(body, zstd.WithDecoderConcurrency(1), zstd.WithDecoderMaxWindow(32<<20))
		if err != nil {
			return nil, err
		}
		return decoder.IOReadCloser(), nil
	}
	return nil, refuse(http.StatusUnprocessableEntity, dialect.TypeUnsupported, "a body may be compressed with gzip or zstd only")
}
