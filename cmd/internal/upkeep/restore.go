package upkeep

import (
	"archive/zip"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"strings"

	"github.com/redactkit/redactkit/internal/fileutil"
	"github.com/redactkit/redactkit/internal/home"
)

// Restore puts a backup's files and vault in a home, which may be in use. It keeps the home's own keys, logs and
// traces of restored values, and the files that the backup lacks.
func Restore(ctx context.Context, h home.Home, archive *zip.Reader, vaultOnly bool) (summary Summary, err error) {
	if err := verify(archive); err != nil {
		return Summary{}, fmt.Errorf("nothing was changed: %w", err)
	}
	if !vaultOnly {
		summary, err = restoreFiles(ctx, h, archive)
		if err != nil {
			return summary, err
		}
	}
	if _, err := fs.Stat(archive, vaultFolder+logsTable.name); errors.Is(err, fs.ErrNotExist) {
		return summary, nil // its vault was in memory
	}
	vault, err := openForRestore(ctx, h)
	if err != nil {
		return summary, err
	}
	summary.Sessions, err = loadTables(ctx, archive, vault.DB, vault.IsPostgres)
	if err != nil {
		err = fmt.Errorf("the vault is as it was: %w", err)
	}
	return summary, errors.Join(err, vault.Close())
}

// verify reads every entry, which checks its checksum.
func verify(archive *zip.Reader) error {
	format, err := fs.ReadFile(archive, formatEntry)
	if err != nil {
		return errors.New("the file is not from 'redactkit backup create'")
	}
	if string(format) != backupFormat {
		return errors.New("the backup is from a later release")
	}
	for _, file := range archive.File {
		if !fs.ValidPath(file.Name) || !filepath.IsLocal(file.Name) || strings.Contains(file.Name, `\`) {
			return fmt.Errorf("the backup's entry %q is not a path inside a home", file.Name)
		}
		entry, err := file.Open()
		if err != nil {
			return err
		}
		_, err = io.Copy(io.Discard, entry)
		if err := errors.Join(err, entry.Close()); err != nil {
			return fmt.Errorf("the backup's %s is damaged: %w", file.Name, err)
		}
	}
	return nil
}

// restoreFiles writes the config last, so that it never names a profile that is missing.
func restoreFiles(ctx context.Context, h home.Home, archive *zip.Reader) (Summary, error) {
	var summary Summary
	var names []string
	for _, file := range archive.File {
		if name, ok := strings.CutPrefix(file.Name, homeFolder); ok && name != configFile {
			names = append(names, name)
		}
	}
	if _, err := fs.Stat(archive, homeFolder+configFile); err == nil {
		names = append(names, configFile)
	}
	for _, name := range names {
		data, err := fs.ReadFile(archive, homeFolder+name)
		if err != nil {
			return summary, err
		}
		_, missing := os.Stat(h.Path(name))
		switch {
		case name == keyFile:
			summary.HasKey = true
			err = h.AddKeys(ctx, data)
		case name == configFile:
			err = fileutil.Write(h.ConfigPath(), data)
		case missing == nil && (strings.Contains(path.Base(name), ".jsonl") || path.Dir(name) == home.SignInFolder):
			continue // a log is never turned back, and an older sign-in has been used up
		default:
			err = fileutil.Write(h.Path(name), data)
		}
		if err != nil {
			return summary, err
		}
		summary.Files++
	}
	return summary, nil
}

// openForRestore sets a damaged vault aside.
func openForRestore(ctx context.Context, h home.Home) (*home.BareVault, error) {
	vault, err := h.OpenBareVault(ctx)
	if err == nil {
		err = vault.CheckIntegrity(ctx)
		if err == nil {
			return vault, nil
		}
		err = errors.Join(err, vault.Close())
	}
	if !errors.Is(err, home.ErrVaultDamaged) {
		return nil, err
	}
	if err := os.Rename(h.VaultPath(), h.VaultPath()+".damaged"); err != nil {
		return nil, err
	}
	return h.OpenBareVault(ctx)
}
