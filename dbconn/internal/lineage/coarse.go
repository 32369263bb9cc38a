package lineage

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode/utf8"
)

// Coarse is the part of a masked column's values that the operator lets queries see. The zero Coarse is none.
type Coarse struct {
	// Domain is what follows the @ of a mail address, and Year that of a date.
	Domain, Year bool
	// Prefix is a number of leading characters.
	Prefix int
}

// ParseCoarse reads "domain", "year" or "prefix:N".
func ParseCoarse(text string) (Coarse, error) {
	if text == "domain" || text == "year" {
		return Coarse{Domain: text == "domain", Year: text == "year"}, nil
	}
	digits, isPrefix := strings.CutPrefix(text, "prefix:")
	length, err := strconv.Atoi(digits)
	if !isPrefix || err != nil || length < 1 {
		return Coarse{}, errors.New(`must be "domain", "year", or "prefix:" and a number of characters`)
	}
	return Coarse{Prefix: length}, nil
}

// advice tells the LLM how to ask for the coarse view.
func (c Coarse) advice() string {
	switch {
	case c.Domain:
		return " Its mail domain is open: use LIKE '%@example.com', or split_part(x, '@', 2) on PostgreSQL, " +
			"substring_index(x, '@', -1) on MySQL, substr(x, instr(x, '@') + 1) on SQLite."
	case c.Year:
		return " Its year is open: use extract(year FROM x), or strftime('%Y', x) on SQLite."
	case c.Prefix > 0:
		return fmt.Sprintf(" Its first %d characters are open: use substr(x, 1, %d).", c.Prefix, c.Prefix)
	}
	return ""
}

// An atSign is a step on the way to substr(x, instr(x, '@') + 1). The position tells the length
// of the name before it, so it is masked, and good for nothing but the next step.
type atSign uint8

const (
	noAtSign        atSign = iota
	atSignOrZero           // instr(x, '@')
	atSignOrNull           // nullif(instr(x, '@'), 0)
	afterAtOrStart         // instr(x, '@') + 1, which for a value with no @ is its start
	afterAtOrAbsent        // nullif(instr(x, '@'), 0) + 1
)

func (v Value) is(texts ...string) bool {
	return v.kind == literal && slices.Contains(texts, v.literal)
}

// allows reports whether the value is a single masked one, whose every column has a coarse view that passes the test.
func (v Value) allows(test func(Coarse) bool) bool {
	return v.isSingle() && !slices.ContainsFunc(v.Masked, func(c *Column) bool { return !test(c.Coarse) })
}

func (v Value) allowsDomain() bool { return v.allows(func(c Coarse) bool { return c.Domain }) }
func (v Value) allowsYear() bool   { return v.allows(func(c Coarse) bool { return c.Year }) }

func (v Value) allowsPrefix(length int) bool {
	return length > 0 && v.allows(func(c Coarse) bool { return length <= c.Prefix })
}

// coarse handles the calls that show no more of a masked value than its coarse view.
func (a *Analysis) coarse(name string, args []Value) (Value, bool) {
	if len(args) == 0 || len(args) > 3 {
		return Value{}, false
	}
	if step, ok := stepToDomain(name, args); ok {
		return step, true
	}
	return Value{IsFigure: true}, a.isDomain(name, args) || isYear(name, args) || isPrefix(name, args)
}

func stepToDomain(name string, args []Value) (Value, bool) {
	if len(args) != 2 {
		return Value{}, false
	}
	x := args[0]
	y := args[1]
	if x.kind == literal && (name == "locate" || name == "position" || name == "+") {
		x, y = y, x
	} else if name == "locate" {
		return Value{}, false
	}
	next := Value{Masked: x.Masked, row: x.row}
	switch {
	case slices.Contains([]string{"instr", "strpos", "locate", "position"}, name) && y.is("@") && x.allowsDomain():
		next.atSign = atSignOrZero
	case name == "nullif" && x.atSign == atSignOrZero && y.is("0"):
		next.atSign = atSignOrNull
	case name == "+" && x.atSign == atSignOrZero && y.is("1"):
		next.atSign = afterAtOrStart
	case name == "+" && x.atSign == atSignOrNull && y.is("1"):
		next.atSign = afterAtOrAbsent
	}
	return next, next.atSign != noAtSign
}

