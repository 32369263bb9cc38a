package credfile

import (
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"time"
)

// Bounds on the search for credentials files.
const (
	maxDepth     = 4
	maxEntries   = 20000
	maxFiles     = 256
	maxFileBytes = 256 << 10
)

var skippedFolders = strings.Fields(`.git .hg .venv venv .cache .tox .next __pycache__ node_modules vendor target dist
	build testdata Library AppData`)

// A Project follows the credentials files in and near one folder, so that their values are
// known even where a tool prints them without their keys. It is safe for concurrent use.
type Project struct {
	dir string

	mu    sync.Mutex
	files map[string]*file
	// listed is the folder's time of change when its own entries were last read.
	listed time.Time
}

type file struct {
	changed time.Time
	size    int64
	values  []string
}

// OpenProject starts to search a folder, and returns at once.
func OpenProject(dir string) *Project {
	p := &Project{dir: dir, files: map[string]*file{}}
	p.mu.Lock()
	go func() {
		defer p.mu.Unlock()
		p.search(maxDepth)
	}()
	return p
}

// search goes breadth first, so that its bounds cut off the deepest folders.
func (p *Project) search(depth int) {
	seen := 0
	for level := []string{p.dir}; depth > 0; depth-- {
		var below []string
		for _, dir := range level {
			entries, _ := os.ReadDir(dir) // what we cannot read, the agent cannot either
			for _, entry := range entries {
				path := filepath.Join(dir, entry.Name())
				if entry.IsDir() && !slices.Contains(skippedFolders, entry.Name()) {
					below = append(below, path)
				} else if !entry.IsDir() && FormatOf(path) != None {
					p.add(path)
				}
			}
			seen += len(entries)
			if seen > maxEntries {
				return
			}
		}
		level = below
	}
}

func (p *Project) add(path string) {
	if p.files[path] == nil && len(p.files) < maxFiles {
		p.files[path] = &file{}
	}
}

// Values returns the values that the files hold now. It adds the named files to those that it follows.
func (p *Project) Values(named []string) []string {
	p.mu.Lock()
	defer p.mu.Unlock()
	if info, err := os.Stat(p.dir); err == nil && !info.ModTime().Equal(p.listed) {
		p.listed = info.ModTime()
		p.search(1)
	}
	for _, name := range named {
		p.add(p.resolve(name))
	}
	var values []string
	for path, f := range p.files {
		info, err := os.Stat(path)
		if err != nil || !info.Mode().IsRegular() || info.Size() > maxFileBytes {
			delete(p.files, path)
			continue
		}
		f.refresh(path, info)
		values = append(values, f.values...)
	}
	return values
}

func (p *Project) resolve(name string) string {
	for _, prefix := range []string{"~/", "$HOME/"} {
		if rest, ok := strings.CutPrefix(name, prefix); ok {
			home, _ := os.UserHomeDir()
			return filepath.Join(home, rest)
		}
	}
	if filepath.IsAbs(name) {
		return filepath.Clean(name)
	}
	return filepath.Join(p.dir, name)
}

func (f *file) refresh(path string, info fs.FileInfo) {
	if info.ModTime().Equal(f.changed) && info.Size() == f.size {
		return
	}
	text, _ := os.ReadFile(path) // what we cannot read, the agent cannot either
	*f = file{changed: info.ModTime(), size: info.Size()}
	for _, value := range Values(strings.ToValidUTF8(string(text), "\uFFFD"), FormatOf(path)) {
		f.values = append(f.values, value.Text)
	}
}
