package escape

import (
	"cmp"
	"path"
	"regexp"
	"slices"
	"strings"
)

// A command is one program's run. Its texts have stand-ins for the tokens.
type command struct {
	args []string
	// input is a here-document, and output is the file that the command writes to.
	input, output string
}

// A language is the syntax that a program reads in its arguments.
type language uint8

const (
	dataOnly language = iota
	// wrapperLanguage programs run another one that their arguments name.
	wrapperLanguage
	shellLanguage
	// lineLanguage programs join their arguments into a shell's command line.
	lineLanguage
	grepLanguage
	gitLanguage
	sedLanguage
	printfLanguage
	echoLanguage
	patchLanguage
	pythonLanguage
	nodeLanguage
	jqLanguage
	sqlLanguage
	// otherLanguage programs take code whose quoting we do not follow.
	otherLanguage
)

var languages = tableOf(map[language]string{
	wrapperLanguage: `sudo doas env xargs time timeout nohup nice command exec builtin stdbuf setsid flock find
		docker podman kubectl uv poetry npx bundle busybox`,
	shellLanguage:  `sh bash zsh dash ksh ash su`,
	lineLanguage:   `eval trap watch`,
	grepLanguage:   `grep egrep zgrep rg ag ack ugrep pgrep`,
	gitLanguage:    `git`,
	sedLanguage:    `sed gsed`,
	printfLanguage: `printf`,
	echoLanguage:   `echo`,
	patchLanguage:  `apply_patch applypatch patch`,
	pythonLanguage: `python`,
	nodeLanguage:   `node bun deno`,
	jqLanguage:     `jq`,
	sqlLanguage:    `psql sqlite mysql mariadb duckdb`,
	otherLanguage: `perl ruby php awk gawk mawk lua rscript osascript pwsh powershell cmd fish yq
		mongosh expect tmux screen parallel source . alias ssh`,
})

// programName drops a folder and a version: /usr/bin/python3.12 is python.
func programName(arg string) string {
	name := strings.TrimSuffix(strings.ToLower(path.Base(arg)), ".exe")
	return cmp.Or(strings.TrimRight(name, "0123456789."), name)
}

// flagAt returns the index of the first argument that is a long flag, or short flags with one of some letters.
func flagAt(args []string, letters string, long ...string) int {
	return slices.IndexFunc(args, func(arg string) bool {
		isShort := shortFlags.MatchString(arg) && strings.ContainsAny(arg, letters)
		return isShort || slices.Contains(long, arg)
	})
}

var shortFlags = regexp.MustCompile(`^-[A-Za-z]{1,8}$`)

// cutCode takes out of a command the code that follows a flag, or else that it is given as input.
func (cmd *command) cutCode(letters string, long ...string) (code string, found bool) {
	if at := flagAt(cmd.args, letters, long...); at >= 0 && at+1 < len(cmd.args) {
		return cmd.cut(at + 1), true
	}
	operand := cmd.firstOperand()
	if operand >= 0 && flagAt(cmd.args[:operand], "s", "-") < 0 { // a script's file, whose input is data
		return "", true
	}
	code = cmd.input
	cmd.input = ""
	return code, code != ""
}

// cut takes one argument out of a command, so that it is not also read as data.
func (cmd *command) cut(index int) string {
	if index < 0 {
		return ""
	}
	arg := cmd.args[index]
	cmd.args[index] = "-"
	return arg
}

// firstOperand returns the index of the first argument that is no flag, or -1.
func (cmd *command) firstOperand() int {
	return slices.IndexFunc(cmd.args, func(arg string) bool { return !strings.HasPrefix(arg, "-") })
}

