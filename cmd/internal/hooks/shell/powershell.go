package shell

import (
	"cmp"
	"errors"
	"regexp"
	"strings"
)

// cmdlets gives PowerShell's commands the names of their nearest relatives.
var cmdlets = map[string]string{
	"get-childitem": "ls", "gci": "ls", "dir": "ls", "get-item": "stat", "gi": "stat", "test-path": "test",
	"get-content": "cat", "gc": "cat", "type": "cat", "select-string": "grep", "sls": "grep",
	"set-location": "cd", "sl": "cd", "write-output": "echo", "write-host": "echo",
	"remove-item": "rm", "ri": "rm", "del": "rm", "erase": "rm", "rd": "rm",
	"copy-item": "cp", "copy": "cp", "move-item": "mv", "move": "mv", "rename-item": "mv", "ren": "mv",
	"set-content": "tee", "add-content": "tee", "out-file": "tee", "tee-object": "tee",
	"select-object": "echo", "select": "echo", "sort-object": "echo", "measure-object": "echo", "format-table": "echo", "format-list": "echo", "ft": "echo",
	"if": ":", "elseif": ":", "else": ":", "while": ":", "try": ":", "catch": ":", "finally": ":",
}

var (
	psToken = regexp.MustCompile(`(?s)^(?:[ \t\r,]+|` + "`\r?\n" + `|#[^\n]*|&&|\|\||[0-9*]?>&[0-9]|[0-9*]?>>?|[@$]?\(|@?\{|[)};|&\n]|` +
		`@'.*?\n'@|@".*?\n"@|(?:'[^']*'|"(?:` + "`.|[^\"`])*\"|`." + `|[^\s,'"(){};|&>` + "`" + `])+)`)
	psVariable = regexp.MustCompile(`(?i)\$(?:env:)?\w+|^~`)
	psPlain    = regexp.MustCompile(`[^\w*?/]`)
)

// PowerShell is [Bash] for PowerShell, of which it knows words, quotes,
// brackets, pipes and redirections. It respells them as Bash.
func PowerShell(script, dir string, getenv func(string) string) ([]Command, error) {
	if len(script) > maxScriptBytes {
		return Bash(script, dir, getenv)
	}
	var out strings.Builder
	first := true   // the next word names a command
	called := false // or, after & or =, a string stands for one
	for script != "" {
		token := psToken.FindString(script)
		if token == "" {
			return nil, errors.New("the command does not parse: a quote is left open")
		}
		script = script[len(token):]
		switch last := token[len(token)-1]; {
		case strings.Trim(token, " \t\r,`\n") == "" && token != "\n", token[0] == '#':
		case token == "&":
			called = true
		case token == "|":
			// What goes down a pipe is objects, which may be files to act on.
			out.WriteString(" | xargs ")
			first = true
		case token == "\n" && first:
		case token == "&&" || token == "||" || token == ";" || token == "\n":
			out.WriteString("\n")
			first = true
		case last == '(' && len(token) <= 2, last == '{' && len(token) <= 2:
			out.WriteString(" $( ")
			first = true
		case token == ")" || token == "}":
			out.WriteString(" ) ")
			first = false
		case strings.Trim(token, "0123456789*>&") == "" && strings.Contains(token, ">"):
			out.WriteString(" " + strings.TrimLeft(token, "*"))
		case first && strings.HasPrefix(strings.TrimSpace(script), "=") && token[0] == '$':
			// The variable is not followed, so its value is taken for a command, which both guards inspect.
			script, called = strings.TrimSpace(script)[1:], true
		default:
			if first && !called && strings.ContainsAny(token[:1], `'"@`) {
				out.WriteString(" echo")
			} else if first {
				token = cmp.Or(cmdlets[strings.ToLower(token)], token)
			}
			out.WriteString(" " + bashWord(token, getenv))
			first, called = false, false
		}
	}
	return Bash(out.String(), dir, getenv)
}

// bashWord leaves wildcards active, as PowerShell's commands do even inside quotes.
func bashWord(token string, getenv func(string) string) string {
	word := strings.NewReplacer(`"`, "", "'", "", "`", "").Replace(token)
	word = psVariable.ReplaceAllStringFunc(word, func(variable string) string {
		switch name := strings.ToUpper(variable); {
		case name == "~" || name == "$HOME":
			return cmp.Or(getenv("USERPROFILE"), getenv("HOME"))
		case name == "$NULL":
			return "/dev/null"
		case strings.HasPrefix(name, "$ENV:"):
			return getenv(name[len("$ENV:"):])
		}
		return variable
	})
	if strings.Contains(token, "$(") && !strings.HasPrefix(token, "'") {
		// A subexpression inside quotes runs, so all of it is taken for an unknown command.
		return "$(" + bashWord(strings.ReplaceAll(word, "$(", " "), getenv) + ")"
	}
	return "''" + psPlain.ReplaceAllString(strings.ReplaceAll(word, `\`, "/"), "'$0'")
}
