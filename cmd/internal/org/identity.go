package org

import (
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"

	"github.com/redactkit/redactkit/delegation"
	"github.com/redactkit/redactkit/internal/fileutil"
)

const keyBytes = 32

func (s *Store) identityKey() ([]byte, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	path := s.path(KeyFile)
	checkLength := func(data []byte) ([]byte, error) {
		if len(data) != keyBytes {
			return nil, fmt.Errorf("%s is damaged: it has %d bytes, not %d; put it back, "+
				"or delete it and give each agent a new token from redactkit org token", path, len(data), keyBytes)
		}
		return data, nil
	}
	key, err := s.key.get(path, readFile, checkLength, new(bool)) // the org is not built from the key
	if errors.Is(err, fs.ErrNotExist) {
		err = fmt.Errorf("%s: %w; redactkit org token makes it", path, fs.ErrNotExist)
	}
	return key, err
}

// Token returns an agent's identity token, and makes the key if there is none.
// It never replaces a damaged key.
func (s *Store) Token(ctx context.Context, id string) (string, error) {
	err := fileutil.Update(ctx, s.path(KeyFile), func(key []byte) ([]byte, error) {
		if key == nil {
			key = make([]byte, keyBytes)
			rand.Read(key)
		}
		return key, nil
	})
	if err != nil {
		return "", err
	}
	key, err := s.identityKey()
	if err != nil {
		return "", err
	}
	return delegation.IdentityToken(key, id)
}

func (s *Store) verify(id, token string) error {
	key, err := s.identityKey()
	if err == nil {
		err = delegation.VerifyIdentity(key, id, token)
	}
	if err != nil {
		return fmt.Errorf("the identity of %q is not proven: %w", id, err)
	}
	return nil
}