// readCommand escapes values for the program that reads them.
func (s *script) readCommand(cmd command) {
	var name string
	if len(cmd.args) > 0 {
		name = programName(cmd.args[0])
		cmd.args = cmd.args[1:]
	}
	if talksToHost(name, cmd.args) {
		s.remote = name
	}
	switch languages[name] {
	case dataOnly:
	case wrapperLanguage:
		isKnown := func(arg string) bool { return languages[programName(arg)] != dataOnly || isNetworkProgram(arg) }
		if at := slices.IndexFunc(cmd.args, isKnown); at >= 0 {
			cmd.args = cmd.args[at:]
			s.readCommand(cmd)
			return
		}
	case shellLanguage:
		code, found := cmd.cutCode("c")
		s.evaluates = s.evaluates || !found // it runs what a pipe gives it
		s.readNestedShell(code)
	case lineLanguage:
		s.readNestedShell(strings.Join(cmd.args, " "))
		cmd.args = nil
	case grepLanguage:
		s.readGrep(&cmd)
	case gitLanguage:
		s.readGit(&cmd)
	case sedLanguage:
		s.readSedCommand(&cmd)
	case printfLanguage:
		s.readPrintf(&cmd)
	case echoLanguage:
		if flagAt(cmd.args[:min(len(cmd.args), 2)], "e") >= 0 {
			defer s.each(strings.Join(cmd.args, " "), backslashing(`\`))
		}
	case patchLanguage:
		s.readPatch("", cmd.input+strings.Join(cmd.args, "\n"))
		return
	case pythonLanguage:
		s.readInterpreter(name, &cmd, "c", s.readPython)
	case nodeLanguage:
		s.readInterpreter(name, &cmd, "ep", s.readNode)
	case jqLanguage:
		s.readJQ(&cmd)
	case sqlLanguage:
		s.readSQLCommand(name, &cmd)
	case otherLanguage:
		s.readOtherCode(name, cmd)
		return
	}
	for _, data := range append(cmd.args, cmd.input) {
		s.readContent(cmd.output, data)
	}
}

func (s *script) readNestedShell(code string) {
	s.noteCode(code)
	s.remote = cmp.Or(s.remote, s.readShell(code))
}

func (s *script) noteCode(code string) {
	s.evaluates = s.evaluates || strings.Contains(code, computed)
	for _, slot := range s.slotsIn(code) {
		s.inCode[slot] = true
	}
}

func (s *script) readInterpreter(name string, cmd *command, codeFlags string, read func(code string)) {
	code, _ := cmd.cutCode(codeFlags, "--eval", "eval")
	s.noteCode(code)
	read(code)
	if codeTalksToHost(code) {
		s.remote = name
	}
}

func (s *script) readOtherCode(name string, cmd command) {
	code := strings.Join(append(cmd.args, cmd.input), " ")
	if name == "perl" { // which would read @example in a string or a pattern as an array
		s.each(code, only("_-.@ "))
		s.each(code, backslashing("@"))
	} else {
		s.each(code, only("_-.@+:"))
	}
	if codeTalksToHost(code) {
		s.remote = name
	}
}

// grepValueFlags take a value that is not the pattern.
var grepValueFlags = strings.Fields(`-A -B -C -m -g -t -T -f -d -D -j -M --glob --iglob --type --type-not --include
	--exclude --exclude-dir --max-count --context --after-context --before-context --max-depth --color --sort`)

func (s *script) readGrep(cmd *command) {
	if flagAt(cmd.args, "F", "--fixed-strings") >= 0 {
		return
	}
	patterns := cmd.cutOption("e", "--regexp")
	for i := 0; patterns == nil && i < len(cmd.args); i++ {
		switch arg := cmd.args[i]; {
		case slices.Contains(grepValueFlags, arg):
			i++
		case !strings.HasPrefix(arg, "-"):
			patterns = append(patterns, cmd.cut(i))
		}
	}
	s.each(strings.Join(patterns, " "), inAnyRegexp)
}

// cutOption takes out every value of an option, as in -e X, -ne X, --regexp X and --regexp=X.
func (cmd *command) cutOption(letter, long string) (values []string) {
	for i, arg := range cmd.args {
		isFlag := arg == long || letter != "" && shortFlags.MatchString(arg) && strings.HasSuffix(arg, letter)
		switch {
		case isFlag && i+1 < len(cmd.args):
			values = append(values, cmd.cut(i+1))
		case strings.HasPrefix(arg, long+"="):
			values = append(values, strings.TrimPrefix(cmd.cut(i), long+"="))
		}
	}
	return values
}

func (s *script) readGit(cmd *command) {
	at := 0
	for at < len(cmd.args) && strings.HasPrefix(cmd.args[at], "-") {
		if cmd.args[at] == "-c" || cmd.args[at] == "-C" {
			at++
		}
		at++
	}
	if at >= len(cmd.args) {
		return
	}
	rest := command{args: cmd.args[at+1:]}
	switch cmd.args[at] {
	case "grep":
		s.readGrep(&rest)
	case "log", "shortlog", "rev-list":
		if flagAt(rest.args, "F", "--fixed-strings") < 0 {
			patterns := slices.Concat(rest.cutOption("G", "--grep"), rest.cutOption("", "--author"))
			s.each(strings.Join(patterns, " "), inAnyRegexp)
		}
	case "apply", "am":
		s.readPatch("", cmd.input)
		cmd.input = ""
	case "push", "pull", "fetch", "clone", "ls-remote", "send-email":
		// What is committed goes to the user's own remote, so only the command's own tokens count.
		s.send(strings.Join(cmd.args, " "), Destination{Network, "git"})
	}
}

func (s *script) readPrintf(cmd *command) {
	at := 0
	for at < len(cmd.args) && (cmd.args[at] == "--" || cmd.args[at] == "-v") {
		if cmd.args[at] == "-v" {
			at++
		}
		at++
	}
	if at >= len(cmd.args) {
		return
	}
	format := cmd.cut(at)
	s.readContent(cmd.output, format)
	s.each(format, replacing(`\`, `\\`, "%", "%%"))
	if at == 0 {
		for span, slot := range s.slotsIn(format) {
			if span.Start == 0 {
				slot.add(notAnOption)
			}
		}
	}
	if strings.Contains(format, "%b") {
		s.each(strings.Join(cmd.args, " "), refusing(`\`, errUnknownPlace))
	}
}

// notAnOption spells the hyphen that starts a private key, which printf would take for an option.
func notAnOption(value string) (string, error) {
	if rest, ok := strings.CutPrefix(value, "-"); ok {
		return `\055` + rest, nil
	}
	return value, nil
}
