package filesrc

import (
	"fmt"
	"math/big"
	"slices"
	"strconv"
	"strings"

	"github.com/redactkit/redactkit/internal/names"
	"github.com/redactkit/redactkit/internal/tabular/rowquery"
	"github.com/redactkit/redactkit/internal/tabular/sheet"
	"github.com/redactkit/redactkit/internal/tabular/table"
)

const maxOffsetGroups = 1_000_000

// A total is one output of one group.
type total struct {
	count int64
	sum   big.Rat
	// cell is the group's own, or the least or greatest so far.
	cell sheet.Cell
	best value
}

// aggregate gives the groups in the order of their first rows, which says
// nothing about a masked value. Only those on the page are totalled.
func (s *selection) aggregate() error {
	if s.skip > maxOffsetGroups {
		return fmt.Errorf("with group_by, offset is at most %d", maxOffsetGroups)
	}
	groups, page, more := map[string][]total{}, [][]total{}, false
	find := func(key []byte) []total {
		totals, seen := groups[string(key)]
		switch {
		case seen:
		case len(groups) < s.skip:
			groups[string(key)] = nil
		case len(page) == s.limit:
			more = true
		default:
			totals = make([]total, len(s.plan.Outputs))
			groups[string(key)], page = totals, append(page, totals)
		}
		return totals
	}
	if len(s.plan.Groups) == 0 {
		find(nil)
	}
	var key []byte
	var leftOut []string
	err := s.each(func(row table.Row) error {
		if s.isTotals(row) {
			leftOut = append(leftOut[:min(len(leftOut), 9)], strconv.Itoa(row.Number))
			return nil
		}
		key = key[:0]
		for _, column := range s.plan.Groups {
			c, err := s.sureCell(row, column)
			if err != nil {
				return err
			}
			c.Text = plain(c.Text)
			key = table.AppendValue(key, c)
		}
		totals := find(key)
		for i := range totals {
			if err := s.add(&totals[i], s.plan.Outputs[i], row); err != nil {
				return err
			}
		}
		return nil
	})
	if leftOut != nil {
		s.note("Rows that are themselves totals are left out: %s.", strings.Join(leftOut, ", "))
	}
	s.skip = 0
	for i := 0; i < len(page) && s.hasRoom(); i++ {
		object := []byte{'{'}
		for j, out := range s.plan.Outputs {
			object = table.AppendMember(object, out.Key, page[i][j].result(out.Fn))
		}
		s.emit(object)
	}
	s.result.Truncated = s.result.Truncated || more
	return err
}

// isTotals recognises a row of a label such as "Total" and nothing else but numbers.
func (s *selection) isTotals(row table.Row) bool {
	first := slices.IndexFunc(row.Cells, func(c sheet.Cell) bool { return !c.IsBlank() })
	if label := row.Cells[first].Text; len(label) > 16 || label[0]-'0' < 10 || !slices.Contains(
		[]string{"total", "totals", "subtotal", "grandtotal", "合計", "総計", "總計", "小計"}, strings.TrimRight(strings.ReplaceAll(names.Fold(label), " ", ""), ":")) {
		return false
	}
	return row.Width() > first+1 && !slices.ContainsFunc(row.Cells[first+1:], func(c sheet.Cell) bool {
		_, err := s.number(c)
		return err != nil && !c.IsBlank()
	})
}

func (s *selection) add(t *total, out rowquery.Output, row table.Row) error {
	if out.Column < 0 {
		t.count++
		return nil
	}
	c, err := s.sureCell(row, out.Column)
	switch {
	case out.Fn == "" && t.count == 0:
		t.cell, t.count = c, 1
		t.cell.Text = strings.Clone(c.Text)
		return nil
	case out.Fn == "" || c.IsBlank():
		return nil
	case out.Fn == "count":
		t.count++
		return nil
	case err != nil:
		return err
	case out.Fn == "sum" || out.Fn == "avg":
		var n *big.Rat
		if n, err = s.number(c); err == nil {
			t.sum.Add(&t.sum, n)
		}
	default:
		c.Text = strings.Clone(c.Text)
		err = t.keepExtreme(c, out.Fn == "min", s.source.Delimiter == ';')
	}
	if t.count++; err != nil {
		return s.refuse(row, out.Column, err)
	}
	return nil
}

func (t *total) keepExtreme(c sheet.Cell, least, decimalComma bool) error {
	v, err := parseValue(c.Text, decimalComma)
	order := 0
	if err == nil && t.count > 0 {
		order, err = v.compare(t.best)
	}
	if t.count == 0 || order != 0 && order < 0 == least {
		t.cell, t.best = c, v
	}
	return err
}

func (t *total) result(fn string) sheet.Cell {
	switch {
	case fn == "count":
		return sheet.Cell{Text: strconv.FormatInt(t.count, 10), Kind: sheet.Number}
	case t.count == 0:
		return sheet.Cell{}
	case fn == "sum":
		return decimal(&t.sum)
	case fn == "avg":
		return decimal(new(big.Rat).Quo(&t.sum, big.NewRat(t.count, 1)))
	case t.best.number != nil:
		return decimal(t.best.number)
	}
	return t.cell
}
