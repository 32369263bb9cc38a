package model

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"time"

	"github.com/gofrs/flock"

	"github.com/redactkit/redactkit/ner/internal/marker"
)

const (
	lockName   = ".lock"
	partSuffix = ".part"
	// lockWait outlasts the moment for which a Status holds the lock.
	lockWait = 250 * time.Millisecond
)

// A part is the NER model or the runtime: a folder with a lock and a marker of its own.
type part struct {
	dir, url string
	pins     []pin
	library  string // if the one pin is an archive, which is not kept
	token    string // for the host of url
}

func (p part) path(name string) string { return filepath.Join(p.dir, filepath.FromSlash(name)) }

func (i *Installer) modelPart() part {
	return part{dir: i.options.ModelDir, url: i.modelURL, pins: i.pins, token: i.token}
}

// parts lists what is the installer's to fetch, the smaller first.
func (i *Installer) parts() (parts []part) {
	if i.options.Runtime == "" && i.release.archive.name != "" {
		archive := []pin{i.release.archive}
		parts = append(parts, part{dir: i.runtimeDir, url: i.releaseURL, pins: archive, library: i.release.library})
	}
	if !marker.UsersOwn(i.options.ModelDir) {
		parts = append(parts, i.modelPart())
	}
	return parts
}

func (i *Installer) unsupported() error {
	if i.options.Runtime != "" && !marker.Has("", i.options.Runtime) {
		return fmt.Errorf("redaction.ner.runtime names %s, which is no file", i.options.Runtime)
	}
	if i.options.Runtime == "" && i.release.archive.name == "" {
		const format = "ONNX Runtime %s is not published for %s; name a build of your own in redaction.ner.runtime"
		return fmt.Errorf(format, RuntimeVersion, i.platform)
	}
	return nil
}

func (i *Installer) lock(parts []part) (unlock func(), err error) {
	var held []*flock.Flock
	unlock = func() {
		for _, lock := range held {
			_ = lock.Unlock() // it goes with the process at the latest
		}
	}
	for _, p := range parts {
		lock, err := i.lockPart(p)
		if err != nil {
			unlock()
			return nil, err
		}
		held = append(held, lock)
	}
	return unlock, nil
}

func (i *Installer) lockPart(p part) (*flock.Flock, error) {
	if err := os.MkdirAll(i.root, 0o700); err != nil {
		return nil, err
	}
	if err := os.MkdirAll(p.dir, 0o755); err != nil {
		return nil, err
	}
	ctx, cancel := context.WithTimeout(context.Background(), lockWait)
	defer cancel()
	lock := flock.New(p.path(lockName))
	_, err := lock.TryLockContext(ctx, lockWait/25)
	if errors.Is(err, context.DeadlineExceeded) {
		return nil, ErrBusy
	}
	return lock, err
}

// busy reports whether any process has the part's lock. It creates nothing.
func (p part) busy() bool {
	lock := flock.New(p.path(lockName), flock.SetFlag(os.O_RDONLY))
	free, err := lock.TryRLock()
	_ = lock.Unlock()
	return err == nil && !free
}

// installed returns the files that the marker vouches for, if they are all there.
func (p part) installed() (files map[string]string, ok bool) {
	m, err := marker.Read(p.dir)
	if p.library != "" {
		return m.Files, err == nil && m.Files[p.library] != "" && marker.Has(p.dir, p.library)
	}
	return m.Files, err == nil && !slices.ContainsFunc(p.pins, func(file pin) bool {
		return m.Files[file.name] != file.sha256 || sizeOf(p.path(file.name)) != file.size
	})
}

// sizeOf is 0 for a file that is not there.
func sizeOf(path string) int64 {
	if info, err := os.Stat(path); err == nil {
		return info.Size()
	}
	return 0
}

func (i *Installer) install(ctx context.Context, p part) error {
	files, intact := p.installed()
	for name, sum := range files {
		intact = intact && hashOf(ctx, p.path(name)) == sum
	}
	if intact || ctx.Err() != nil {
		return ctx.Err()
	}
	if err := p.unmark(); err != nil {
		return err
	}
	m := marker.Marker{ModelRevision: Revision, RuntimeVersion: RuntimeVersion, Files: map[string]string{}}
	for _, file := range p.pins {
		if err := i.fetch(ctx, p, file); err != nil {
			return fmt.Errorf("%s: %w", file.name, err)
		}
		m.Files[file.name] = file.sha256
	}
	if p.library != "" {
		archive := p.path(p.pins[0].name)
		sum, err := extract(archive, i.release.member, p.path(p.library))
		if err = errors.Join(err, os.Remove(archive)); err != nil {
			return fmt.Errorf("%s: %w", p.pins[0].name, err)
		}
		m.ModelRevision = ""
		m.Files = map[string]string{p.library: sum}
	}
	m.VerifiedAt = time.Now().UTC().Truncate(time.Second)
	err := writeWhole(p.path(marker.Name), func(file *os.File) error { return json.NewEncoder(file).Encode(m) })
	if err != nil {
		return err
	}
	return os.Remove(p.path(marker.Unfinished))
}

// unmark makes the folder read as a partial install, before any file in it changes.
func (p part) unmark() error {
	if err := os.WriteFile(p.path(marker.Unfinished), nil, 0o644); err != nil {
		return err
	}
	return removeIfThere(p.path(marker.Name))
}

func removeIfThere(path string) error {
	if err := os.Remove(path); !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return nil
}

func writeWhole(path string, write func(*os.File) error) error {
	file, err := os.Create(path + partSuffix)
	if err != nil {
		return err
	}
	if err := errors.Join(write(file), file.Sync(), file.Close()); err != nil {
		return errors.Join(err, os.Remove(file.Name()))
	}
	return os.Rename(file.Name(), path)
}

// Remove deletes the NER model, or what there is of it, and reports whether there
// was any. It keeps the runtime, and every file that it did not install.
func (i *Installer) Remove() (removed bool, err error) {
	p := i.modelPart()
	if marker.UsersOwn(p.dir) {
		return false, fmt.Errorf("the NER model in %s was not installed by redactkit, so it is left alone", p.dir)
	}
	if !marker.Has(p.dir, marker.Name) && !marker.Has(p.dir, marker.Unfinished) {
		return false, nil
	}
	unlock, err := i.lock([]part{p})
	if err != nil {
		return false, err
	}
	err = p.remove()
	unlock()
	i.mu.Lock()
	defer i.mu.Unlock()
	i.failure = nil
	return err == nil, err
}

// remove deletes the part's files. Until the last is gone, the folder reads as a partial install.
func (p part) remove() error {
	if err := p.unmark(); err != nil {
		return err
	}
	for _, file := range p.pins {
		path := p.path(file.name)
		if err := errors.Join(removeIfThere(path), removeIfThere(path+partSuffix)); err != nil {
			return err
		}
	}
	_ = os.Remove(p.path("onnx")) // unless it holds something else
	return os.Remove(p.path(marker.Unfinished))
}
