// Package shell works out which programs a command line would start, and with
// which words, without starting any. It follows variables, globs, loops, cd,
// pipes and nested shells. What a program would print it can only guess.
package shell

import (
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

const (
	maxScriptBytes = 1 << 20
	maxSteps       = 200_000
	maxDepth       = 100
)

// A Command is one program's start, or with no Name only some redirections.
type Command struct {
	// Name is the program, in lower case and without its folder, and Path is as
	// it was written. Wrappers such as sudo, env and xargs are taken off.
	Name, Path string
	Args       []string
	Dir        string
	// Reads and Writes are the files of its redirections.
	Reads, Writes []string
	// Input is a here-document, or a guess at what is piped in.
	Input string
	// Piped is set if it stands after a pipe.
	Piped bool
}

// A guess returns the words that a command may print. It is a function, because
// find's guess reads folders and is often not needed.
type guess func() []string

func nothing() []string { return nil }

func printing(words ...string) guess { return func() []string { return words } }

// A reader follows a script as a shell would run it, and collects its commands.
type reader struct {
	dir      string
	vars     map[string]string
	getenv   func(string) string
	made     map[string]bool // folders that mkdir will have made
	commands []Command
	steps    int
	depth    int
	piped    bool
	err      error
}

// Bash returns the commands of a script that starts in dir.
func Bash(script, dir string, getenv func(string) string) ([]Command, error) {
	r := &reader{dir: dir, vars: map[string]string{}, getenv: getenv, made: map[string]bool{}}
	r.script(script, nothing)
	return r.commands, r.err
}

func (r *reader) fail(err error) {
	if r.err == nil {
		r.err = err
	}
}

// spend counts work against maxSteps, and reports whether the reading may go on.
func (r *reader) spend(steps int) bool {
	r.steps += steps
	if r.steps > maxSteps || r.depth > maxDepth {
		r.fail(fmt.Errorf("the command comes to more than %d words or %d levels; split it", maxSteps, maxDepth))
	}
	return r.err == nil
}

func (r *reader) script(text string, in guess) guess {
	if len(text) > maxScriptBytes {
		r.fail(fmt.Errorf("the command is longer than %d MiB; split it", maxScriptBytes>>20))
		return nothing
	}
	file, err := syntax.NewParser().Parse(strings.NewReader(text), "")
	if err != nil || !r.spend(len(text)/64) { // the error's text may quote the command
		where := ""
		if mistake, ok := errors.AsType[syntax.ParseError](err); ok {
			where = " at " + mistake.Pos.String()
		}
		r.fail(errors.New("the command does not parse" + where))
		return nothing
	}
	return r.inside(file, in)
}

// inside reads the statements and words directly under a node.
func (r *reader) inside(node syntax.Node, in guess) guess {
	var outputs []guess
	syntax.Walk(node, func(child syntax.Node) bool {
		if child == node {
			return true
		}
		switch child := child.(type) {
		case *syntax.Stmt:
			outputs = append(outputs, r.statement(child, in))
		case *syntax.Assign:
			r.assign(child)
		case *syntax.CmdSubst, *syntax.ProcSubst:
			r.subshell(func() guess { return r.inside(child, nothing) })
		default:
			return true
		}
		return false
	})
	return func() (words []string) {
		for _, output := range outputs {
			words = append(words, output()...)
		}
		return words
	}
}

// subshell reads a body whose changes to the folder and the variables end with it.
func (r *reader) subshell(body func() guess) guess {
	dir := r.dir
	vars := maps.Clone(r.vars)
	r.spend(len(vars) / 16)
	printed := body()
	r.dir = dir
	r.vars = vars
	return printed
}

func (r *reader) statement(s *syntax.Stmt, in guess) guess {
	r.depth++
	defer func() { r.depth-- }()
	if !r.spend(1) {
		return nothing
	}
	c := Command{Dir: r.dir, Piped: r.piped}
	for _, redirect := range s.Redirs {
		in = r.redirect(&c, redirect, in)
	}
	if call, ok := s.Cmd.(*syntax.CallExpr); ok {
		for _, assign := range call.Assigns {
			r.assign(assign)
		}
		return r.call(c, r.fields(call.Args...), in)
	}
	printed := r.compound(s.Cmd, in)
	if c.Writes != nil {
		c.Input = strings.Join(printed(), "\n")
	}
	r.call(c, nil, in)
	return printed
}

func (r *reader) compound(node syntax.Command, in guess) guess {
	switch cmd := node.(type) {
	case nil:
		return nothing
	case *syntax.Subshell:
		return r.subshell(func() guess { return r.inside(cmd, in) })
	case *syntax.BinaryCmd:
		r.depth-- // a long list leans to the left, and is not deep
		defer func() { r.depth++ }()
		if cmd.Op == syntax.Pipe || cmd.Op == syntax.PipeAll {
			piped := r.subshell(func() guess { return r.statement(cmd.X, in) })
			defer func(was bool) { r.piped = was }(r.piped)
			r.piped = true
			return r.subshell(func() guess { return r.statement(cmd.Y, piped) })
		}
	case *syntax.ForClause:
		if loop, ok := cmd.Loop.(*syntax.WordIter); ok {
			return r.each([]string{loop.Name.Value}, r.fields(loop.Items...), cmd.Do)
		}
	case *syntax.WhileClause:
		before := len(r.commands)
		r.inside(&syntax.Block{Stmts: cmd.Cond}, in)
		if at := slices.IndexFunc(r.commands[before:], func(c Command) bool { return c.Name == "read" }); at >= 0 {
			return r.each(r.commands[before+at].Operands(), in(), cmd.Do)
		}
		return r.inside(&syntax.Block{Stmts: cmd.Do}, in)
	}
	return r.inside(node, in)
}

// each reads a loop's body once for each value, and at least once.
func (r *reader) each(names, values []string, body []*syntax.Stmt) guess {
	if len(values) == 0 {
		values = []string{""}
	}
	var printed []string
	for _, value := range values {
		for _, name := range names {
			r.vars[name] = value
		}
		printed = append(printed, r.inside(&syntax.Block{Stmts: body}, nothing)()...)
	}
	return printing(printed...)
}
