package filesrc

import (
	"encoding/json"
	"errors"
	"fmt"
	"strings"

	"golang.org/x/text/unicode/norm"

	"github.com/redactkit/redactkit/filesrc/internal/value"
	"github.com/redactkit/redactkit/internal/names"
	"github.com/redactkit/redactkit/internal/tabular/rowquery"
	"github.com/redactkit/redactkit/internal/tabular/sheet"
	"github.com/redactkit/redactkit/internal/tabular/table"
)

// A test is one condition. As in SQL, a blank cell meets only "= null".
type test func(table.Row) (bool, error)

func (s *selection) newTest(c rowquery.Condition) test {
	if c.Op == "=" || c.Op == "in" {
		// It never fails, since an error would say something about a masked value.
		isOne := s.oneOf(c.Values)
		return func(row table.Row) (bool, error) {
			cell, _ := s.cell(row, c.Column)
			return isOne(cell), nil
		}
	}
	meets := s.comparison(c)
	return func(row table.Row) (bool, error) {
		cell, err := s.sureCell(row, c.Column)
		if err != nil || cell.IsBlank() {
			return false, err
		}
		met, err := meets(cell)
		if err != nil {
			return false, s.refuse(row, c.Column, err)
		}
		return met, nil
	}
}

// oneOf compares as numbers where either side is one, and otherwise as text,
// so that "007" is not "7".
func (s *selection) oneOf(values []any) func(sheet.Cell) bool {
	texts := map[string]bool{}
	booleans := map[string]bool{}
	numbers := map[string]bool{} // true for one that was given as a number, and false for one in a string
	anyNumber := false
	for _, v := range values {
		switch v := v.(type) {
		case nil:
			texts[""] = true
		case bool:
			booleans[fmt.Sprint(v)] = true
		default:
			text := value.Plain(fmt.Sprint(v))
			_, isNumber := v.(json.Number)
			if n, err := value.Number(text, false); err == nil {
				numbers[n.String()] = numbers[n.String()] || isNumber
				anyNumber = anyNumber || isNumber
			}
			texts[text] = true
		}
	}
	return func(c sheet.Cell) bool {
		text := value.Plain(c.Text)
		if texts[text] || len(booleans) > 0 && booleans[strings.ToLower(text)] {
			return true
		}
		if !anyNumber && (c.Kind != sheet.Number || len(numbers) == 0) {
			return false
		}
		n, err := value.OfCell(c, s.decimalComma())
		if err != nil {
			return false
		}
		isNumber, listed := numbers[n.String()]
		return isNumber || listed && c.Kind == sheet.Number
	}
}

func (s *selection) comparison(c rowquery.Condition) func(sheet.Cell) (bool, error) {
	given := fmt.Sprint(c.Values[0])
	switch c.Op {
	case "!=":
		isOne := s.oneOf(c.Values)
		return func(cell sheet.Cell) (bool, error) { return !isOne(cell), nil }
	case "like":
		pattern := strings.ToLower(norm.NFC.String(given))
		return func(cell sheet.Cell) (bool, error) {
			if len(pattern)*len(cell.Text) > 1<<26 {
				return false, errors.New("is too long for so long a pattern")
			}
			return names.Match(pattern, strings.ToLower(value.Plain(cell.Text)), '%', '_'), nil
		}
	}
	bound, unclear := value.Parse(given, false)
	return func(cell sheet.Cell) (bool, error) {
		if unclear != nil {
			return false, fmt.Errorf("cannot be compared with the filter's value, which %w", unclear)
		}
		v, err := value.Parse(cell.Text, s.decimalComma())
		if err != nil {
			return false, err
		}
		order, err := v.Compare(bound)
		return order < 0 && c.Op[0] == '<' || order > 0 && c.Op[0] == '>' || order == 0 && len(c.Op) == 2, err
	}
}
