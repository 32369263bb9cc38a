package home

import (
	"context"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/redactkit/redactkit/cmd/internal/fileutil"
	"github.com/redactkit/redactkit/cmd/internal/secret"
)

const keyBytes = 32

// configuredKeys is masterKeys for the config as it is now.
func (h Home) configuredKeys(create bool) ([][]byte, error) {
	cfg, err := h.LoadConfig()
	if err == nil && create {
		err = os.MkdirAll(h.Path("redaction"), 0o700)
	}
	if err != nil {
		return nil, err
	}
	return h.masterKeys(cfg.Key, create)
}

// masterKeys resolves redaction.key. Without that, it reads the home's file, and
// makes one if there is none and create is set. The current key comes first.
func (h Home) masterKeys(reference string, create bool) ([][]byte, error) {
	if reference != "" {
		text, err := secret.Resolve(reference)
		if err != nil {
			return nil, fmt.Errorf("redaction.key: %w", err)
		}
		return decodeKeys("redaction.key", text)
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
	return decodeKeys(h.KeyPath(), string(data))
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

func decodeKeys(name, text string) (keys [][]byte, _ error) {
	wrong := fmt.Errorf("%s must hold %d bytes in base64, as `openssl rand -base64 %[2]d` prints them", name, keyBytes)
	for field := range strings.FieldsSeq(strings.ReplaceAll(text, ",", " ")) {
		key, err := base64.StdEncoding.DecodeString(field)
		if err != nil || len(key) != keyBytes {
			return nil, wrong
		}
		keys = append(keys, key)
	}
	if keys == nil {
		return nil, wrong
	}
	return keys, nil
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

// RotateKey puts a new master key before those in the home's file, and returns
// how many it now holds. With retire set it instead drops all but the first.
func (h Home) RotateKey(ctx context.Context, retire bool) (count int, _ error) {
	cfg, err := h.LoadConfig()
	if err != nil {
		return 0, err
	}
	if cfg.Key != "" {
		return 0, fmt.Errorf("the key is in %s, which is not ours to change. It may hold several, with commas between. "+
			"Add the new one last on every host; then move it first on every host", cfg.Key)
	}
	if _, err := h.configuredKeys(true); err != nil {
		return 0, err
	}
	err = fileutil.Update(ctx, h.KeyPath(), func(old []byte) ([]byte, error) {
		keys, err := decodeKeys(h.KeyPath(), string(old))
		if err != nil {
			return nil, err
		}
		if retire {
			keys = keys[:1]
		} else {
			keys = append([][]byte{make([]byte, keyBytes)}, keys...)
			rand.Read(keys[0])
		}
		var text []byte
		for _, key := range keys {
			text = append(base64.StdEncoding.AppendEncode(text, key), '\n')
		}
		count = len(keys)
		return text, nil
	})
	return count, err
}
