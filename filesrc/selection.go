package filesrc

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/redactkit/redactkit/internal/tabular/rowquery"
	"github.com/redactkit/redactkit/internal/tabular/sheet"
	"github.com/redactkit/redactkit/internal/tabular/table"
	"github.com/redactkit/redactkit/registry"
)

// A selection runs a plan over a table's rows, and reads no further than it must.
type selection struct {
	source      *table.Table
	result      *Table
	skip, limit int

	plan      *rowquery.Plan
	tests     []test
	all       bool           // no columns were named
	added     map[int]string // the keys of columns that turned up in the page's rows
	pageSize  int
	notes     []string
	sawTotals bool
}

func (s *selection) run(ctx context.Context, asked registry.Selection, masking registry.Masking) (err error) {
	t := s.source
	planner := rowquery.Table{Masking: masking, Origins: func(i int) []registry.Column { return t.Origins(t.Columns[i].MaskedAs) }}
	for _, c := range t.Columns {
		planner.Columns = append(planner.Columns, c.Key)
	}
	if s.plan, err = planner.Plan(ctx, asked); err != nil && t.OneOfSeveral {
		return fmt.Errorf("%w (this is the first of the sheets %s)", err, strings.Join(t.Sheets, ", "))
	} else if err != nil {
		return err
	}
	for _, c := range s.plan.Conditions {
		s.tests = append(s.tests, s.newTest(c))
	}
	for _, out := range s.plan.Outputs {
		s.result.Columns = append(s.result.Columns, out.Key)
	}
	if slices.ContainsFunc(t.Above, func(r sheet.Row) bool { return r.Width() > 0 }) {
		s.note("The header is row %d, and the rows above it are left out.", t.Header.Number)
	}
	if t.OneOfSeveral {
		s.note("This is only the first sheet; name another with sheet.")
	}
	s.all, s.added = len(asked.Columns) == 0, map[int]string{}
	if s.plan.Aggregated {
		err = s.aggregate()
	} else {
		err = s.each(s.emitRow)
	}
	for column, key := range s.added {
		for _, origin := range t.Origins(t.Columns[column].MaskedAs) {
			err = errors.Join(err, masking.Origin(ctx, key, origin))
		}
	}
	if s.result.Truncated {
		s.note("%s", rowquery.TruncatedNote)
	}
	s.result.RowCount, s.result.Note = len(s.result.Rows), strings.Join(s.notes, " ")
	return err
}

func (s *selection) note(format string, args ...any) {
	s.notes = append(s.notes, fmt.Sprintf(format, args...))
}

// each visits the rows that match, until the page is full.
func (s *selection) each(visit func(table.Row) error) error {
	for !s.result.Truncated {
		row, err := s.source.Next()
		if errors.Is(err, io.EOF) {
			break
		}
		matches := err == nil && row.Width() > 0
		// One condition can rule out a row that another would refuse.
		var refusal error
		for i := 0; matches && i < len(s.tests); i++ {
			met, err := s.tests[i](row)
			if matches = met || err != nil; refusal == nil {
				refusal = err
			}
		}
		if matches {
			if err = refusal; err == nil {
				err = visit(row)
			}
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// cell returns a row's value at a column's position, and the column that it is really under.
func (s *selection) cell(row table.Row, column int) (sheet.Cell, int) {
	position := s.source.Columns[column].Position
	if position < len(row.Cells) && row.Columns[position] >= 0 {
		return row.Cells[position], row.Columns[position]
	}
	return s.blank(), column
}

func (s *selection) blank() sheet.Cell {
	if s.source.Sheets == nil {
		return sheet.Cell{Kind: sheet.String}
	}
	return sheet.Cell{}
}

// sureCell is cell for a use that could spell a masked value out.
func (s *selection) sureCell(row table.Row, column int) (sheet.Cell, error) {
	c, under := s.cell(row, column)
	if under != column {
		return c, s.refuse(row, column, errors.New("may belong to a masked column, since the row is ragged or follows a second header"))
	}
	return c, nil
}

func (s *selection) refuse(row table.Row, column int, problem error) error {
	return fmt.Errorf("row %d: the cell in %s %w", row.Number, s.source.Columns[column].Key, problem)
}

// hasRoom reports whether the next row of the result belongs on the page.
func (s *selection) hasRoom() bool {
	if s.skip > 0 {
		s.skip--
		return false
	}
	s.result.Truncated = len(s.result.Rows) == s.limit || s.pageSize > maxPageBytes
	return !s.result.Truncated
}

func (s *selection) emit(object []byte) {
	s.result.Rows, s.pageSize = append(s.result.Rows, table.Close(object, '}')), s.pageSize+len(object)
}

func (s *selection) emitRow(row table.Row) error {
	if !s.hasRoom() {
		return nil
	}
	if !s.sawTotals && s.isTotals(row) {
		s.sawTotals = true
		s.note("Row %d of the file is a total of other rows.", row.Number)
	}
	object := []byte{'{'}
	var moved []int
	for _, out := range s.plan.Outputs {
		c, under := s.cell(row, out.Column)
		if under != out.Column {
			c, moved = s.blank(), append(moved, s.source.Columns[under].Position)
		}
		object = table.AppendMember(object, out.Key, c)
	}
	for position, column := range row.Columns {
		if !row.Cells[position].IsBlank() && (s.all && column >= len(s.plan.Outputs) || slices.Contains(moved, position)) {
			object = table.AppendMember(object, s.addedKey(row, column), row.Cells[position])
		}
	}
	s.emit(object)
	return nil
}

func (s *selection) addedKey(row table.Row, column int) string {
	if s.added[column] == "" {
		c := s.source.Columns[column]
		s.result.Columns = rowquery.Distinct(append(s.result.Columns, c.Key))
		if s.added[column] = s.result.Columns[len(s.result.Columns)-1]; c.Unsure {
			s.note("From row %d, %s has the cells that may belong to a masked column, since their row is ragged or follows a second header.", row.Number, s.added[column])
		}
	}
	return s.added[column]
}
