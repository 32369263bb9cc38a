package fileutil

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/gofrs/flock"
)

const (
	lockTimeout = 30 * time.Second
	lockRetry   = 5 * time.Millisecond
)

// WithLock runs work while holding the lock file at path, so that other callers
// wait, in this process or another. It gives up waiting after 30 seconds or
// when ctx ends. Missing folders are made private to the user.
func WithLock(ctx context.Context, path string, work func() error) (err error) {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(ctx, lockTimeout)
	defer cancel()
	lock := flock.New(path)
	if _, err := lock.TryLockContext(ctx, lockRetry); err != nil {
		return fmt.Errorf("waiting for the lock %s: %w", path, err)
	}
	defer func() { err = errors.Join(err, lock.Close()) }()
	return work()
}
