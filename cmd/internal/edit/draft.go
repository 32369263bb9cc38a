package edit

import (
	"context"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/redactkit/redactkit/cmd/internal/edit/tomledit"
	"github.com/redactkit/redactkit/cmd/internal/fileutil"
	"github.com/redactkit/redactkit/cmd/internal/home"
	"github.com/redactkit/redactkit/internal/tomlfile"
	"github.com/redactkit/redactkit/redact"
)

// A Draft is the config and the profile files, with changes that are not yet written.
type Draft struct {
	// Text is the config file's.
	Text     []byte
	home     home.Home
	profiles map[string][]byte // nil for one that is removed
}

// Config returns [redaction]. It remembers its mistakes, and cannot be compiled with any.
func (d *Draft) Config() redact.Config {
	cfg, _ := redact.ParseConfig(d.home.ConfigPath(), d.Text)
	return cfg
}

// Table returns a table of the config as it is written, or an empty one.
func (d *Draft) Table(key ...string) map[string]any {
	table := tomlfile.Parse("", d.Text, new(tomlfile.Mistakes)).Root
	for _, part := range key {
		table, _ = table[part].(map[string]any)
	}
	if table == nil {
		return map[string]any{}
	}
	return table
}

// Set gives a key of the config a value, or with nil removes it.
func (d *Draft) Set(value any, key ...string) (err error) {
	var mistakes tomlfile.Mistakes
	if tomlfile.Parse(d.home.ConfigPath(), d.Text, &mistakes); len(mistakes) > 0 {
		return mistakes.Err()
	}
	if value == nil {
		d.Text, err = tomledit.Delete(d.Text, key)
	} else {
		d.Text, err = tomledit.Set(d.Text, key, value)
	}
	return err
}

// Listed returns the profiles in force, which are the defaults if the config names none.
func (d *Draft) Listed() []string {
	if names := d.Config().Profiles; names != nil {
		return names
	}
	var names []string
	for _, p := range redact.BuiltInProfiles() {
		if p.Default {
			names = append(names, p.Name)
		}
	}
	return names
}

// List puts a profile in force or takes it out, and keeps the rest as they are.
func (d *Draft) List(name string, on bool) error {
	names := d.Listed()
	if slices.Contains(names, name) == on {
		return nil
	}
	if names = slices.DeleteFunc(names, func(n string) bool { return n == name }); on {
		names = append(names, name)
	}
	return d.Set(names, "redaction", "profiles")
}

// Profile returns a profile's file, or an error that is [fs.ErrNotExist].
func (d *Draft) Profile(name string) ([]byte, error) {
	text, changed := d.profiles[name]
	switch {
	case changed && text != nil:
		return text, nil
	case changed || !filepath.IsLocal(name) || strings.ContainsAny(name, `/\`):
		return nil, fs.ErrNotExist
	}
	return os.ReadFile(d.home.ProfilePath(name))
}

// SetProfile replaces a profile's file, or with nil removes it. The caller vouches for the name.
func (d *Draft) SetProfile(name string, text []byte) { d.profiles[name] = text }

// ProfileNames lists the profile files on disk, in force or not.
func (d *Draft) ProfileNames() (names []string) {
	entries, _ := os.ReadDir(filepath.Dir(d.home.ProfilePath("any"))) // compiling reports one that is in force and unreadable
	for _, entry := range entries {
		if name, ok := strings.CutSuffix(entry.Name(), ".toml"); ok && !strings.HasPrefix(name, ".") {
			names = append(names, name)
		}
	}
	return names
}

// Files returns the profile files for [redact.Options], which reads each whole.
func (d *Draft) Files() fs.ReadFileFS { return profileFS{d} }

type profileFS struct{ *Draft }

func (profileFS) Open(string) (fs.File, error) { return nil, errors.ErrUnsupported }

func (p profileFS) ReadFile(name string) ([]byte, error) {
	return p.Profile(strings.TrimSuffix(name, ".toml"))
}

func (d *Draft) writeProfiles(ctx context.Context) error {
	for name, text := range d.profiles {
		if text == nil {
			continue
		}
		if err := fileutil.Update(ctx, d.home.ProfilePath(name), func([]byte) ([]byte, error) { return text, nil }); err != nil {
			return err
		}
	}
	return nil
}

func (d *Draft) removeProfiles() (err error) {
	for name, text := range d.profiles {
		if text == nil {
			err = errors.Join(err, os.Remove(d.home.ProfilePath(name)))
		}
	}
	return err
}