func (a *Analysis) isDomain(name string, args []Value) bool {
	x := args[0]
	if len(args) < 2 || !x.allowsDomain() {
		return false
	}
	y := args[1]
	switch name {
	case "like":
		return len(args) == 2 && y.kind == literal && a.isDomainPattern(x, y.literal)
	case "split_part":
		return len(args) == 3 && y.is("@") && args[2].is("2")
	case "substring_index":
		return len(args) == 3 && y.is("@") && args[2].is("-1") && a.allHaveAtSign(x)
	case "regexp_substr":
		return len(args) == 2 && y.is("@.*", "@.+", "@.*$", "@.+$")
	case "substring_regexp":
		return y.is("@(.*)", "@(.+)", "@(.*)$", "@(.+)$")
	case "substr", "substring", "mid":
		isSameValue := len(args) == 2 && x.row != 0 && x.row == y.row && len(x.Masked) == 1 && slices.Equal(x.Masked, y.Masked)
		return isSameValue && (y.atSign == afterAtOrAbsent || y.atSign == afterAtOrStart && a.allHaveAtSign(x))
	}
	return false
}

// isDomainPattern accepts '%@…', and a plain ending such as '%.edu', which cannot reach back past the @.
func (a *Analysis) isDomainPattern(x Value, pattern string) bool {
	ending, ok := strings.CutPrefix(pattern, "%")
	return ok && (strings.HasPrefix(ending, "@") || !strings.ContainsAny(ending, `%_@\`) && a.allHaveAtSign(x))
}

// allHaveAtSign guards the expressions that would take a value with no @ for a domain.
func (a *Analysis) allHaveAtSign(x Value) bool {
	for _, c := range x.Masked {
		lacks, err := a.Catalog.LacksAtSign(c)
		a.Fail(err)
		if lacks && !a.InView() {
			a.Fail(&Refusal{fmt.Sprintf("%s is masked, and some of its values have no @, which this expression would show. "+
				"Use LIKE '%%@example.com', or substr(x, nullif(instr(x, '@'), 0) + 1); "+
				"on PostgreSQL, split_part(x, '@', 2)", c)})
		}
		if lacks {
			return false
		}
	}
	return true
}

func isYear(name string, args []Value) bool {
	if len(args) != 2 {
		return name == "year" && len(args) == 1 && args[0].allowsYear()
	}
	switch name {
	case "extract", "date_part", "date_trunc":
		return args[0].is("year", "YEAR") && args[1].allowsYear()
	case "strftime":
		return args[0].is("%Y") && args[1].allowsYear()
	case "date_format":
		return args[1].is("%Y") && args[0].allowsYear()
	case "to_char":
		return args[1].is("YYYY", "yyyy") && args[0].allowsYear()
	}
	return false
}

func isPrefix(name string, args []Value) bool {
	last := args[len(args)-1]
	if last.kind != literal {
		return false
	}
	length, _ := strconv.Atoi(last.literal) // 0 is no length
	switch name {
	case "left":
		return len(args) == 2 && args[0].allowsPrefix(length)
	case "substr", "substring", "mid":
		return len(args) == 3 && args[1].is("1") && args[1].typ == Number && args[0].allowsPrefix(length)
	case "like":
		start, ok := strings.CutSuffix(last.literal, "%")
		return ok && len(args) == 2 && !strings.ContainsAny(start, `%\`) && args[0].allowsPrefix(utf8.RuneCountInString(start))
	}
	return false
}
