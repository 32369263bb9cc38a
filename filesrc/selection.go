package filesrc

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/redactkit/redactkit/filesrc/internal/value"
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

	plan       *rowquery.Plan
	tests      []test
	allColumns bool           // none were named
	added      map[int]string // the keys of columns that turned up in the page's rows
	pageBytes  int
	notes      []string
	sawTotals  bool
}

func (s *selection) run(ctx context.Context, asked registry.Selection) error {
	if err := s.makePlan(ctx, asked); err != nil {
		return err
	}
	t := s.source
	if slices.ContainsFunc(t.Above, func(r sheet.Row) bool { return r.Width() > 0 }) {
		s.note("The header is row %d, and the rows above it are left out.", t.Header.Number)
	}
	if t.OneOfSeveral {
		s.note("This is only the first sheet; name another with sheet.")
	}
	var err error
	if s.plan.Aggregated {
		err = s.aggregate()
	} else {
		err = s.each(s.emitRow)
	}
	if err != nil {
		return err
	}
	for column, key := range s.added {
		for _, origin := range t.Origins(t.Columns[column].MaskedAs) {
			if err := t.Masking().Origin(ctx, key, origin); err != nil {
				return err
			}
		}
	}
	s.notes = append(s.notes, t.Remarks()...)
	if s.result.Truncated {
		s.note("%s", rowquery.TruncatedNote)
	}
	s.result.RowCount = len(s.result.Rows)
	s.result.Note = strings.Join(s.notes, " ")
	return nil
}

func (s *selection) makePlan(ctx context.Context, asked registry.Selection) (err error) {
	t := s.source
	planner := rowquery.Table{
		Masking: t.Masking(),
		Origins: func(i int) []registry.Column { return t.Origins(t.Columns[i].MaskedAs) },
	}
	for _, c := range t.Columns {
		planner.Columns = append(planner.Columns, c.Key)
	}
	s.plan, err = planner.Plan(ctx, asked)
	if err != nil && t.OneOfSeveral {
		return fmt.Errorf("%w (this is the first of the sheets %s)", err, strings.Join(t.Sheets, ", "))
	}
	if err != nil {
		return err
	}
	for _, c := range s.plan.Conditions {
		s.tests = append(s.tests, s.newTest(c))
	}
	for _, out := range s.plan.Outputs {
		s.result.Columns = append(s.result.Columns, out.Key)
	}
	s.allColumns = len(asked.Columns) == 0
	s.added = map[int]string{}
	return nil
}

func (s *selection) note(format string, args ...any) {
	s.notes = append(s.notes, fmt.Sprintf(format, args...))
}

func (s *selection) decimalComma() bool { return s.source.Delimiter == ';' }

// each visits the rows that match, until the page is full.
func (s *selection) each(visit func(table.Row) error) error {
	for !s.result.Truncated {
		row, err := s.source.Next()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return err
		}
		matches, err := s.matches(row)
		if matches {
			err = visit(row)
		}
		if err != nil {
			return err
		}
	}
	return nil
}

// matches tries every condition, since one can rule out a row that another would refuse.
func (s *selection) matches(row table.Row) (bool, error) {
	if row.Width() == 0 {
		return false, nil
	}
	var refusal error
	for _, test := range s.tests {
		met, err := test(row)
		if err == nil && !met {
			return false, nil
		}
		if refusal == nil {
			refusal = err
		}
	}
	return refusal == nil, refusal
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
	if s.source.IsCSV {
		return sheet.Cell{Kind: sheet.String}
	}
	return sheet.Cell{}
}

var errUnsure = errors.New("may belong to a masked column, since the row is ragged or follows a second header")

// sureCell is cell for a use that could spell a masked value out.
func (s *selection) sureCell(row table.Row, column int) (sheet.Cell, error) {
	c, under := s.cell(row, column)
	if under != column {
		return c, s.refuse(row, column, errUnsure)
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
	s.result.Truncated = len(s.result.Rows) == s.limit || s.pageBytes > maxPageBytes
	return !s.result.Truncated
}

func (s *selection) emit(object []byte) {
	s.result.Rows = append(s.result.Rows, sheet.Close(object, '}'))
	s.pageBytes += len(object)
}

func (s *selection) emitRow(row table.Row) error {
	if !s.hasRoom() {
		return nil
	}
	if !s.sawTotals && value.IsTotals(row.Row, s.decimalComma()) {
		s.sawTotals = true
		s.note("Row %d of the file is a total of other rows.", row.Number)
	}
	object := []byte{'{'}
	var moved []int
	for _, out := range s.plan.Outputs {
		c, under := s.cell(row, out.Column)
		if under != out.Column {
			c = s.blank()
			moved = append(moved, s.source.Columns[under].Position)
		}
		object = sheet.AppendMember(object, out.Key, c)
	}
	for position, column := range row.Columns {
		isNew := s.allColumns && column >= len(s.plan.Outputs)
		if !row.Cells[position].IsBlank() && (isNew || slices.Contains(moved, position)) {
			object = sheet.AppendMember(object, s.addedKey(row, column), row.Cells[position])
		}
	}
	s.emit(object)
	return nil
}

func (s *selection) addedKey(row table.Row, column int) string {
	if s.added[column] == "" {
		c := s.source.Columns[column]
		s.result.Columns = rowquery.Distinct(append(s.result.Columns, c.Key))
		s.added[column] = s.result.Columns[len(s.result.Columns)-1]
		if c.Unsure {
			s.note("From row %d, %s has the cells that may belong to a masked column, "+
				"since their row is ragged or follows a second header.", row.Number, s.added[column])
		}
	}
	return s.added[column]
}
