package escape

import (
	"regexp"
	"strings"
)

// This file reads the short programs that a command line gives an interpreter. A value
// can stand only inside a string literal there.

const errOutsideString Error = "a token stands in code, outside any string; put it between quotes"

var onlyNumber = func(value string) (string, error) {
	if strings.Trim(value, "0123456789.-") != "" {
		return "", errOutsideString
	}
	return value, nil
}

// readLiterals finds a language's string literals and comments with a pattern, and has each read.
func (c *Call) readLiterals(code string, literals *regexp.Regexp, read func(before, literal string)) {
	done := 0
	for _, at := range literals.FindAllStringIndex(code, -1) {
		c.each(code[done:at[0]], onlyNumber)
		read(code[:at[0]], code[at[0]:at[1]])
		done = at[1]
	}
	c.each(code[done:], onlyNumber)
}

var (
	pythonLiteral = regexp.MustCompile(
		`(?s)#[^\n]*|"""(?:\\.|[^\\])*?"""|'''(?:\\.|[^\\])*?'''|"(?:\\.|[^\\"\n])*"|'(?:\\.|[^\\'\n])*'`)
	// inQuotes is for a string of Python or JavaScript, whichever its quotes.
	inQuotes = replacing(`\`, `\\`, `"`, `\"`, `'`, `\'`, "\n", `\n`, "\r", `\r`)
	// runsCommands matches code whose strings may be a shell's command lines.
	runsCommands = regexp.MustCompile(`os\.system|os\.popen|shell\s*=\s*True|\bexec(?:Sync)?\s*\(|\beval\s*\(`)
)

func (c *Call) readPython(code string) {
	if runsCommands.MatchString(code) {
		c.each(code, onlyWord)
	}
	c.readLiterals(code, pythonLiteral, func(before, literal string) {
		prefix := strings.ToLower(before[len(strings.TrimRight(before, "rRfFbBuU")):])
		switch {
		case literal[0] == '#':
			c.each(literal, oneLine)
		case strings.Contains(prefix, "r"):
			c.each(literal, refusing("\\\r\n"+literal[:1], errUnknownPlace))
		default:
			c.each(literal, inQuotes)
		}
		if strings.Contains(prefix, "f") {
			c.each(literal, replacing("{", "{{", "}", "}}"))
		}
	})
}

func (c *Call) readNode(code string) {
	if runsCommands.MatchString(code) {
		c.each(code, onlyWord)
	}
	c.quoteJavaScript(lexJavaScript(code))
}

var jqLiteral = regexp.MustCompile(`(?s)"(?:\\.|[^\\"])*"`)

func (c *Call) readJQ(cmd *command) {
	hasFilter := false
	for i := 0; i < len(cmd.args); i++ {
		switch arg := cmd.args[i]; {
		case arg == "--arg" && i+2 < len(cmd.args):
			cmd.cut(i + 2) // jq makes JSON of it itself
			i += 2
		case arg == "--argjson", arg == "--slurpfile", arg == "--rawfile":
			i += 2
		case !hasFilter && !strings.HasPrefix(arg, "-"):
			hasFilter = true
			c.readLiterals(cmd.cut(i), jqLiteral, func(_, literal string) { c.each(literal, inJSONString(1)) })
		}
	}
}

var (
	sqlLiteral   = regexp.MustCompile(`--[^\n]*|'[^']*'|"[^"]*"`)
	sqlStatement = regexp.MustCompile(`(?i)\b(?:select|insert|update|delete|create|alter|with|call|set|copy|grant)\s`)
)

func (c *Call) readSQLCommand(program string, cmd *command) {
	statements := []string{cmd.input}
	cmd.input = ""
	for i, arg := range cmd.args {
		if sqlStatement.MatchString(arg) {
			statements = append(statements, cmd.cut(i))
		}
	}
	for _, statement := range statements {
		c.readLiterals(strings.TrimPrefix(statement, "--"), sqlLiteral, func(before, literal string) {
			// Whether a backslash escapes depends on the server's settings, or on an E before the quote.
			if program == "mysql" || program == "mariadb" || strings.HasSuffix(strings.ToUpper(before), "E") {
				c.each(literal, refusing(`\`, errUnknownPlace))
			}
			if quote := literal[:1]; quote == "-" {
				c.each(literal, oneLine)
			} else {
				c.each(literal, replacing(quote, quote+quote))
			}
		})
	}
}
