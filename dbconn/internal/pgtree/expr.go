package pgtree

import (
	"errors"
	"slices"
	"strings"

	"github.com/redactkit/redactkit/dbconn/internal/lineage"
)

func (f *follower) values(s *scope, nodes []*Node) []lineage.Value {
	values := make([]lineage.Value, len(nodes))
	for i, n := range nodes {
		values[i] = f.value(s, n)
	}
	return values
}

func (f *follower) value(s *scope, n *Node) lineage.Value {
	if n == nil || n.Type == "" && n.Items == nil || !f.Step() {
		return lineage.Value{}
	}
	switch n.Type {
	case "VAR":
		return f.column(s.up(n.Int("varlevelsup")), n.Int("varno"), n.Int("varattno"))
	case "CONST":
		return constant(n)
	case "PARAM":
		return f.parameter(s, n)
	case "CASETESTEXPR":
		return s.operand
	case "RELABELTYPE", "COLLATEEXPR": // the same bytes under another type or collation
		return f.value(s, n.Get("arg"))
	case "COERCEVIAIO":
		return f.castByText(s, n)
	case "NULLTEST":
		return f.Call("isnull", f.value(s, n.Get("arg")))
	case "GROUPINGFUNC":
		return f.Call("grouping", f.values(s, n.List("args"))...)
	case "COALESCEEXPR":
		return f.Either(f.values(s, n.List("args"))...)
	case "CASEEXPR":
		return f.caseValue(s, n)
	case "OPEXPR", "DISTINCTEXPR", "NULLIFEXPR":
		return f.operator(s, n)
	case "SCALARARRAYOPEXPR":
		return f.anyOf(s, n)
	case "FUNCEXPR":
		return f.function(s, n)
	case "AGGREF", "WINDOWFUNC":
		return f.aggregate(s, n)
	case "SUBLINK":
		return f.sublink(s, n)
	case "QUERY":
		return f.Examine("this subquery", f.query(n, s)...)
	case "COERCETODOMAIN":
		if !f.InView() { // a domain's check can call anything
			f.Fail(errors.New("a cast to a domain is not allowed; cast to its base type"))
		}
	}
	return f.unknown(s, n)
}

func (f *follower) unknown(s *scope, n *Node) lineage.Value {
	for _, field := range []string{"funcid", "opfuncid", "aggfnoid", "winfnoid"} {
		if n.Get(field) != nil {
			f.name(n.Int(field), field == "opfuncid")
		}
	}
	return f.Examine("this expression", f.values(s, n.Items)...)
}

func (f *follower) name(oid int64, isImplied bool) string {
	name, err := f.schema.Function(oid, isImplied)
	f.Fail(err)
	return name
}

// The server's ParamKind.
const (
	parameterBound   = 0
	parameterSublink = 2
)

func (f *follower) parameter(s *scope, n *Node) lineage.Value {
	id := int(n.Int("paramid"))
	switch kind := n.Int("paramkind"); {
	case kind == parameterBound:
		return lineage.Token(id)
	case kind == parameterSublink && 1 <= id && id <= len(s.subquery):
		return s.subquery[id-1]
	}
	f.Fail(errTree)
	return lineage.Value{}
}

// castByText is for a cast through a type's text form. Only that of a document to JSON keeps its places.
func (f *follower) castByText(s *scope, n *Node) lineage.Value {
	arg := f.value(s, n.Get("arg"))
	if TypeOf(n.Int("resulttype")) == lineage.JSON {
		return f.Call("::json", arg)
	}
	if n.Int("coerceformat") == implicitCast && TypeOf(n.Int("resulttype")) == lineage.Text {
		return f.Call("concat", arg)
	}
	return f.Examine("a cast", arg)
}

func (f *follower) caseValue(s *scope, n *Node) lineage.Value {
	inner := *s
	if n.Get("arg") != nil {
		inner.operand = f.value(s, n.Get("arg"))
	}
	var conditions []lineage.Value
	results := []lineage.Value{f.value(s, n.Get("defresult"))}
	for _, when := range n.List("args") {
		conditions = append(conditions, f.value(&inner, when.Get("expr")))
		results = append(results, f.value(s, when.Get("result")))
	}
	return f.When(f.Examine("using it as a condition", conditions...), f.Either(results...))
}

// symbol returns the symbol of a node's operator, or words that no rule knows if someone wrote the operator.
func (f *follower) symbol(n *Node) string {
	isBuiltIn := f.name(n.Int("opfuncid"), true) != ""
	symbol, err := f.schema.Operator(n.Int("opno"))
	f.Fail(err)
	if !isBuiltIn {
		return "the custom operator " + symbol
	}
	return symbol
}

