package model

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"time"
)

const (
	// maxFutile is how many attempts in a row may bring no new byte.
	maxFutile = 4
	// longestWait is the most that the installer waits when a server asks it to.
	longestWait = 10 * time.Minute
)

// A refusal is a failure that another attempt would not mend.
type refusal struct{ error }

var errWrongFile = errors.New("it is not the pinned file (its length or SHA-256 differs), so it was discarded")

// fetch puts a verified file in its place, unless it is there.
func (i *Installer) fetch(ctx context.Context, p part, file pin) error {
	final := p.path(file.name)
	if sizeOf(final) == file.size && hashOf(ctx, final) == file.sha256 {
		return nil
	}
	if err := ctx.Err(); err != nil {
		return err
	}
	if err := os.MkdirAll(filepath.Dir(final), 0o755); err != nil {
		return err
	}
	if err := removeIfThere(final); err != nil {
		return err
	}
	partial := final + partSuffix
	err := i.download(ctx, p, file, partial)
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

// download repeats attempts for as long as one in every few gets further.
func (i *Installer) download(ctx context.Context, p part, file pin, partial string) error {
	furthest := sizeOf(partial)
	futile := 0
	for sizeOf(partial) != file.size {
		err := i.attempt(ctx, p, file, partial)
		futile++
		if size := sizeOf(partial); size > furthest {
			furthest = size
			futile = 0
		}
		_, isRefusal := errors.AsType[refusal](err)
		if err == nil || isRefusal || errors.Is(err, errWrongFile) || futile == maxFutile {
			return err
		}
		wait := i.pause << futile
		if busy, ok := errors.AsType[busyError](err); ok {
			wait = max(wait, busy.wait)
		}
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(wait):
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
		body, at, err = i.request(ctx, p, file, sizeOf(partial))
	}
	if err != nil {
		return causeOf(ctx, err)
	}
	defer func() { _ = body.Close() }()
	out, err := os.OpenFile(partial, os.O_WRONLY|os.O_CREATE, 0o644)
	if err != nil {
		return refusal{err}
	}
	in := watchedReader{ctx, io.LimitReader(body, file.size-at+1), func() { silence.Reset(i.patience) }}
	err = causeOf(ctx, writeFrom(out, at, in))
	switch {
	case sizeOf(partial) > file.size:
		err = errWrongFile
	case err == nil && sizeOf(partial) < file.size:
		err = io.ErrUnexpectedEOF
	}
	return errors.Join(err, out.Close())
}

// causeOf returns why the context ended, if it has, since that explains err.
func causeOf(ctx context.Context, err error) error {
	if cause := context.Cause(ctx); cause != nil {
		return cause
	}
	return err
}

// writeFrom replaces what a file holds from an offset on. What did arrive is synced even if the rest did not.
func writeFrom(out *os.File, at int64, in io.Reader) error {
	if err := out.Truncate(at); err != nil {
		return err
	}
	_, err := io.Copy(io.NewOffsetWriter(out, at), in)
	return errors.Join(err, out.Sync())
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
