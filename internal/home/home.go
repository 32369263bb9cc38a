// Package home is the binaries' folder, and wires what it holds into a
// [redact.Manager]: the config, the key, the vault and the audit log.
package home

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
)

// A Home is the folder, with the choices that flags make about its config.
type Home struct {
	Dir string
	// Config is a file to use in place of config.toml. Unlike that one, it must exist.
	Config string
	// Profiles, if not nil, replaces the config's list.
	Profiles []string
	// WriteBack names a server whose tools get real values, where the config has no rule of its own for them.
	WriteBack string
	// CompactTokens makes "compact" the token_style, where the config names none.
	CompactTokens bool
}

// Find returns the home in dir, or with "" in ~/.redactkit. It creates nothing.
func Find(dir string) (Home, error) {
	if dir == "" {
		user, err := os.UserHomeDir()
		if err != nil {
			return Home{}, fmt.Errorf("set REDACTKIT_HOME: %w", err)
		}
		dir = filepath.Join(user, ".redactkit")
	}
	dir, err := filepath.Abs(dir)
	return Home{Dir: dir}, err
}

// Path returns the path of something in the home.
func (h Home) Path(parts ...string) string {
	return filepath.Join(append([]string{h.Dir}, parts...)...)
}

// ConfigPath returns the config file in use.
func (h Home) ConfigPath() string { return cmp.Or(h.Config, h.Path("config.toml")) }

// ReadConfig returns the config file's bytes. The home works without one.
func (h Home) ReadConfig() ([]byte, error) {
	data, err := os.ReadFile(h.ConfigPath())
	if errors.Is(err, fs.ErrNotExist) && h.Config == "" {
		if _, dangling := os.Readlink(h.ConfigPath()); dangling != nil {
			return nil, nil
		}
	}
	return data, err
}

func (h Home) profilesDir() string { return h.Path("redaction", "profiles") }
func (h Home) peopleDir() string   { return h.Path("shared", "wiki", "identity", "people") }

// KeyPath is the master key, unless redaction.key names another.
func (h Home) KeyPath() string { return h.Path("redaction", "master.key") }

// VaultPath is the SQLite vault.
func (h Home) VaultPath() string { return h.Path("redaction", "vault.db") }

// AuditPath returns the file that redaction.audit names. A relative one is under the home.
func (h Home) AuditPath(setting string) string {
	if filepath.IsAbs(setting) {
		return setting
	}
	return h.Path(cmp.Or(setting, filepath.Join("redaction", "audit.jsonl")))
}

// ProfilePath returns the file of a profile that is not built in.
func (h Home) ProfilePath(name string) string { return filepath.Join(h.profilesDir(), name+".toml") }

// SignInFolder holds, under the home, the sealed credentials of MCP servers that sign in with OAuth.
const SignInFolder = "redaction/oauth"
