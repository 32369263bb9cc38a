package signin

import (
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"golang.org/x/oauth2"

	"github.com/redactkit/redactkit/internal/fileutil"
	"github.com/redactkit/redactkit/internal/home"
)

// A credential is one sign-in. Its file holds it as JSON, sealed under the master key.
type credential struct {
	Version      int              `json:"v"`
	ClientID     string           `json:"client_id"`
	ClientSecret string           `json:"client_secret,omitempty"`
	TokenURL     string           `json:"token_url"`
	AuthStyle    oauth2.AuthStyle `json:"auth_style"`
	Resource     string           `json:"resource"`
	Scopes       []string         `json:"scopes,omitempty"`
	Token        *oauth2.Token    `json:"token"`
}

const (
	credentialVersion = 1
	extension         = ".sealed"
)

// pathOf names a file by a hash, since a server's URL may hold a key.
func pathOf(h home.Home, owner, serverURL string) string {
	sum := sha256.Sum256([]byte(owner + "\x00" + serverURL))
	return h.Path(home.SignInFolder, hex.EncodeToString(sum[:16])+extension)
}

// purposeOf binds a sealed credential to its file, so that it cannot be moved to another server's.
func purposeOf(path string) string { return "oauth/" + filepath.Base(path) }

// unseal returns nil for a file that is missing or cannot be opened, since signing in again mends both.
func unseal(s *home.Snapshot, path string, sealed []byte) *credential {
	plain, err := s.Unseal(purposeOf(path), string(sealed))
	var c credential
	if err != nil || json.Unmarshal(plain, &c) != nil || c.Version != credentialVersion || c.Token == nil {
		return nil
	}
	return &c
}

func (t *Transport) load() *credential {
	sealed, err := os.ReadFile(t.path)
	if err != nil {
		return nil
	}
	return unseal(t.options.Home.Snapshot(), t.path, sealed)
}

// update stores what change makes of the stored credential, while other processes wait.
func (t *Transport) update(ctx context.Context, change func(stored *credential) (*credential, error)) (*credential, error) {
	var next *credential
	err := fileutil.Update(ctx, t.path, func(sealed []byte) (_ []byte, err error) {
		s := t.options.Home.Snapshot()
		stored := unseal(s, t.path, sealed)
		next, err = change(stored)
		if err != nil || next == stored {
			return sealed, err
		}
		plain, err := json.Marshal(next)
		if err != nil {
			return nil, err
		}
		text, err := s.Seal(purposeOf(t.path), plain)
		return []byte(text), err
	})
	return next, err
}

// SignOut deletes the stored credential, and reports whether there was one.
func (t *Transport) SignOut() (bool, error) {
	err := os.Remove(t.path)
	if errors.Is(err, fs.ErrNotExist) {
		return false, nil
	}
	return err == nil, err
}

// Reseal seals each of a home's credentials under the current master key.
func Reseal(ctx context.Context, s *home.Snapshot) error {
	entries, err := os.ReadDir(s.Home().Path(home.SignInFolder))
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	for _, entry := range entries {
		if filepath.Ext(entry.Name()) != extension {
			continue
		}
		path := s.Home().Path(home.SignInFolder, entry.Name())
		err = errors.Join(err, fileutil.Update(ctx, path, func(sealed []byte) ([]byte, error) {
			if unseal(s, path, sealed) == nil {
				return sealed, nil
			}
			text, err := s.Reseal(purposeOf(path), string(sealed))
			return []byte(text), err
		}))
	}
	return err
}
