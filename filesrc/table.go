package filesrc

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"

	"github.com/redactkit/redactkit/filesrc/internal/fence"
	"github.com/redactkit/redactkit/internal/tabular/table"
	"github.com/redactkit/redactkit/registry"
)

const (
	defaultRows  = 200
	maxRows      = 2000
	maxPageBytes = 8 << 20
)

// A TableQuery is the arguments of csv_read and xlsx_read.
type TableQuery struct {
	Path string `json:"path"`
	// Sheet is a workbook's first visible one by default.
	Sheet string `json:"sheet"`
	// Delimiter is a CSV's: ",", ";", "\t" or "|". By default it is detected.
	Delimiter string `json:"delimiter"`
	// Encoding replaces [Fence.Encoding].
	Encoding string `json:"encoding"`
	// HasHeader is true by default. Without a header the columns are c1, c2 and so on.
	HasHeader *bool `json:"has_header"`
	// Limit is 200 by default and 2,000 at most. It and Offset count the rows
	// that match, or the groups.
	Limit  int `json:"limit"`
	Offset int `json:"offset"`
	registry.Selection
}

// A Table is the result of csv_read and xlsx_read.
type Table struct {
	Path string `json:"path"`
	// Table is the file's base name, by which rules know it.
	Table string `json:"table"`
	// Sheet and Sheets are set for a workbook.
	Sheet   string   `json:"sheet,omitempty"`
	Sheets  []string `json:"sheets,omitempty"`
	Columns []string `json:"columns"`
	// Rows are JSON objects keyed by column. A CSV's cells are all strings.
	Rows []json.RawMessage `json:"rows"`
	// RowCount is the length of Rows, and Truncated is set if more follow.
	RowCount  int  `json:"row_count"`
	Truncated bool `json:"truncated"`
	// Note tells the agent what was left out or moved.
	Note string `json:"note,omitempty"`
}

// ReadTable reads a page of a table, or totals it. The file is a CSV, a workbook, JSON, JSON Lines, Parquet or HTML,
// or one of those in gzip. It refuses a query under which a masked column's values could escape their rule.
//
// Masking is nil if the result will not be redacted, and otherwise must be a [registry.FileMasking].
func (f Fence) ReadTable(ctx context.Context, q TableQuery, masking registry.Masking) (*Table, error) {
	if q.Limit < 0 || q.Offset < 0 {
		return nil, errors.New("limit and offset cannot be negative")
	}
	source, closer, err := fence.Fence(f).OpenTable(ctx, q.Path, masking, table.File{
		Sheet:     q.Sheet,
		Delimiter: q.Delimiter,
		Encoding:  q.Encoding,
		NoHeader:  q.HasHeader != nil && !*q.HasHeader,
	})
	if err != nil {
		return nil, err
	}
	defer func() { _ = closer.Close() }() // it was only read
	result := &Table{
		Path:    q.Path,
		Table:   source.Name,
		Sheet:   source.Sheet,
		Sheets:  source.Sheets,
		Columns: []string{},
		Rows:    []json.RawMessage{},
	}
	s := &selection{source: source, result: result, skip: q.Offset, limit: min(cmp.Or(q.Limit, defaultRows), maxRows)}
	if err := s.run(ctx, q.Selection); err != nil {
		return nil, err
	}
	return result, nil
}
