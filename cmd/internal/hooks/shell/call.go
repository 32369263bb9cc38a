package shell

import (
	"cmp"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// wrappers run the command that follows them. Each has its options that take a value.
var wrappers = map[string][]string{
	"sudo": {"-u", "-g", "-C", "-h", "-p"}, "doas": {"-u"}, "env": {"-u", "-C"}, "nice": {"-n"}, "ionice": {"-c", "-n"},
	"timeout": {"-k", "-s"}, "stdbuf": {"-i", "-o", "-e"}, "xargs": {"-I", "-n", "-P", "-L", "-d", "-s", "-E"},
	"command": nil, "builtin": nil, "exec": {"-a"}, "nohup": nil, "setsid": nil, "time": nil, "busybox": nil,
}

var (
	shells = []string{"sh", "bash", "zsh", "dash", "ksh"}
	// preamble matches what may stand between a wrapper and its command: env's NAME=value, or timeout's duration.
	preamble = regexp.MustCompile(`^(?:\w+=|[0-9.]+[smhd]?$)`)
)

func program(path string) string {
	return strings.TrimSuffix(strings.ToLower(path[strings.LastIndexAny(path, `/\`)+1:]), ".exe")
}

// call notes the command that the words make, and those that it would start. It returns what it may print.
func (r *reader) call(c Command, words []string, in guess) guess {
	r.depth++
	defer func() { r.depth-- }()
	if len(words) == 0 || !r.spend(1) {
		if c.Reads != nil || c.Writes != nil {
			r.commands = append(r.commands, c)
		}
		return nothing
	}
	c.Name = program(words[0])
	c.Path = words[0]
	c.Args = words[1:]
	redirections := Command{Dir: c.Dir, Reads: c.Reads, Writes: c.Writes}
	if _, ok := wrappers[c.Name]; ok {
		return r.unwrap(c, redirections, in)
	}
	if script, args, ok := nestedScript(c, in); ok {
		r.call(redirections, nil, nothing)
		if c.Name == "eval" {
			return r.script(script, in)
		}
		return r.subshell(func() guess {
			r.dir = c.Dir
			for i, arg := range args {
				r.vars[strconv.Itoa(i)] = arg
			}
			r.vars["@"] = strings.Join(args[min(1, len(args)):], " ")
			return r.script(script, nothing)
		})
	}
	printed := printing(c.Operands()...)
	switch c.Name {
	case "find":
		return r.find(c)
	case "cd", "pushd":
		r.enter(c)
	case "mkdir":
		for _, dir := range c.Operands() {
			r.made[c.Abs(dir)] = true
		}
	case "pwd":
		printed = printing(c.Dir)
	case "dirname":
		printed = printing(filepath.Dir(strings.Join(c.Operands(), "")))
	case "ls":
		printed = c.listing
	case "cat", "sort", "uniq", "head", "tail", "grep", "tee", "sed", "tr", "cut":
		// A filter passes on what it is given, and what a file holds is not guessed.
		printed = in
		if c.Name == "tee" || c.Writes != nil {
			c.Input = strings.Join(in(), "\n")
		}
	case "wc", "test":
		printed = nothing
	default:
		c.Input = strings.Join(in(), "\n")
	}
	r.spend(len(c.Input) / 64)
	r.commands = append(r.commands, c)
	return printed
}

// unwrap notes the command that a wrapper runs. Inner has the wrapper's folder and redirections.
func (r *reader) unwrap(c, inner Command, in guess) guess {
	words := c.Args
	placeholder := ""
	for len(words) > 0 && (strings.HasPrefix(words[0], "-") || preamble.MatchString(words[0])) {
		option := words[0]
		words = words[1:]
		value := ""
		if len(words) > 0 && slices.Contains(wrappers[c.Name], option) {
			value = words[0]
			words = words[1:]
		}
		switch {
		case c.Name == "xargs" && strings.HasPrefix(option, "-I"):
			placeholder = cmp.Or(value, option[2:])
		case c.Name == "env" && option == "-C":
			inner.Dir = c.Abs(value)
		case c.Name == "command" && strings.EqualFold(option, "-v"):
			words = nil
		}
	}
	switch {
	case c.Name != "xargs":
		return r.call(inner, words, in)
	case len(words) == 0:
		words = []string{"echo"}
	case placeholder != "":
		r.substitute(inner, words, placeholder, in())
		return in
	}
	return r.call(inner, slices.Concat(words, in()), nothing)
}

// substitute notes a command once for each value of its placeholder, and at least once.
func (r *reader) substitute(c Command, words []string, placeholder string, values []string) {
	if len(values) == 0 {
		r.call(c, words, nothing)
	}
	for _, value := range values {
		filled := slices.Clone(words)
		for i := range filled {
			filled[i] = strings.ReplaceAll(filled[i], placeholder, value)
		}
		r.call(c, filled, nothing)
	}
}

// nestedScript returns the script that eval or a shell is given, with its arguments from $0 on.
func nestedScript(c Command, in guess) (script string, args []string, ok bool) {
	operands := c.Operands()
	switch isShell := slices.Contains(shells, c.Name); {
	case c.Name == "eval":
		return strings.Join(c.Args, " "), nil, true
	case isShell && c.HasFlag("c"):
		// The script follows the last option.
		at := slices.IndexFunc(c.Args, func(arg string) bool { return Command{Args: []string{arg}}.HasFlag("c") })
		if operands = (Command{Args: c.Args[at:]}).Operands(); len(operands) > 0 {
			return operands[0], operands[1:], true
		}
	case isShell && len(operands) == 0:
		return strings.Join(in(), " "), nil, true
	}
	return "", nil, false
}

// enter follows cd. Where that would fail, the folder stays.
func (r *reader) enter(c Command) {
	target := append(c.Operands(), variables{r}.Get("HOME").Str)[0]
	if target == "-" {
		target = r.vars["OLDPWD"]
	}
	dir := filepath.Clean(c.Abs(target))
	if info, err := os.Stat(dir); err == nil && info.IsDir() || r.made[c.Abs(target)] {
		r.vars["OLDPWD"] = r.dir
		r.dir = dir
	}
}

// listing returns what ls would print.
func (c Command) listing() (names []string) {
	operands := c.Operands()
	if operands == nil {
		operands = []string{"."}
	}
	for _, operand := range operands {
		entries, err := os.ReadDir(c.Abs(operand))
		if err != nil || c.HasFlag("d") {
			names = append(names, operand)
			continue
		}
		for _, entry := range entries {
			names = append(names, entry.Name())
		}
	}
	return names
}

// Abs returns the path that a word names. It is not cleaned, since what ..
// means depends on the links before it.
func (c Command) Abs(word string) string {
	if filepath.IsAbs(word) {
		return word
	}
	return c.Dir + string(filepath.Separator) + word
}

// Operands returns the arguments that are not options. An option's value counts as one.
func (c Command) Operands() (operands []string) {
	for i, arg := range c.Args {
		if arg == "--" {
			return append(operands, c.Args[i+1:]...)
		}
		if arg == "-" || arg != "" && arg[0] != '-' {
			operands = append(operands, arg)
		}
	}
	return operands
}

// HasFlag reports whether one of the letters is given as an option, alone or in
// a cluster, or one of the long options is.
func (c Command) HasFlag(letters string, long ...string) bool {
	return slices.ContainsFunc(c.Args, func(arg string) bool {
		name, _, _ := strings.Cut(arg, "=")
		if strings.HasPrefix(arg, "--") {
			return slices.Contains(long, name[2:])
		}
		cluster, _, _ := strings.Cut(name, ".") // as in sed -i.bak
		return strings.HasPrefix(arg, "-") && strings.ContainsAny(cluster, letters)
	})
}
