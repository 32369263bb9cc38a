package admin

import (
	"context"
	"os"
	"path/filepath"

	"github.com/redactkit/redactkit/cmd/internal/home/sources"
	"github.com/redactkit/redactkit/delegation"
	"github.com/redactkit/redactkit/filesrc"
	"github.com/redactkit/redactkit/internal/tabular/sheet"
)

const maxListedFiles = 200

// fence is what every agent may read, since no agent can have this name.
func (s *Server) fence() (filesrc.Fence, error) {
	return sources.Fence(s.store.Home.Snapshot(), delegation.Dashboard.String())
}

// listFiles finds the tables that lie directly in the shared folders.
func (s *Server) listFiles(context.Context, none) (object, error) {
	fence, err := s.fence()
	files := []object{}
	for _, root := range fence.Roots {
		entries, _ := os.ReadDir(root) // a folder need not be there yet
		for _, entry := range entries {
			if name := entry.Name(); !entry.IsDir() && (sheet.IsCSV(name) || sheet.IsBook(name)) {
				files = append(files, object{"name": name, "path": filepath.Join(root, name)})
			}
		}
	}
	return object{"files": files[:min(len(files), maxListedFiles)], "truncated": len(files) > maxListedFiles}, err
}

func (s *Server) fileColumns(ctx context.Context, p struct{ Path string }) (object, error) {
	fence, err := s.fence()
	if err != nil {
		return nil, err
	}
	table, err := fence.ReadTable(ctx, filesrc.TableQuery{Path: p.Path, Limit: 1}, nil)
	if err != nil {
		return nil, err
	}
	return object{"table": table.Table, "columns": orEmpty(table.Columns)}, nil
}
