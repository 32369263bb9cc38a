package home

import (
	"bytes"
	"context"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/redactkit/redactkit/internal/fileutil"
)

const keyBytes = 32

// MasterKeys returns the keys of redaction.key, or else of the home's key file,
// with the current one first. A home that has no key yet returns none.
func (s *Snapshot) MasterKeys() ([][]byte, error) {
	if s.readErr != nil {
		return nil, s.readErr
	}
	if reference := s.redaction.Key; reference != "" {
		text, err := s.Secret(reference)
		if err != nil {
			return nil, fmt.Errorf("redaction.key: %w", err)
		}
		return decodeKeys("redaction.key", text)
	}
	data, err := s.files.ReadFile(s.home.KeyPath())
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	return decodeKeys(s.home.KeyPath(), string(data))
}

// EnsureMasterKeys is [Snapshot.MasterKeys], but makes the key file of a new
// home first. It returns at least one key.
func (s *Snapshot) EnsureMasterKeys() ([][]byte, error) {
	if s.readErr == nil && s.redaction.Key == "" {
		if err := s.home.ensureKeyFile(); err != nil {
			return nil, err
		}
	}
	keys, err := s.MasterKeys()
	if err == nil && len(keys) == 0 {
		return nil, fmt.Errorf("%s: %w", s.home.KeyPath(), fs.ErrNotExist)
	}
	return keys, err
}

func (h Home) ensureKeyFile() error {
	// The key is always made before the vault, so a vault without one has lost it.
	// Looking for the vault first keeps that true while another process makes both.
	_, vaultErr := os.Stat(h.VaultPath())
	if _, err := os.Stat(h.KeyPath()); !errors.Is(err, fs.ErrNotExist) {
		return nil // reading the key reports any other error
	}
	if vaultErr == nil {
		return fmt.Errorf("%s is missing but the vault is there; put the key back from a backup. "+
			"If it is lost, so is every token: move %s away to start an empty vault", h.KeyPath(), h.VaultPath())
	}
	if err := createKeyFile(h.KeyPath()); err != nil {
		return fmt.Errorf("making the master key: %w", err)
	}
	return nil
}

// createKeyFile links a finished file into place. Of several processes one wins,
// and none sees half a key.
func createKeyFile(path string) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
		return err
	}
	file, err := os.CreateTemp(filepath.Dir(path), ".key-*")
	if err != nil {
		return err
	}
	defer func() { _ = os.Remove(file.Name()) }()
	_, err = file.Write(encodeKeys([][]byte{newKey()}))
	err = errors.Join(err, file.Sync(), file.Close())
	if err != nil {
		return err
	}
	err = os.Link(file.Name(), path)
	if errors.Is(err, fs.ErrExist) {
		return nil
	}
	return err
}

func newKey() []byte {
	key := make([]byte, keyBytes)
	rand.Read(key)
	return key
}

func encodeKeys(keys [][]byte) []byte {
	var text []byte
	for _, key := range keys {
		text = base64.StdEncoding.AppendEncode(text, key)
		text = append(text, '\n')
	}
	return text
}

// decodeKeys reads keys that are separated by commas or white space. The name is for messages.
func decodeKeys(name, text string) ([][]byte, error) {
	malformed := fmt.Errorf("%s must hold %d bytes in base64, as `openssl rand -base64 %[2]d` prints them",
		name, keyBytes)
	var keys [][]byte
	for field := range strings.FieldsSeq(strings.ReplaceAll(text, ",", " ")) {
		key, err := base64.StdEncoding.DecodeString(field)
		if err != nil || len(key) != keyBytes {
			return nil, malformed
		}
		keys = append(keys, key)
	}
	if keys == nil {
		return nil, malformed
	}
	return keys, nil
}

// RotateKey puts a new master key before those in the home's key file, and
// returns how many the file now holds.
func (h Home) RotateKey(ctx context.Context) (int, error) {
	return h.updateKeys(ctx, func(keys [][]byte) [][]byte { return append([][]byte{newKey()}, keys...) })
}

// RetireKeys drops from the home's key file all keys but the one given, which must still be the current one.
func (h Home) RetireKeys(ctx context.Context, current []byte) error {
	count, err := h.updateKeys(ctx, func(keys [][]byte) [][]byte {
		if !bytes.Equal(keys[0], current) {
			return keys
		}
		return keys[:1]
	})
	if err == nil && count > 1 {
		return errors.New("the key was rotated meanwhile, so none was dropped; try again")
	}
	return err
}

// AddKeys puts the keys of a key file's text after those that the home's key file has.
func (h Home) AddKeys(ctx context.Context, text []byte) error {
	return fileutil.Update(ctx, h.KeyPath(), func(old []byte) ([]byte, error) {
		added, err := decodeKeys("the key to add", string(text))
		if err != nil {
			return nil, err
		}
		keys, _ := decodeKeys("", string(old)) // a damaged file has none to keep
		for _, key := range added {
			if !slices.ContainsFunc(keys, func(k []byte) bool { return bytes.Equal(k, key) }) {
				keys = append(keys, key)
			}
		}
		return encodeKeys(keys), nil
	})
}

func (h Home) updateKeys(ctx context.Context, change func([][]byte) [][]byte) (count int, err error) {
	s := h.Snapshot()
	if s.redaction.Key != "" {
		return 0, fmt.Errorf("the key is in %s, which is not ours to change. It may hold several, with commas "+
			"between. Add the new one last on every host; then move it first on every host; then run 'redactkit key reseal', "+
			"and remove the old one", s.redaction.Key)
	}
	if _, err := s.EnsureMasterKeys(); err != nil {
		return 0, err
	}
	err = fileutil.Update(ctx, h.KeyPath(), func(old []byte) ([]byte, error) {
		keys, err := decodeKeys(h.KeyPath(), string(old))
		if err != nil {
			return nil, err
		}
		keys = change(keys)
		count = len(keys)
		return encodeKeys(keys), nil
	})
	return count, err
}
