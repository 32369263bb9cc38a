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
	"select-object": "echo", "select": "echo", "sort-object": "echo", "measure-object": "echo",
	"format-table": "echo", "format-list": "echo", "ft": "echo",
	"if": ":", "elseif": ":", "else": ":", "while": ":", "try": ":", "catch": ":", "finally": ":",
}

// psToken matches the token that a script starts with.
var psToken = regexp.MustCompile(`(?s)^(?:` + strings.Join([]string{
	`[ \t\r,]+`,                 // white space
	`\x60\r?\n`,                 // a line that a backtick continues
	`#[^\n]*`,                   // a comment
	`&&|\|\|`,                   // a chain
	`[0-9*]?>&[0-9]|[0-9*]?>>?`, // a redirection
	`[@$]?\(|@?\{`,              // an opening bracket
	`[)};|&\n]`,                 // other punctuation
	`@'.*?\n'@|@".*?\n"@`,       // a here-string
	`(?:'[^']*'|"(?:\x60.|[^"\x60])*"|\x60.|[^\s,'"(){};|&>\x60])+`, // a word, with its quotes and escapes
}, "|") + `)`)

var (
	psVariable = regexp.MustCompile(`(?i)\$(?:env:)?\w+|^~`)
	// needsQuotes matches a character that Bash might not take as it is.
	needsQuotes = regexp.MustCompile(`[^\w*?/]`)
)

// PowerShell is [Bash] for PowerShell, of which it knows words, quotes,
// brackets, pipes and redirections. It respells them as Bash.
func PowerShell(script, dir string, getenv func(string) string) ([]Command, error) {
	if len(script) > maxScriptBytes {
		return Bash(script, dir, getenv)
	}
	var out strings.Builder
	// atCommand is set where the next word names a command. A string there is only printed,
	// unless isCalled is set, as it is after & or =.
	atCommand := true
	isCalled := false
	for script != "" {
		token := psToken.FindString(script)
		if token == "" {
			return nil, errors.New("the command does not parse: a quote is left open")
		}
		script = script[len(token):]
		switch last := token[len(token)-1]; {
		case strings.Trim(token, " \t\r,`\n") == "" && token != "\n", token[0] == '#':
		case token == "&":
			isCalled = true
		case token == "|":
			// What goes down a pipe is objects, which may be files to act on.
			out.WriteString(" | xargs ")
			atCommand = true
		case token == "\n" && atCommand:
		case token == "&&" || token == "||" || token == ";" || token == "\n":
			out.WriteString("\n")
			atCommand = true
		case last == '(' && len(token) <= 2, last == '{' && len(token) <= 2:
			out.WriteString(" $( ")
			atCommand = true
		case token == ")" || token == "}":
			out.WriteString(" ) ")
			atCommand = false
		case strings.Trim(token, "0123456789*>&") == "" && strings.Contains(token, ">"):
			out.WriteString(" " + strings.TrimLeft(token, "*"))
		case atCommand && strings.HasPrefix(strings.TrimSpace(script), "=") && token[0] == '$':
			// The variable is not followed, so its value is taken for a command, which both guards inspect.
			script = strings.TrimSpace(script)[1:]
			isCalled = true
		default:
			if atCommand && !isCalled && strings.ContainsAny(token[:1], `'"@`) {
				out.WriteString(" echo")
			} else if atCommand {
				token = cmp.Or(cmdlets[strings.ToLower(token)], token)
			}
			out.WriteString(" " + bashWord(token, getenv))
			atCommand = false
			isCalled = false
		}
	}
	return Bash(out.String(), dir, getenv)
}

// bashWord quotes a word for Bash. It leaves wildcards active, as PowerShell's commands do even inside quotes.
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
	return "''" + needsQuotes.ReplaceAllString(strings.ReplaceAll(word, `\`, "/"), "'$0'")
}
