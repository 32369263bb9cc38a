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
	"github.com/redactkit/redactkit/internal/fileutil"
	"github.com/redactkit/redactkit/internal/home"
	"github.com/redactkit/redactkit/internal/tomlfile"
	"github.com/redactkit/redactkit/redact"
)

// A Draft is the config and the profile files, with changes that are not yet written.
type Draft struct {
	// Text is the text of the config file.
	Text     []byte
	home     home.Home
	profiles map[string][]byte // the changed profile files by name; nil for one that is removed
}

// Config returns the [redaction] table. A Config with mistakes keeps them, and fails to compile.
func (d *Draft) Config() redact.Config {
	cfg, _ := redact.ParseConfig(d.home.ConfigPath(), d.Text)
	return cfg
}

// Table returns a table of the config as it is written, or an empty one.
func (d *Draft) Table(key ...string) map[string]any { return tomlfile.Table(d.Text, key...) }

// Set gives a key of the config a value, or with nil removes it.
func (d *Draft) Set(value any, key ...string) (err error) {
	var mistakes tomlfile.Mistakes
	tomlfile.Parse(d.home.ConfigPath(), d.Text, &mistakes)
	if err := mistakes.Err(); err != nil {
		return err
	}
	if value == nil {
		d.Text, err = tomledit.Delete(d.Text, key)
	} else {
		d.Text, err = tomledit.Set(d.Text, key, value)
	}
	return err
}

// ActiveProfiles returns the profiles in force, which are the defaults if the config names none.
func (d *Draft) ActiveProfiles() []string {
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

// SetProfileActive puts a profile in force or takes it out, and keeps the rest as they are.
// A built-in profile goes before the profile files, so that it replaces no rule of theirs.
func (d *Draft) SetProfileActive(name string, active bool) error {
	names := d.ActiveProfiles()
	if slices.Contains(names, name) == active {
		return nil
	}
	switch {
	case !active:
		names = slices.DeleteFunc(names, func(other string) bool { return other == name })
	case builtInRank(name) < 0:
		names = append(names, name)
	default:
		at := 0
		for at < len(names) && builtInRank(names[at]) >= 0 && builtInRank(names[at]) < builtInRank(name) {
			at++
		}
		names = slices.Insert(names, at, name)
	}
	return d.Set(append([]string{}, names...), "redaction", "profiles")
}

// builtInRank returns a profile's place among the built-in ones, or -1.
func builtInRank(name string) int {
	return slices.IndexFunc(redact.BuiltInProfiles(), func(p redact.Profile) bool { return p.Name == name })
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

// SetProfile replaces a profile's file, or with nil removes it. The caller must have checked the name.
func (d *Draft) SetProfile(name string, text []byte) { d.profiles[name] = text }

// ProfileNames lists the profile files on disk, in force or not.
func (d *Draft) ProfileNames() (names []string) {
	// Compiling reports a profile that is in force and cannot be read.
	entries, _ := os.ReadDir(filepath.Dir(d.home.ProfilePath("any")))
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
		replace := func([]byte) ([]byte, error) { return text, nil }
		if err := fileutil.Update(ctx, d.home.ProfilePath(name), replace); err != nil {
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
