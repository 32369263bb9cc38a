package upkeep

import (
	"archive/zip"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"os"
	"path"
	"slices"
	"strings"

	"github.com/redactkit/redactkit/internal/home"
)

// A backup is a zip file of these entries.
const (
	formatEntry = "redactkit-backup" // holds backupFormat
	homeFolder  = "home/"            // the home's files, by their paths in it
	vaultFolder = "vault/"           // a JSON Lines file for each table

	backupFormat = "1\n"
	configFile   = "config.toml"
	keyFile      = "redaction/master.key"
)

// isBackedUp leaves out what can be downloaded again, the documents that agents read, and what only running
// processes need. The path is relative to the home, with slashes.
func isBackedUp(name string) bool {
	base := path.Base(name)
	switch {
	case slices.Contains([]string{"models", "lib", "attachments"}, name):
		return false
	case strings.HasSuffix(base, ".lock"), strings.Contains(base, "vault.db"):
		return false
	}
	return true
}

// A Summary says what a backup holds.
type Summary struct {
	Files, Sessions int
	HasKey          bool
}

// Backup writes a backup of a home, which may be in use. The vault is saved as it was at one moment.
func Backup(ctx context.Context, live *home.Runtime, out io.Writer, withKey bool) (Summary, error) {
	archive := zip.NewWriter(out)
	if err := addEntry(archive, formatEntry, strings.NewReader(backupFormat)); err != nil {
		return Summary{}, err
	}
	db, isPostgres, err := live.Database(ctx)
	if err != nil {
		return Summary{}, err
	}
	var summary Summary
	// The vault comes before the key, so that a rotation meanwhile leaves nothing that the saved keys cannot open.
	if cfg, _ := live.Snapshot(ctx).Redaction(); cfg.Vault != "memory" {
		summary.Sessions, err = dumpTables(ctx, archive, db, isPostgres)
		if err != nil {
			return Summary{}, fmt.Errorf("reading the vault: %w", err)
		}
	}
	files, err := homeFiles(live.Home())
	if err != nil {
		return Summary{}, err
	}
	if !withKey {
		delete(files, keyFile)
	}
	for _, name := range slices.Sorted(maps.Keys(files)) {
		if isSameFile(out, files[name]) {
			continue
		}
		if err := addFile(archive, homeFolder+name, files[name]); err != nil {
			return Summary{}, err
		}
		summary.Files++
	}
	summary.HasKey = files[keyFile] != ""
	return summary, archive.Close()
}

// isSameFile keeps a backup that is written inside the home out of itself.
func isSameFile(out io.Writer, path string) bool {
	file, ok := out.(*os.File)
	if !ok {
		return false
	}
	written, _ := file.Stat()
	other, _ := os.Stat(path)
	return os.SameFile(written, other) // false if either is nil
}

// homeFiles returns where each file to back up is, by its name in the backup.
func homeFiles(h home.Home) (map[string]string, error) {
	files := map[string]string{}
	err := fs.WalkDir(os.DirFS(h.Dir), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil:
			return err
		case !isBackedUp(name) && entry.IsDir():
			return fs.SkipDir
		}
		if info, err := os.Stat(h.Path(name)); err == nil && info.Mode().IsRegular() && isBackedUp(name) {
			files[name] = h.Path(name)
		}
		return nil
	})
	if h.Config != "" {
		files[configFile] = h.Config
	}
	if errors.Is(err, fs.ErrNotExist) && len(files) <= 1 { // a home may need no folder
		return files, nil
	}
	return files, err
}

func addFile(archive *zip.Writer, name, path string) error {
	file, err := os.Open(path)
	if err != nil {
		return err
	}
	return errors.Join(addEntry(archive, name, file), file.Close())
}

func addEntry(archive *zip.Writer, name string, contents io.Reader) error {
	entry, err := archive.Create(name)
	if err != nil {
		return err
	}
	_, err = io.Copy(entry, contents)
	return err
}