func (f *follower) operator(s *scope, n *Node) lineage.Value {
	symbol := f.symbol(n)
	operands := n.List("args")
	args := f.values(s, operands)
	if len(args) != 2 {
		return f.Examine("the operator "+symbol, args...)
	}
	switch symbol {
	case "=", "<>":
		if n.Is("NULLIFEXPR") {
			return f.Call("nullif", args...)
		}
		return f.Equal(args[0], args[1])
	case "~~", "~~*", "!~~", "!~~*":
		return f.Call("like", args...)
	case "->", "->>", "#>", "#>>":
		name := "json_extract_path"
		if strings.HasSuffix(symbol, ">>") {
			name += "_text"
		}
		if symbol[0] == '#' {
			args = append(args[:1], f.elements(s, operands[1])...)
		}
		return f.Call(name, args...)
	case "||":
		if TypeOf(n.Int("opresulttype")) != lineage.Text { // arrays, documents or bytes
			return f.Examine("the operator ||", args...)
		}
	}
	return f.Call(symbol, args...)
}

// anyOf is for IN with a list, and for ANY and ALL over an array.
func (f *follower) anyOf(s *scope, n *Node) lineage.Value {
	symbol := f.symbol(n)
	operands := n.List("args")
	if len(operands) != 2 || symbol != "=" && symbol != "<>" {
		return f.Examine("ANY or ALL", f.values(s, operands)...)
	}
	left := f.value(s, operands[0])
	var results []lineage.Value
	for _, element := range f.elements(s, operands[1]) {
		results = append(results, f.Equal(left, element))
	}
	return f.Examine("a comparison", results...)
}

// elements returns those of an array that the statement spells out, and else one value for them all.
func (f *follower) elements(s *scope, array *Node) []lineage.Value {
	isRelabelled := array.Is("ARRAYCOERCEEXPR") && array.Get("elemexpr").Is("RELABELTYPE") &&
		array.Get("elemexpr").Get("arg").Is("CASETESTEXPR")
	if isRelabelled {
		array = array.Get("arg")
	}
	if array.Is("ARRAYEXPR") && array.Text("multidims") != "true" {
		return f.values(s, array.List("elements"))
	}
	if texts, ok := textArray(array); ok {
		return texts
	}
	return []lineage.Value{f.Examine("an array", f.value(s, array))}
}

// The server's CoercionForm.
const (
	explicitCast = 1
	implicitCast = 2
)

// widening lists the implicit casts that keep a value whole, and in its order.
var widening = []string{"text", "bpchar", "int4", "int8", "numeric", "float8", "timestamp", "timestamptz"}

func (f *follower) function(s *scope, n *Node) lineage.Value {
	format := n.Int("funcformat")
	isCast := format == explicitCast || format == implicitCast
	name := f.name(n.Int("funcid"), isCast)
	operands := n.List("args")
	if last := len(operands) - 1; n.Text("funcvariadic") == "true" && last >= 0 && strings.Contains(name, "_extract_path") {
		args := append(f.values(s, operands[:last]), f.elements(s, operands[last])...)
		return f.Call(strings.Replace(name, "jsonb", "json", 1), args...)
	}
	args := f.values(s, operands)
	switch {
	case format == implicitCast && len(args) == 1 && slices.Contains(widening, name):
		return args[0]
	case isCast:
		return f.Examine("a cast", args...)
	case name == "" || n.Text("funcvariadic") == "true":
		return f.Examine("this function", args...)
	case name == "substring" && len(args) == 2 && args[1].Type() == lineage.Text:
		name = "substring_regexp"
	}
	return f.Call(name, args...)
}

func (f *follower) aggregate(s *scope, n *Node) lineage.Value {
	name := f.name(n.Int("aggfnoid")+n.Int("winfnoid"), false) // a node has one of the two
	filter := f.Examine("using it as a condition", f.value(s, n.Get("aggfilter")))
	args := f.values(s, n.List("aggdirectargs"))
	for _, arg := range n.List("args") {
		if !arg.Is("TARGETENTRY") {
			args = append(args, f.value(s, arg))
			continue
		}
		v := f.value(s, arg.Get("expr"))
		if arg.Int("ressortgroupref") != 0 { // DISTINCT or ORDER BY
			f.Sort(v)
		}
		if arg.Text("resjunk") != "true" {
			args = append(args, v)
		}
	}
	if name == "" || n.Is("AGGREF") && n.Text("aggkind") != "n" {
		return f.When(filter, f.Examine("this aggregate", args...))
	}
	return f.When(filter, f.Call(name, args...))
}

// The server's SubLinkType.
const (
	linkExists = 0
	linkScalar = 4
	linkArray  = 6
)

func (f *follower) sublink(s *scope, n *Node) lineage.Value {
	columns := f.query(n.Get("subselect"), s)
	for i, v := range columns {
		columns[i] = f.OtherRow(v)
	}
	switch kind := n.Int("subLinkType"); {
	case kind == linkExists:
		return lineage.Value{}
	case kind == linkScalar && len(columns) == 1:
		return columns[0]
	case kind == linkArray && len(columns) == 1:
		return f.Call("array_agg", columns[0])
	case n.Get("testexpr") == nil:
		return f.Examine("this subquery", columns...)
	}
	test := *s
	test.subquery = columns
	return f.Examine("a comparison", f.value(&test, n.Get("testexpr")))
}
