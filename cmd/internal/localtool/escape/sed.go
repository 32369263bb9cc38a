package escape

import "strings"

func (s *script) readSedCommand(cmd *command) {
	programs := cmd.cutOption("e", "--expression")
	for i := 0; programs == nil && i < len(cmd.args); i++ {
		// On macOS, -i is followed by an empty word.
		if arg := cmd.args[i]; arg != "" && !strings.HasPrefix(arg, "-") {
			programs = append(programs, cmd.cut(i))
		}
	}
	for _, program := range programs {
		s.readSed(program)
	}
}

// readSed reads sed's addresses, its s command, and the text of a, i and c.
func (c *Call) readSed(program string) {
	for program != "" {
		letter := program[0]
		program = program[1:]
		switch {
		case letter == '/':
			program = c.readSedPart(program, '/', inAnyRegexp)
		case letter == 's' && program != "":
			delimiter := program[0]
			program = c.readSedPart(program[1:], delimiter, inAnyRegexp)
			program = c.readSedPart(program, delimiter, backslashing(`\&`))
			flags := strings.IndexAny(program+";", ";\n}")
			c.each(program[:flags], failing(errUnknownPlace))
			program = program[flags:]
		case letter == 'a', letter == 'i', letter == 'c':
			var text string
			text, program, _ = strings.Cut(strings.TrimPrefix(program, "\\\n"), "\n")
			c.each(text, replacing(`\`, `\\`, "\n", "\\\n"))
		case !strings.ContainsRune("0123456789$,;!{}~+ \t\nIdDpPqnNgGhHx=", rune(letter)):
			c.each(string(letter)+program, onlyWord)
			return
		}
	}
}

// readSedPart reads up to a delimiter, and returns what follows that.
func (c *Call) readSedPart(program string, delimiter byte, inner step) (rest string) {
	end := 0
	for end < len(program) && (program[end] != delimiter || afterBackslash(program[:end])) {
		end++
	}
	part := program[:end]
	if strings.IndexByte(`/#,:@!%~;=_`, delimiter) >= 0 {
		c.each(part, inner)
		c.each(part, replacing(string(delimiter), `\`+string(delimiter), "\n", `\n`))
	} else { // escaped, such a delimiter means other things in other seds
		c.each(part, refusing(string(delimiter)+"\n", "a token's value has sed's delimiter in it; use s/…/…/"))
		c.each(part, inner)
	}
	return program[min(end+1, len(program)):]
}
