package model

import (
	"cmp"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"net/url"
	"os"
	"path"
	"path/filepath"
	"strings"
	"time"
)

// maxFutile is how many attempts in a row may bring no new byte.
const maxFutile = 4

// A refusal is a failure that another attempt would not mend.
type refusal struct{ error }

var errWrongFile = errors.New("it is not the pinned file (its length or SHA-256 differs), so it was discarded")

// fetch puts a verified file in its place, unless it is there.
func (i *Installer) fetch(ctx context.Context, p part, file pin) error {
	final := p.path(file.name)
	if sizeOf(final) == file.size && hashOf(ctx, final) == file.sha256 {
		return nil
	}
	if err := cmp.Or(ctx.Err(), os.MkdirAll(filepath.Dir(final), 0o755)); err != nil {
		return err
	}
	if err := removeIfThere(final); err != nil {
		return err
	}
	partial := final + partSuffix
	err := i.persist(ctx, p, file, partial)
	if err == nil && (sizeOf(partial) != file.size || hashOf(ctx, partial) != file.sha256) {
		err = errWrongFile
	}
	switch {
	case ctx.Err() != nil:
		return ctx.Err()
	case errors.Is(err, errWrongFile):
		return errors.Join(err, removeIfThere(partial))
	case err != nil:
		return err
	}
	return os.Rename(partial, final)
}

// persist tries for as long as each few attempts get further.
func (i *Installer) persist(ctx context.Context, p part, file pin, partial string) error {
	for most, futile := sizeOf(partial), 0; sizeOf(partial) != file.size; {
		err := i.attempt(ctx, p, file, partial)
		if size := sizeOf(partial); size > most {
			most, futile = size, 0
		} else {
			futile++
		}
		if _, final := errors.AsType[refusal](err); err == nil || final || errors.Is(err, errWrongFile) || futile == maxFutile {
			return err
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(i.pause << futile):
		}
	}
	return nil
}

// attempt adds what it can to a partial file.
func (i *Installer) attempt(ctx context.Context, p part, file pin, partial string) error {
	ctx, cancel := context.WithCancelCause(ctx)
	defer cancel(nil)
	silence := time.AfterFunc(i.patience, func() { cancel(fmt.Errorf("the server sent nothing for %v", i.patience)) })
	defer silence.Stop()
	var body io.ReadCloser
	var at int64
	var err error
	if i.options.From != "" {
		body, err = openCopy(i.options.From, file)
	} else {
		body, at, err = i.request(ctx, p.url, file, sizeOf(partial))
	}
	if err != nil {
		return cmp.Or(context.Cause(ctx), err)
	}
	defer func() { _ = body.Close() }()
	out, err := os.OpenFile(partial, os.O_WRONLY|os.O_CREATE, 0o644)
	if err != nil {
		return refusal{err}
	}
	if err = out.Truncate(at); err == nil {
		in := watchedReader{ctx, io.LimitReader(body, file.size-at+1), func() { silence.Reset(i.patience) }}
		_, err = io.Copy(io.NewOffsetWriter(out, at), in)
	}
	switch err = cmp.Or(context.Cause(ctx), err, out.Sync()); {
	case sizeOf(partial) > file.size:
		err = errWrongFile
	case err == nil && sizeOf(partial) < file.size:
		err = io.ErrUnexpectedEOF
	}
	return errors.Join(err, out.Close())
}

// openCopy finds a file in a folder, by its path or by its bare name.
func openCopy(dir string, file pin) (io.ReadCloser, error) {
	source, err := os.Open(filepath.Join(dir, filepath.FromSlash(file.name)))
	if errors.Is(err, fs.ErrNotExist) {
		source, err = os.Open(filepath.Join(dir, path.Base(file.name)))
	}
	if err != nil {
		return nil, refusal{err}
	}
	if sizeOf(source.Name()) != file.size {
		return nil, errors.Join(errWrongFile, source.Close())
	}
	return source, nil
}

// request asks for a file from an offset, and returns the offset that it got.
func (i *Installer) request(ctx context.Context, base string, file pin, from int64) (io.ReadCloser, int64, error) {
	req, err := http.NewRequestWithContext(ctx, http.MethodGet, base+file.name, nil)
	if err != nil || req.URL.Scheme != "http" && req.URL.Scheme != "https" {
		return nil, 0, refusal{errors.New("the endpoint must be an http or https URL")}
	}
	req.Header.Set("Accept-Encoding", "identity")
	if from > 0 && from < file.size {
		req.Header.Set("Range", fmt.Sprintf("bytes=%d-", from))
	}
	resp, err := cmp.Or(i.options.Client, http.DefaultClient).Do(req)
	if failure, ok := errors.AsType[*url.Error](err); ok {
		err = failure.Err // the URL may hold a credential
	}
	if err != nil {
		return nil, 0, fmt.Errorf("%s: %w", req.URL.Host, err)
	}
	switch status, ranged := resp.StatusCode, req.Header.Get("Range") != ""; {
	case status == http.StatusOK && (resp.ContentLength < 0 || resp.ContentLength == file.size):
		return resp.Body, 0, nil
	case status == http.StatusOK:
		err = errWrongFile
	case ranged && status == http.StatusPartialContent && strings.HasPrefix(resp.Header.Get("Content-Range"), fmt.Sprintf("bytes %d-", from)):
		return resp.Body, from, nil
	case ranged && (status == http.StatusPartialContent || status == http.StatusRequestedRangeNotSatisfiable):
		_ = resp.Body.Close()
		return i.request(ctx, base, file, 0)
	default:
		err = fmt.Errorf("%s answered %d %s", req.URL.Host, status, http.StatusText(status))
		if status < 500 && status != http.StatusRequestTimeout && status != http.StatusTooManyRequests {
			err = refusal{err}
		}
	}
	_ = resp.Body.Close()
	return nil, 0, err
}

// A watchedReader ends with its context, and says when it is alive.
type watchedReader struct {
	ctx    context.Context
	reader io.Reader
	alive  func()
}

func (r watchedReader) Read(p []byte) (int, error) {
	if err := r.ctx.Err(); err != nil {
		return 0, err
	}
	r.alive()
	return r.reader.Read(p)
}

// hashOf is "" for a file that could not be read to its end.
func hashOf(ctx context.Context, path string) string {
	file, err := os.Open(path)
	if err != nil {
		return ""
	}
	defer func() { _ = file.Close() }()
	hash := sha256.New()
	if _, err := io.Copy(hash, watchedReader{ctx, file, func() {}}); err != nil {
		return ""
	}
	return hex.EncodeToString(hash.Sum(nil))
}
