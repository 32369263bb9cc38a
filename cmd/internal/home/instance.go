package home

import (
	"context"
	"database/sql"
	"errors"
	"maps"
	"sync"

	"github.com/redactkit/redactkit/redact"
)

// An instance is a manager with the vault that was opened for it. It lasts until
// the master key or the vault changes, and its last call has ended.
type instance struct {
	storage storage
	manager *redact.Manager
	db      *sql.DB // nil for a vault in memory

	mu sync.Mutex
	// holders has the Done channel of each context that may still use the
	// manager. That of a context which never ends is nil.
	holders map[<-chan struct{}]struct{}
	pruneAt int
	retired bool
}

// hold keeps the manager open until ctx ends. It reports false if the instance has been replaced.
func (i *instance) hold(ctx context.Context) bool {
	i.mu.Lock()
	defer i.mu.Unlock()
	if i.retired {
		return false
	}
	if i.holders == nil {
		i.holders = map[<-chan struct{}]struct{}{}
	}
	if len(i.holders) >= i.pruneAt {
		maps.DeleteFunc(i.holders, func(done <-chan struct{}, _ struct{}) bool { return isClosed(done) })
		i.pruneAt = 2*len(i.holders) + 64
	}
	i.holders[ctx.Done()] = struct{}{}
	return true
}

func isClosed(channel <-chan struct{}) bool {
	select {
	case <-channel:
		return true
	default:
		return false
	}
}

// closeWhenIdle closes the instance when every holder's context has ended, or force is closed.
func (i *instance) closeWhenIdle(force <-chan struct{}) error {
	i.mu.Lock()
	i.retired = true
	i.mu.Unlock()
	for done := range i.holders {
		select {
		case <-done:
		case <-force:
		}
	}
	return i.close()
}

func (i *instance) close() error {
	var err error
	if i.manager != nil {
		err = i.manager.Close()
	}
	if i.db != nil {
		err = errors.Join(err, i.db.Close())
	}
	return err
}
