package shell

import (
	"io"
	"os"
	"slices"
	"strings"

	"mvdan.cc/sh/v3/expand"
	"mvdan.cc/sh/v3/syntax"
)

// redirect adds a redirection's files to a command, and returns the command's input after it.
func (r *reader) redirect(c *Command, redirect *syntax.Redirect, in guess) guess {
	switch redirect.Op {
	case syntax.Hdoc, syntax.DashHdoc:
		return printing(r.text(expand.Document, redirect.Hdoc))
	case syntax.WordHdoc:
		return printing(r.text(expand.Literal, redirect.Word))
	case syntax.RdrIn, syntax.DplIn:
		c.Reads = append(c.Reads, r.fields(redirect.Word)...)
	case syntax.RdrInOut:
		c.Reads = append(c.Reads, r.fields(redirect.Word)...)
		c.Writes = append(c.Writes, r.fields(redirect.Word)...)
	default:
		for _, file := range r.fields(redirect.Word) {
			isDescriptor := redirect.Op == syntax.DplOut && strings.Trim(file, "0123456789-") == ""
			if !isDescriptor && !slices.Contains([]string{"/dev/null", "/dev/stdout", "/dev/stderr"}, file) {
				c.Writes = append(c.Writes, file)
			}
		}
	}
	return in
}

func (r *reader) assign(a *syntax.Assign) {
	value := r.text(expand.Literal, a.Value)
	if a.Array != nil {
		for _, element := range a.Array.Elems {
			if element.Value != nil {
				value += strings.Join(r.fields(element.Value), " ") + " "
			}
		}
	}
	if a.Name != nil && !a.Naked {
		if a.Append {
			value = r.vars[a.Name.Value] + value
		}
		r.vars[a.Name.Value] = value
		r.spend(len(value) / 64)
	}
}

func (r *reader) fields(words ...*syntax.Word) (all []string) {
	for _, word := range words {
		if r.err != nil {
			return nil
		}
		fields, err := expand.Fields(r.config(), word)
		if err != nil {
			fields = []string{r.unexpanded(word)}
		}
		for _, field := range fields {
			r.spend(1 + len(field)/64)
		}
		all = append(all, fields...)
	}
	return all
}

func (r *reader) text(expander func(*expand.Config, *syntax.Word) (string, error), word *syntax.Word) string {
	if word == nil || r.err != nil {
		return ""
	}
	text, err := expander(r.config(), word)
	if err != nil {
		return r.unexpanded(word)
	}
	return text
}

// unexpanded is for a word that needs a value which only running would give, as
// a divisor does. Its commands are read, and its text stands for it.
func (r *reader) unexpanded(word *syntax.Word) string {
	r.inside(word, nothing)
	var text strings.Builder
	_ = syntax.NewPrinter().Print(&text, word) // what was parsed can be printed
	return text.String()
}

func (r *reader) config() *expand.Config {
	return &expand.Config{
		Env: variables{r}, ExtGlob: true, GlobStar: true,
		ReadDir2: func(dir string) ([]os.DirEntry, error) {
			entries, _ := os.ReadDir(dir) // the shell skips what it cannot list
			r.spend(1 + len(entries)/16)
			return entries, r.err
		},
		CmdSubst: func(w io.Writer, s *syntax.CmdSubst) error {
			_, err := io.WriteString(w, strings.Join(r.subshell(func() guess { return r.inside(s, nothing) })(), "\n"))
			return err
		},
		ProcSubst: func(s *syntax.ProcSubst) (string, error) {
			r.subshell(func() guess { return r.inside(s, nothing) })
			return "/dev/stdin", nil
		},
	}
}

// variables looks a name up among those that the script has set, and then in the hook's
// environment, which the client gives to its shell too.
type variables struct{ *reader }

func (v variables) Get(name string) expand.Variable {
	value, ok := v.vars[name]
	switch {
	case name == "PWD":
		value = v.dir
	case !ok:
		value = v.getenv(name)
	}
	if !ok && value == "" {
		return expand.Variable{}
	}
	return expand.Variable{Set: true, Kind: expand.String, Str: value}
}

func (v variables) Set(name string, value expand.Variable) error {
	v.vars[name] = value.String()
	return nil
}

func (variables) Each(func(string, expand.Variable) bool) {}
