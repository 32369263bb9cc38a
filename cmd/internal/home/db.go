package home

import (
	"context"
	"crypto/aes"
	"crypto/cipher"
	"crypto/hkdf"
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"github.com/redactkit/redactkit/dbconn"
	"github.com/redactkit/redactkit/internal/names"
	"github.com/redactkit/redactkit/internal/tomlfile"
)

// A Database is a [db_sources.<name>] table as it is written.
type Database struct {
	dbconn.Source
	URLEnc string `toml:"url_enc"`
	// Err is what is wrong with the table's keys and types.
	Err error `toml:"-"`
}

// Databases reads the sources, without resolving their credentials.
func (h Home) Databases() (map[string]Database, error) {
	data, err := h.ReadConfig()
	if err != nil {
		return nil, err
	}
	var mistakes tomlfile.Mistakes
	file := tomlfile.Parse(h.ConfigPath(), data, &mistakes)
	var tables map[string]any
	if value, ok := file.Root["db_sources"]; ok {
		file.Decode(tomlfile.Key{"db_sources"}, value, &tables, &mistakes)
	}
	all := map[string]Database{}
	for name, table := range tables {
		var own tomlfile.Mistakes
		var d Database
		file.Decode(tomlfile.Key{"db_sources", name}, table, &d, &own)
		d.Err = own.Err()
		all[name] = d
	}
	return all, mistakes.Err()
}

// Resolve returns a source with its connection string in place.
func (h Home) Resolve(d Database) (s dbconn.Source, err error) {
	switch s = d.Source; {
	case d.Err != nil:
		return s, d.Err
	case d.URL != "" && d.URLEnc != "":
		err = errors.New("give url or url_enc, not both")
	case d.URLEnc != "":
		s.URL, err = h.decryptURL(d.URLEnc)
	case strings.HasPrefix(d.URL, "secret://"):
		s.URL, err = ResolveSecret(d.URL)
	case d.URL != "" && (d.Driver == "postgres" || d.Driver == "mysql"): // an unknown driver is refused below
		err = errors.New("a plaintext url is refused; use secret://env/NAME, secret://file/PATH, or url_enc from 'redactkit db encrypt'")
	}
	if err == nil {
		err = s.Validate()
	}
	if err != nil {
		s.URL = ""
	} else if s.Driver == "sqlite" {
		s.URL = sqliteScheme.ReplaceAllString(s.URL, "")
		if !filepath.IsAbs(s.URL) { // a client starts us in any folder
			s.URL = filepath.Join(filepath.Dir(h.ConfigPath()), s.URL)
		}
	}
	return s, err
}

var sqliteScheme = regexp.MustCompile(`^(?:sqlite|file):(?://)?|\?mode=\w+$`)

// Source makes a Home a [dbconn.Catalog].
func (h Home) Source(_ context.Context, name string) (dbconn.Source, error) {
	all, err := h.Databases()
	if err != nil {
		return dbconn.Source{}, err
	}
	d, ok := all[name]
	if !ok {
		return dbconn.Source{}, fmt.Errorf("%s has no [%s]", h.ConfigPath(), tomlfile.Key{"db_sources", name})
	}
	s, err := h.Resolve(d)
	if err != nil {
		err = fmt.Errorf("%s: %w", tomlfile.Key{"db_sources", name}, err)
	}
	return s, err
}

// Grants reads [capabilities] db_sources from an agent's file.
func (h Home) Grants(_ context.Context, agent string) (sources []string, _ error) {
	if !names.IsWellFormedAgent(agent) {
		return nil, errors.New(names.UsableAgentRule)
	}
	path := h.Path("agents", agent, "agent.toml")
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	} else if err != nil {
		return nil, err
	}
	var mistakes tomlfile.Mistakes
	file := tomlfile.Parse(path, data, &mistakes)
	if capabilities, _ := file.Root["capabilities"].(map[string]any); capabilities["db_sources"] != nil {
		file.Decode(tomlfile.Key{"capabilities", "db_sources"}, capabilities["db_sources"], &sources, &mistakes)
	}
	if err := mistakes.Err(); err != nil {
		return nil, err
	}
	return sources, nil
}

// A url_enc is this version, then in base64 a nonce and AES-256-GCM ciphertext.
const urlEncVersion = "v1:"

func urlCipher(master []byte) cipher.AEAD {
	key, _ := hkdf.Key(sha256.New, master, nil, "redactkit/1/url_enc", keyBytes) // none of these fails for a 32-byte key
	block, _ := aes.NewCipher(key)
	aead, _ := cipher.NewGCMWithRandomNonce(block)
	return aead
}

// EncryptURL makes a url_enc under the master key, which it makes if need be.
func (h Home) EncryptURL(url string) (string, error) {
	keys, err := h.Snapshot().EnsureMasterKeys()
	if err != nil {
		return "", err
	}
	return urlEncVersion + base64.RawURLEncoding.EncodeToString(urlCipher(keys[0]).Seal(nil, nil, []byte(url), nil)), nil
}

func (h Home) decryptURL(text string) (string, error) {
	text, ours := strings.CutPrefix(strings.TrimSpace(text), urlEncVersion)
	sealed, err := base64.RawURLEncoding.DecodeString(text)
	if !ours || err != nil {
		return "", errors.New("url_enc is not what 'redactkit db encrypt' prints")
	}
	keys, err := h.Snapshot().MasterKeys()
	if err != nil {
		return "", err
	}
	for _, key := range keys {
		if url, err := urlCipher(key).Open(nil, nil, sealed, nil); err == nil {
			return string(url), nil
		}
	}
	return "", errors.New("url_enc is damaged, or was made under another master key; run 'redactkit db encrypt' again")
}
