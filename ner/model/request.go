package model

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/url"
	"strconv"
	"strings"
	"time"
)

// A busyError is a failure after which the server asked for a wait.
type busyError struct {
	error
	wait time.Duration
}

// request asks for a file from an offset, and returns the offset that it got.
func (i *Installer) request(ctx context.Context, p part, file pin, from int64) (io.ReadCloser, int64, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, p.url+file.name, nil)
	if err != nil || req.URL.Scheme != "http" && req.URL.Scheme != "https" {
		return nil, 0, refusal{errors.New("the endpoint must be an http or https URL")}
	}
	req.Header.Set("Accept-Encoding", "identity")
	isRanged := from > 0 && from < file.size
	if isRanged {
		req.Header.Set("Range", fmt.Sprintf("bytes=%d-", from))
	}
	client := *cmp.Or(i.options.Client, http.DefaultClient)
	if p.token != "" {
		client.Transport = bearer{cmp.Or(client.Transport, http.DefaultTransport), req.URL, p.token}
	}
	resp, err := client.Do(req)
	if failure, ok := errors.AsType[*url.Error](err); ok {
		err = failure.Err // the URL may hold a credential
	}
	if err != nil {
		return nil, 0, fmt.Errorf("%s: %w", req.URL.Host, err)
	}

	status := resp.StatusCode
	isPart := isRanged && status == http.StatusPartialContent
	switch {
	case status == http.StatusOK && (resp.ContentLength < 0 || resp.ContentLength == file.size):
		return resp.Body, 0, nil
	case isPart && strings.HasPrefix(resp.Header.Get("Content-Range"), fmt.Sprintf("bytes %d-", from)):
		return resp.Body, from, nil
	}
	_ = resp.Body.Close()
	switch {
	case status == http.StatusOK:
		return nil, 0, errWrongFile
	case isPart, isRanged && status == http.StatusRequestedRangeNotSatisfiable:
		return i.request(ctx, p, file, 0)
	}
	return nil, 0, statusError(req.URL.Host, resp)
}

// statusError describes an answer that has no file. Its type says whether, and when, to ask again.
func statusError(host string, resp *http.Response) error {
	status := resp.StatusCode
	err := fmt.Errorf("%s answered %d %s", host, status, http.StatusText(status))
	if status < 500 && status != http.StatusRequestTimeout && status != http.StatusTooManyRequests {
		return refusal{err}
	}
	wait := retryAfter(resp.Header.Get("Retry-After"))
	if wait > longestWait {
		return refusal{fmt.Errorf("%w, and asks for a wait of %v; install again after that", err, wait)}
	}
	return busyError{err, wait}
}

// retryAfter reads a Retry-After header, which is a number of seconds or a date. It returns 0 for anything else.
func retryAfter(header string) time.Duration {
	if seconds, err := strconv.ParseUint(header, 10, 32); err == nil {
		return time.Duration(seconds) * time.Second
	}
	if date, err := http.ParseTime(header); err == nil {
		return max(time.Until(date).Truncate(time.Second)+time.Second, 0)
	}
	return 0
}

// bearer adds a token to the requests for one origin. On a redirect, net/http would also pass a header on to that
// host's subdomains and other ports.
type bearer struct {
	next   http.RoundTripper
	origin *url.URL
	token  string
}

func (b bearer) RoundTrip(req *http.Request) (*http.Response, error) {
	if req.URL.Scheme == b.origin.Scheme && req.URL.Host == b.origin.Host {
		req = req.Clone(req.Context())
		req.Header.Set("Authorization", "Bearer "+b.token)
	}
	return b.next.RoundTrip(req)
}
