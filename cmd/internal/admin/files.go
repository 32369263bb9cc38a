package admin

import (
	"context"

	"github.com/redactkit/redactkit/filesrc"
)

func (s *Server) listFiles(ctx context.Context, _ none) (object, error) {
	d, err := s.store.Read()
	if err != nil {
		return nil, err
	}
	files, truncated, err := s.probe.Files(ctx, d)
	return object{"files": orEmpty(files), "truncated": truncated}, err
}

func (s *Server) fileColumns(ctx context.Context, p struct{ Path, Sheet, Encoding string }) (object, error) {
	d, err := s.store.Read()
	if err != nil {
		return nil, err
	}
	table, err := s.probe.Columns(ctx, d, filesrc.TableQuery{Path: p.Path, Sheet: p.Sheet, Encoding: p.Encoding})
	if err != nil {
		return nil, err
	}
	return object{
		"table": table.Table, "columns": orEmpty(table.Columns), "sheet": table.Sheet, "sheets": orEmpty(table.Sheets),
	}, nil
}
