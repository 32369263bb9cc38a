package home

import (
	"crypto/rand"
	"encoding/base64"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/redactkit/redactkit/internal/secret"
)

const keyBytes = 32

// masterKey resolves redaction.key. Without that, it reads the home's key, and
// makes one if there is none and create is set.
func (h Home) masterKey(reference string, create bool) ([]byte, error) {
	if reference != "" {
		text, err := secret.Resolve(reference)
		if err != nil {
			return nil, fmt.Errorf("redaction.key: %w", err)
		}
		return decodeKey("redaction.key", text)
	}
	data, err := os.ReadFile(h.KeyPath())
	if errors.Is(err, fs.ErrNotExist) {
		if !create {
			return nil, nil
		}
		// The key is always made before the vault, so a vault without one has lost it.
		if _, err := os.Stat(h.VaultPath()); err == nil && !exists(h.KeyPath()) {
			return nil, fmt.Errorf("%s is missing but the vault is there; put the key back, or delete %s to start afresh", h.KeyPath(), h.VaultPath())
		}
		if err := createKey(h.KeyPath()); err != nil {
			return nil, fmt.Errorf("making the master key: %w", err)
		}
		data, err = os.ReadFile(h.KeyPath())
	}
	if err != nil {
		return nil, err
	}
	return decodeKey(h.KeyPath(), string(data))
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func decodeKey(name, text string) ([]byte, error) {
	key, err := base64.StdEncoding.DecodeString(strings.TrimSpace(text))
	if err != nil || len(key) != keyBytes {
		return nil, fmt.Errorf("%s must hold %d bytes in base64, as `openssl rand -base64 %[2]d` prints them", name, keyBytes)
	}
	return key, nil
}

// createKey links a finished file into place. Of several processes one wins,
// and none sees half a key.
func createKey(path string) error {
	key := make([]byte, keyBytes)
	rand.Read(key)
	file, err := os.CreateTemp(filepath.Dir(path), ".key-*")
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(file.Name()) }()
	_, err = file.WriteString(base64.StdEncoding.EncodeToString(key) + "\n")
	if err = errors.Join(err, file.Sync(), file.Close()); err != nil {
		return err
	}
	if err = os.Link(file.Name(), path); errors.Is(err, fs.ErrExist) {
		return nil
	}
	return err
}
