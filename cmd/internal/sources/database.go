// Package sources is what agents may read by the home's config: the databases of
// [db_sources], and the folders of [files].
package sources

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"

	"github.com/redactkit/redactkit/dbconn"
	"github.com/redactkit/redactkit/internal/home"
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

// Databases returns [db_sources], without resolving the credentials.
func Databases(s *home.Snapshot) (map[string]Database, error) {
	var tables map[string]any
	mistakes := s.Decode("db_sources", &tables)
	all := map[string]Database{}
	for name, table := range tables {
		var own tomlfile.Mistakes
		var d Database
		s.File().Decode(tomlfile.Key{"db_sources", name}, table, &d, &own)
		d.Err = own.Err()
		all[name] = d
	}
	return all, mistakes.Err()
}

var sqliteScheme = regexp.MustCompile(`^(?:sqlite|file):(?://)?|\?mode=\w+$`)

// Resolve returns a database with its connection string in place. With an error, it has none.
func Resolve(s *home.Snapshot, d Database) (dbconn.Source, error) {
	source := d.Source
	var err error
	source.URL, err = connectionString(s, d)
	if err == nil {
		err = source.Validate()
	}
	if err != nil {
		source.URL = ""
		return source, err
	}
	if source.Driver == "sqlite" {
		source.URL = sqliteScheme.ReplaceAllString(source.URL, "")
		if !filepath.IsAbs(source.URL) { // a client starts us in any folder
			source.URL = filepath.Join(filepath.Dir(s.Home().ConfigPath()), source.URL)
		}
	}
	return source, nil
}

func connectionString(s *home.Snapshot, d Database) (string, error) {
	switch {
	case d.Err != nil:
		return "", d.Err
	case d.URL != "" && d.URLEnc != "":
		return "", errors.New("give url or url_enc, not both")
	case d.URLEnc != "":
		return decryptURL(s, d.URLEnc)
	case home.IsSecretReference(d.URL):
		return s.Secret(d.URL)
	case d.URL != "" && (d.Driver == "postgres" || d.Driver == "mysql"): // Validate refuses an unknown driver
		return "", errors.New("a plaintext url is refused; " +
			"use secret://env/NAME, secret://file/PATH, or url_enc from 'redactkit db encrypt'")
	}
	return d.URL, nil
}

// Source returns the named database, resolved.
func Source(s *home.Snapshot, name string) (dbconn.Source, error) {
	all, err := Databases(s)
	if err != nil {
		return dbconn.Source{}, err
	}
	key := tomlfile.Key{"db_sources", name}
	d, ok := all[name]
	if !ok {
		return dbconn.Source{}, fmt.Errorf("%s has no [%s]", s.Home().ConfigPath(), key)
	}
	source, err := Resolve(s, d)
	if err != nil {
		return source, fmt.Errorf("%s: %w", key, err)
	}
	return source, nil
}

// A Catalog is the [dbconn.Catalog] of a running home.
type Catalog struct{ Runtime *home.Runtime }

// Source returns the named database, by the config as it is now.
func (c Catalog) Source(ctx context.Context, name string) (dbconn.Source, error) {
	return Source(c.Runtime.Snapshot(ctx), name)
}

// Grants reads [capabilities] db_sources from an agent's file.
func (c Catalog) Grants(_ context.Context, agent string) ([]string, error) {
	if !names.IsWellFormedAgent(agent) {
		return nil, errors.New(names.UsableAgentRule)
	}
	path := c.Runtime.Home().Path("agents", agent, "agent.toml")
	data, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	if err != nil {
		return nil, err
	}
	var mistakes tomlfile.Mistakes
	var granted []string
	file := tomlfile.Parse(path, data, &mistakes)
	capabilities, _ := file.Root["capabilities"].(map[string]any)
	if value, ok := capabilities["db_sources"]; ok {
		file.Decode(tomlfile.Key{"capabilities", "db_sources"}, value, &granted, &mistakes)
	}
	if err := mistakes.Err(); err != nil {
		return nil, err
	}
	return granted, nil
}
