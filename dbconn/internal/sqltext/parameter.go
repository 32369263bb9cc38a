package sqltext

import (
	"slices"
	"strconv"
	"strings"
)

// Placeholder spells the parameter with a number, from 1.
func (d Dialect) Placeholder(number int) string {
	switch d {
	case Postgres:
		return "$" + strconv.Itoa(number)
	case SQLite:
		return "?" + strconv.Itoa(number)
	default:
		return "?"
	}
}

// WithParameters returns the statement with a parameter for the token at each of some places, in rising order.
func (s Statement) WithParameters(d Dialect, places []int) Statement {
	var text strings.Builder
	tokens := slices.Clone(s.Tokens)
	copied := 0
	for i, t := range s.Tokens {
		text.WriteString(s.Text[copied:t.Start])
		spelling := s.Text[t.Start:t.End]
		number, isParameter := slices.BinarySearch(places, i)
		if isParameter {
			text.WriteByte(' ') // so that it runs into no word
			spelling = d.Placeholder(number+1) + " "
			tokens[i] = Token{Kind: Parameter}
		}
		tokens[i].Start = text.Len()
		text.WriteString(spelling)
		tokens[i].End = text.Len()
		copied = t.End
	}
	return Statement{text.String(), tokens}
}

// ParameterOffsets returns where each parameter stands in the text.
func (s Statement) ParameterOffsets() []int {
	var offsets []int
	for _, t := range s.Tokens {
		if t.Kind == Parameter {
			offsets = append(offsets, t.Start)
		}
	}
	return offsets
}

// IgnoringCase returns the text with lower() around both sides of the comparisons that the chosen
// parameters stand in: x = ?, x <> ?, ? = x and x IN (…). Any other comparison stays exact.
func (s Statement) IgnoringCase(chosen []bool) string {
	wrapped := map[span]bool{}
	number := 0
	for i, t := range s.Tokens {
		if t.Kind != Parameter {
			continue
		}
		if chosen[number] {
			for _, operand := range s.comparisonAt(i) {
				wrapped[operand] = true
			}
		}
		number++
	}
	opens := make([]int, len(s.Tokens))
	closes := make([]int, len(s.Tokens))
	for operand := range wrapped {
		opens[operand.first]++
		closes[operand.last]++
	}
	var text strings.Builder
	copied := 0
	for i, t := range s.Tokens {
		text.WriteString(s.Text[copied:t.Start] + strings.Repeat(" lower(", opens[i]))
		text.WriteString(s.Text[t.Start:t.End] + strings.Repeat(")", closes[i]))
		copied = t.End
	}
	return text.String()
}

// A span is the places of an operand's first and last tokens.
type span struct{ first, last int }

// comparisonAt returns the operands of the comparison around a parameter, or nil.
func (ts Tokens) comparisonAt(i int) []span {
	operands := []span{{i, i}}
	var end int
	switch {
	case ts.At(i-2).Is("!") && ts.At(i-1).Is("="), ts.At(i-2).Is("<") && ts.At(i-1).Is(">"):
		end = i - 3
	case ts.At(i - 1).Is("="):
		end = i - 2
	case ts.At(i+1).Is("=") && ts.At(i+2).IsName():
		last := i + 2
		for ts.At(last+1).Is(".") && ts.At(last+2).IsName() {
			last += 2
		}
		if after := ts.At(last + 1); after.Kind == Symbol && !after.Is(")", ",") || after.Is("collate") || ts[i+2].Is("case") {
			return nil
		}
		return append(operands, span{i + 2, last})
	default:
		operands, end = ts.listAt(i)
	}
	first := ts.operandStart(end)
	if first < 0 {
		return nil
	}
	return append(operands, span{first, end})
}

// listAt returns the members of the IN list of strings and parameters around a place, and where the
// operand before it ends. That is -1 if there is no such list.
func (ts Tokens) listAt(i int) (members []span, end int) {
	isMember := func(t Token) bool { return t.Kind == Parameter || t.Kind == String }
	for ts.At(i-1).Is(",") && isMember(ts.At(i-2)) {
		i -= 2
	}
	if !ts.At(i-1).Is("(") || !ts.At(i-2).Is("in") {
		return nil, -1
	}
	end = i - 3
	if ts.At(end).Is("not") {
		end--
	}
	for members = []span{{i, i}}; ts.At(i+1).Is(",") && isMember(ts.At(i+2)); i += 2 {
		members = append(members, span{i + 2, i + 2})
	}
	if !ts.At(i + 1).Is(")") {
		return nil, -1
	}
	return members, end
}

// operandStart returns where the column, call or concatenation that ends at a place starts, or -1.
func (ts Tokens) operandStart(end int) int {
	depth := 0
	for i := end; i >= 0; i-- {
		switch t := ts[i]; {
		case t.Is(")"):
			depth++
		case depth > 0 && t.Is("("):
			depth--
		case depth > 0:
		case t.Is("(", ",", "where", "and", "or", "not", "on", "having", "when", "select"):
			return i + 1
		case t.Kind == Symbol && !t.Is(".", "|", "-", ">", "#"), t.Is("end", "collate", "then", "else", "by", "distinct"):
			return -1
		}
	}
	return -1
}
