package filesrc

import (
	"fmt"
	"math/big"
	"strconv"
	"strings"

	"github.com/redactkit/redactkit/filesrc/internal/value"
	"github.com/redactkit/redactkit/internal/tabular/rowquery"
	"github.com/redactkit/redactkit/internal/tabular/sheet"
	"github.com/redactkit/redactkit/internal/tabular/table"
)

const (
	maxOffsetGroups = 1_000_000
	maxRowsInNote   = 10
)

// A total is one output of one group.
type total struct {
	count int64
	sum   big.Rat
	// cell is the group's own, or the least or greatest so far.
	cell sheet.Cell
	best value.Value
}

// groups keeps totals only for the groups on the page.
type groups struct {
	skip, limit, outputs int
	byKey                map[string][]total // nil for a group before the page
	page                 [][]total
	more                 bool
}

// find returns a group's totals, or nil if it is not on the page.
func (g *groups) find(key []byte) []total {
	totals, seen := g.byKey[string(key)]
	switch {
	case seen:
	case len(g.byKey) < g.skip:
		g.byKey[string(key)] = nil
	case len(g.page) == g.limit:
		g.more = true
	default:
		totals = make([]total, g.outputs)
		g.byKey[string(key)] = totals
		g.page = append(g.page, totals)
	}
	return totals
}

// aggregate gives the groups in the order of their first rows, which says
// nothing about a masked value.
func (s *selection) aggregate() error {
	if s.skip > maxOffsetGroups {
		return fmt.Errorf("with group_by, offset is at most %d", maxOffsetGroups)
	}
	g := &groups{skip: s.skip, limit: s.limit, outputs: len(s.plan.Outputs), byKey: map[string][]total{}}
	if len(s.plan.Groups) == 0 {
		g.find(nil)
	}
	var leftOut []string
	err := s.each(func(row table.Row) error {
		if !value.IsTotals(row.Row, s.decimalComma()) {
			return s.addRow(g, row)
		}
		if len(leftOut) < maxRowsInNote {
			leftOut = append(leftOut, strconv.Itoa(row.Number))
		}
		return nil
	})
	if err != nil {
		return err
	}
	if leftOut != nil {
		s.note("Rows that are themselves totals are left out: %s.", strings.Join(leftOut, ", "))
	}
	s.skip = 0
	for i := 0; i < len(g.page) && s.hasRoom(); i++ {
		object := []byte{'{'}
		for j, out := range s.plan.Outputs {
			object = sheet.AppendMember(object, out.Key, g.page[i][j].result(out.Fn))
		}
		s.emit(object)
	}
	s.result.Truncated = s.result.Truncated || g.more
	return nil
}

func (s *selection) addRow(g *groups, row table.Row) error {
	var key []byte
	for _, column := range s.plan.Groups {
		c, err := s.sureCell(row, column)
		if err != nil {
			return err
		}
		c.Text = value.Plain(c.Text)
		key = sheet.AppendValue(key, c)
	}
	totals := g.find(key)
	for i := range totals {
		if err := s.add(&totals[i], s.plan.Outputs[i], row); err != nil {
			return err
		}
	}
	return nil
}

func (s *selection) add(t *total, out rowquery.Output, row table.Row) error {
	if out.Column < 0 {
		t.count++
		return nil
	}
	c, err := s.sureCell(row, out.Column)
	isSum := out.Fn == "sum" || out.Fn == "avg"
	switch {
	case out.Fn == "" && t.count == 0:
		t.cell = c
		t.cell.Text = strings.Clone(c.Text)
	case out.Fn == "" || c.IsBlank() || isSum && c.Repeated: // a merged number counts once
		return nil
	case out.Fn == "count":
	case err != nil:
		return err
	case isSum:
		n, err := value.OfCell(c, s.decimalComma())
		if err != nil {
			return s.refuse(row, out.Column, err)
		}
		t.sum.Add(&t.sum, n)
	default:
		if err := t.keepExtreme(c, out.Fn == "min", s.decimalComma()); err != nil {
			return s.refuse(row, out.Column, err)
		}
	}
	t.count++
	return nil
}

func (t *total) keepExtreme(c sheet.Cell, least, decimalComma bool) error {
	c.Text = strings.Clone(c.Text)
	v, err := value.Parse(c.Text, decimalComma)
	if err != nil {
		return err
	}
	if t.count > 0 {
		order, err := v.Compare(t.best)
		if err != nil || order == 0 || (order < 0) != least {
			return err
		}
	}
	t.cell = c
	t.best = v
	return nil
}

func (t *total) result(fn string) sheet.Cell {
	switch {
	case fn == "count":
		return sheet.Cell{Text: strconv.FormatInt(t.count, 10), Kind: sheet.Number}
	case t.count == 0:
		return sheet.Cell{}
	case fn == "sum":
		return value.Decimal(&t.sum)
	case fn == "avg":
		return value.Decimal(new(big.Rat).Quo(&t.sum, big.NewRat(t.count, 1)))
	case t.best.Number != nil && t.cell.Display != sheet.Code:
		return value.Decimal(t.best.Number)
	}
	return t.cell
}
