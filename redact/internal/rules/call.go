package rules

import (
	"cmp"
	"iter"
	"slices"
	"strings"

	"github.com/redactkit/redactkit/internal/jsontape"
	"github.com/redactkit/redactkit/internal/names"
)

// A Call is what field rules need to know of a tool's call.
type Call struct {
	// Name is "server.tool" or "tool". An empty Tool means that the tool is not
	// known, so that every field rule applies.
	Name, Tool string
	// Table is set, and Tool is not, for rows that the host says are that table's.
	Table string
	// Args has the arguments as the tool got them, and each later rewriting of them.
	Args []jsontape.Tape
	// Restored are the values that the tool was given.
	Restored []Restored
	// Origins carry a column's rules over to the keys that the tool declared for
	// it. There is one for each table, so that a wide result is walked once.
	Origins []*Binding
	// Computed lists the folded keys that hold no column's values.
	Computed []string
	// Keys has what a database tool declared of its rows' keys, as they are spelt.
	Keys map[string]ResultKey

	// asked is set while [Set.ForColumn] asks about a table.
	asked *askedTable
}

// An askedTable stands in for the argument that names a call's table.
type askedTable struct{ arg, table string }

// AddArgs notes the call's arguments, which are JSON or empty.
func (c *Call) AddArgs(args string) error {
	args = cmp.Or(args, "{}")
	if len(c.Args) > 0 && c.Args[len(c.Args)-1].Src == args {
		return nil
	}
	tape, err := jsontape.Parse(args)
	if err != nil {
		return err
	}
	c.Args = append(c.Args, tape)
	return nil
}

// AddOrigin says that a key of the result's rows holds values of a table's
// column, which the given rules mask.
func (c *Call) AddOrigin(key, table string, policies []*Policy) {
	i := slices.IndexFunc(c.Origins, func(b *Binding) bool { return b.Table == table })
	if i < 0 {
		i = len(c.Origins)
		origin := &Binding{Records: rowsPath}
		origin.Tools = []string{c.Name}
		origin.Table = table
		c.Origins = append(c.Origins, origin)
	}
	for _, by := range policies {
		column := Column{Policy: by, Table: names.FoldTable(table), Keys: []string{names.Fold(key)}}
		c.Origins[i].Columns = append(c.Origins[i].Columns, column)
	}
}

// isCalled takes a name without a server to mean that tool on any server:
// masking too much is the safe mistake. Egress does not.
func (c *Call) isCalled(pattern string) bool {
	return c.Tool == "" || names.Glob(pattern, c.Name) || names.Glob(pattern, c.Tool)
}

// An argument is one value in a call's arguments. A container has no text.
type argument struct {
	text               string
	isScalar, isString bool
}

// arguments yields each value that a tool might take for the named argument. A
// repeated key or another letter case counts, since servers differ on them.
func (c *Call) arguments(name string) iter.Seq[argument] {
	return func(yield func(argument) bool) {
		if c.asked != nil && strings.EqualFold(c.asked.arg, name) {
			yield(argument{text: c.asked.table, isScalar: true, isString: true})
			return
		}
		for i := range c.Args {
			tape := &c.Args[i]
			for key, value := range tape.Members(0) {
				if !strings.EqualFold(tape.Text(key), name) {
					continue
				}
				arg := argument{isScalar: tape.IsScalar(value), isString: tape.Is(value, jsontape.String)}
				if arg.isScalar {
					arg.text = tape.Text(value)
				}
				if !yield(arg) {
					return
				}
			}
		}
	}
}

// meets checks a rule's match_tool and match_args. A nil Call meets a rule that has neither.
func (c *Call) meets(r *PathRule) bool {
	if c == nil {
		return !r.IsTied()
	}
	if c.Table != "" {
		return !r.IsTied() || c.isTableOf(r)
	}
	for name, want := range r.Args {
		if c.Tool != "" && !c.hasArgument(name, want) {
			return false
		}
	}
	return r.Tool == "" || c.isCalled(r.Tool)
}

// isTableOf reports whether a rule's match_args name the call's Table.
func (c *Call) isTableOf(r *PathRule) bool {
	for name, want := range r.Args {
		if GateMatches(name, c.Table, want) {
			return true
		}
	}
	return false
}

func (c *Call) hasArgument(name, want string) bool {
	for arg := range c.arguments(name) {
		if arg.isScalar && GateMatches(name, arg.text, want) {
			return true
		}
	}
	return false
}

// tables returns the folded tables that the call is for, or nil if that cannot be told.
func (c *Call) tables(b *Binding) []string {
	if table := cmp.Or(c.Table, b.Table); table != "" {
		return []string{names.FoldTable(table)}
	}
	var tables []string
	for arg := range c.arguments(b.TableArg) {
		table, ok := b.TableName(arg.text)
		if !ok || !arg.isString {
			return nil
		}
		tables = append(tables, table)
	}
	return tables
}
