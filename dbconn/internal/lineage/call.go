package lineage

import (
	"regexp"
	"slices"
	"strings"
)

// Call is for a built-in function or an operator other than equality. The name is in lower case.
// Besides the engines' own names it takes "isnull" for IS [NOT] NULL, and "like" for any LIKE.
func (a *Analysis) Call(name string, args ...Value) Value {
	if v, ok := a.coarse(name, args); ok {
		return v
	}
	if keys, ok := extractedKeys(name, args); ok {
		return a.Extract(args[0], keys, name == "->>" || strings.HasSuffix(name, "_text") || name == "json_value")
	}
	if len(args) == 0 {
		return Value{IsFigure: name == "count"}
	}
	if v, ok := a.keepingWhole(name, args); ok {
		return v
	}
	return a.examine(describe(name), strings.Contains(name, "json") || strings.HasPrefix(name, "->"), args)
}

func describe(name string) string {
	if strings.ContainsFunc(name, func(r rune) bool { return 'a' <= r && r <= 'z' }) {
		return strings.ToUpper(name)
	}
	return "the operator " + name
}

// keepingWhole handles the functions that pass masked values on whole, or show nothing of them.
func (a *Analysis) keepingWhole(name string, args []Value) (Value, bool) {
	first := args[0]
	rest := args[1:]
	switch name {
	case "count", "isnull", "grouping":
		return a.count(args), true
	case "coalesce", "ifnull", "nvl":
		return a.Either(args...), true
	case "if", "iif":
		if len(args) > 3 { // SQLite reads further arguments as further conditions
			return Value{}, false
		}
		return a.When(a.Examine("using it as a condition", first), a.Either(rest...)), true
	case "nullif":
		if len(rest) != 1 {
			return Value{}, false
		}
		a.Equal(first, rest[0])
		return a.Select(first), true
	case "||", "concat":
		return a.concat(args), true
	case "concat_ws":
		return a.concat(append(slices.Repeat(args[:1], max(len(rest)-1, 1)), rest...)), true
	case "lower", "upper", "lcase", "ucase", "trim", "btrim", "ltrim", "rtrim":
		return tidied(name, first), len(args) == 1 && first.IsMasked() && first.typ == Text
	case "json_unquote", "json", "::json":
		if len(args) != 1 || first.IsMasked() && first.typ != JSON {
			return Value{}, false
		}
		if name == "json_unquote" {
			first.typ = Text
		}
		return a.Select(first), true
	case "min", "max":
		if len(args) != 1 {
			return Value{}, false
		}
		a.Sort(first)
		return a.OtherRow(first), true
	case "any_value", "first_value", "last_value", "nth_value":
		return a.When(a.Examine(describe(name), rest...), a.OtherRow(first)), true
	case "lag", "lead":
		offset := a.Examine(describe(name), rest[:min(len(rest), 1)]...)
		choices := append([]Value{a.OtherRow(first)}, rest[min(len(rest), 1):]...)
		return a.When(offset, a.Either(choices...)), true
	case "string_agg", "group_concat", "array_agg", "json_agg", "jsonb_agg", "json_arrayagg", "json_group_array":
		list := a.concat(args)
		return opaque(list), true
	}
	return Value{}, false
}

func (a *Analysis) count(args []Value) Value {
	for _, v := range args {
		a.Select(v)
	}
	return Value{IsFigure: true, typ: Number}
}

// When is for a result that depends on a condition. Only in a view can a condition be masked.
func (a *Analysis) When(condition, result Value) Value {
	if condition.IsMasked() {
		return opaque(condition, result)
	}
	return result
}

// tidied returns a masked text in one letter case, or without its outer spaces.
func tidied(name string, v Value) Value {
	if strings.HasSuffix(name, "trim") {
		v.row = 0 // positions in it are no longer those in the stored value
	}
	return v
}

// A concatenation within these limits stays far below any length at which an engine cuts a sort key.
const (
	maxParts   = 16
	maxPadding = 64
)

// separator matches a literal that cannot be sorted among letters and digits.
var separator = regexp.MustCompile(`^[\p{P}\p{Z}\p{S}]*$`)

func (a *Analysis) concat(args []Value) Value {
	args = slices.DeleteFunc(slices.Clone(args), Value.IsNull)
	made := opaque(args...)
	if !made.IsMasked() {
		return a.Examine("concatenation", args...)
	}
	made.typ = Text
	made.row = commonRow(args)
	made.canSort = true
	made.canMatch = true
	for _, v := range args {
		switch {
		case v.IsMasked():
			v = a.Select(v)
			// As text, a number would sort by its first digit.
			made.canSort = made.canSort && v.isWhole() && v.typ == Text
			made.canMatch = made.canMatch && v.canMatch
			made.isMixed = made.isMixed || v.isMixed
			made.parts += v.parts
			made.padding += v.padding
		case v.kind == literal && separator.MatchString(v.literal):
			made.padding += len(v.literal)
		case a.mayStandBeside(made, v):
			made.canSort = false
			made.isMixed = true
			made.padding += len(v.literal)
		default:
			return a.refuse("concatenating it with computed values, or with another table's unmasked ones",
				"Select them as separate columns", args...)
		}
	}
	if made.parts > maxParts || made.padding > maxPadding || !made.canMatch {
		return opaque(made)
	}
	return made
}
