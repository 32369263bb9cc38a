package filesrc

import (
	"context"
	"errors"
	"os"
	"path"
	"path/filepath"
	"time"

	"github.com/redactkit/redactkit/filesrc/internal/fence"
	"github.com/redactkit/redactkit/internal/document"
	"github.com/redactkit/redactkit/internal/tabular/table"
	"github.com/redactkit/redactkit/registry"
)

const (
	entriesInPage = 500
	maxEntries    = 100_000 // that one listing looks at
)

// listQuery is the arguments of file_list.
type listQuery struct {
	Path      string `json:"path"`
	Recursive bool   `json:"recursive"`
	Offset    int    `json:"offset"`
}

// listing is the result of file_list.
type listing struct {
	Path      string  `json:"path"`
	Entries   []entry `json:"entries"`
	Truncated bool    `json:"truncated"`
}

// An entry has no key "name", under which cues would take every file for a person.
type entry struct {
	// Path is what to pass to a tool.
	Path     string `json:"path"`
	Type     string `json:"type"`
	Bytes    int64  `json:"bytes,omitzero"`
	Modified string `json:"modified"`
	ReadWith string `json:"read_with,omitempty"`

	// folder is Path less the file's name, as the agent gave it, and names are the rest.
	folder string
	names  []string
}

// list lists a folder, or with no path all the fence's roots.
func list(ctx context.Context, f Fence, q listQuery, masking registry.Masking, log *fence.Access) (*listing, error) {
	log.Paths = []string{q.Path}
	if q.Offset < 0 {
		return nil, errors.New("offset cannot be negative")
	}
	files, err := table.ForFiles(masking)
	if err != nil {
		return nil, err
	}
	l := &lister{ctx: ctx, fence: fence.Fence(f), recursive: q.Recursive, limit: q.Offset + entriesInPage + 1}
	if q.Path == "" || q.Path == "." {
		err = l.addRoots()
	} else {
		var folder string
		if folder, err = fence.Resolve(ctx, q.Path, masking); err == nil {
			err = l.add(folder, q.Path, nil)
		}
	}
	if err != nil {
		return nil, err
	}
	result := &listing{Path: q.Path, Entries: l.entries[min(q.Offset, len(l.entries)):]}
	if len(result.Entries) > entriesInPage {
		result.Entries = result.Entries[:entriesInPage]
		result.Truncated = true
	}
	log.Rows = len(result.Entries)
	return result, maskPaths(ctx, result.Entries, files)
}

type lister struct {
	ctx       context.Context
	fence     fence.Fence
	recursive bool
	limit     int
	entries   []entry
}

// addRoots gives an entry a relative path, unless that would lead to an earlier root's file.
func (l *lister) addRoots() error {
	seen := map[string]bool{}
	for _, root := range l.fence.Roots {
		root, err := filepath.Abs(root)
		if info, statErr := os.Stat(root); err != nil || statErr != nil || !info.IsDir() {
			continue // a root need not be there yet
		}
		first := len(l.entries)
		if err := l.add(root, "", nil); err != nil {
			continue // it is private as a whole
		}
		added := l.entries[first:]
		for i := range added {
			if seen[added[i].names[0]] {
				added[i].folder = root
			}
		}
		for _, e := range added {
			seen[e.names[0]] = true
		}
	}
	return l.ctx.Err()
}

// add lists a folder. The agent knows it as shown, followed by names.
func (l *lister) add(folder, shown string, names []string) error {
	found, err := l.fence.ReadFolder(folder, maxEntries)
	if err != nil {
		return err
	}
	for _, file := range found {
		if len(l.entries) >= min(l.limit, maxEntries) || l.ctx.Err() != nil {
			break
		}
		e := entry{Type: "folder", Modified: file.ModTime().UTC().Format(time.DateOnly), folder: shown}
		e.names = append(names[:len(names):len(names)], file.Name)
		if !file.IsDir() {
			e.Type = "file"
			e.Bytes = file.Size()
			e.ReadWith = toolFor(file.Name)
		}
		l.entries = append(l.entries, e)
		if l.recursive && file.IsDir() && !file.IsLink {
			_ = l.add(filepath.Join(folder, file.Name), shown, e.names) // one that cannot be opened is listed as empty
		}
	}
	return l.ctx.Err()
}

func maskPaths(ctx context.Context, entries []entry, masking registry.FileMasking) error {
	var names []string
	for _, e := range entries {
		names = append(names, e.names...)
	}
	names, err := document.MaskNames(ctx, names, masking)
	if err != nil {
		return err
	}
	for i, e := range entries {
		entries[i].Path = path.Join(filepath.ToSlash(e.folder), path.Join(names[:len(e.names)]...))
		names = names[len(e.names):]
	}
	return nil
}
