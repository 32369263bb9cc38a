package escape

import (
	"slices"
	"strings"

	"mvdan.cc/sh/v3/syntax"
)

// computed stands, in the text of a word, for a part that is known only when it runs.
const computed = "COMPUTEDPART"

const (
	errShellSyntax Error = "the command has a token, and does not parse as Bash"
	errHereDoc     Error = "a token's value cannot stand in this here-document; use <<'END_OF_FILE', without a hyphen"
)

// A script is a shell script, or one command, that is being read.
type script struct {
	*Call
	// parents are the nodes around the one in hand, innermost last.
	parents []syntax.Node
	quoted  map[*Slot]bool
	// remote is a program in the script that talks to another host.
	remote string
	// evaluates is set if the script runs text that it computes, which any value might become part of.
	evaluates bool
	// inCode has the slots that stand in the text that is run, and are escaped for it.
	inCode map[*Slot]bool
}

func (c *Call) newScript() *script {
	return &script{Call: c, quoted: map[*Slot]bool{}, inCode: map[*Slot]bool{}}
}

// readShell reads a Bash script. It returns a program in it that talks to another host, or "".
func (c *Call) readShell(marked string) (remote string) {
	file, err := syntax.NewParser(syntax.KeepComments(true)).Parse(strings.NewReader(marked), "")
	if err != nil {
		c.each(marked, failing(errShellSyntax))
		return remoteProgramIn(marked)
	}
	s := c.newScript()
	syntax.Walk(file, s.visit)
	for _, slot := range c.slotsIn(marked) {
		if !s.quoted[slot] {
			slot.add(failing(errUnknownPlace))
		}
	}
	s.finish(marked)
	return s.remote
}

// readArgv reads a command that is run without a shell.
func (c *Call) readArgv(words []any) {
	var args []string
	eachString("", words, func(_, word string) { args = append(args, word) })
	s := c.newScript()
	s.readCommand(command{args: args})
	s.finish(strings.Join(args, " "))
}

// readUnknownShell reads a command line for a program whose quoting we do not know.
func (c *Call) readUnknownShell(marked string) {
	c.each(marked, onlyWord)
	if remote := remoteProgramIn(marked); remote != "" {
		c.send(marked, Destination{Network, remote})
	}
}

func (s *script) finish(marked string) {
	for _, slot := range s.slotsIn(marked) {
		if s.evaluates && !s.inCode[slot] {
			slot.steps = slices.Insert(slot.steps, 0, onlyWord)
		}
	}
	if s.remote != "" {
		s.send(marked, Destination{Network, s.remote})
	}
}

// visit sees a statement before its words, so a value is escaped for the program and then for the shell.
func (s *script) visit(node syntax.Node) bool {
	switch node := node.(type) {
	case nil:
		s.parents = s.parents[:len(s.parents)-1]
		return true
	case *syntax.Stmt:
		s.readStatement(node)
	case *syntax.Lit:
		s.quoteAll(node.Value, s.literalQuoting())
	case *syntax.SglQuoted:
		if node.Dollar {
			s.quoteAll(node.Value, quoting{step: backslashing(`\'`), hasEscapes: true})
		} else {
			s.quoteAll(node.Value, quoting{step: inSingleQuotes})
		}
	case *syntax.Comment:
		s.quoteAll(node.Text, quoting{step: oneLine})
	}
	s.parents = append(s.parents, node)
	return true
}

func (s *script) readStatement(statement *syntax.Stmt) {
	var cmd command
	for _, redirect := range statement.Redirs {
		target := textOf(redirect.Word)
		switch {
		case redirect.Hdoc != nil:
			cmd.input = hereDocText(redirect)
		case redirect.Op == syntax.WordHdoc:
			cmd.input = target
		case strings.HasPrefix(target, "/dev/tcp/"), strings.HasPrefix(target, "/dev/udp/"):
			s.remote = "socket"
		case redirect.Op == syntax.RdrOut, redirect.Op == syntax.AppOut:
			cmd.output = target
		}
	}
	if call, ok := statement.Cmd.(*syntax.CallExpr); ok {
		for _, word := range call.Args {
			cmd.args = append(cmd.args, textOf(word))
		}
	}
	s.readCommand(cmd)
}

// A quoting is how a value is spelled in one part of a word.
type quoting struct {
	step step
	// hasEscapes is set if a backslash before the value could change it.
	hasEscapes bool
}

var (
	inSingleQuotes = replacing("'", `'\''`)
	inDoubleQuotes = backslashing("\\$`\"")
	inHereDoc      = backslashing("\\$`")
)

// unquoted always quotes, since a plain word could be a keyword or, before >, a file descriptor.
func unquoted(value string) (string, error) {
	inner, err := inSingleQuotes(value)
	return "'" + inner + "'", err
}

// literalQuoting returns the quoting of a literal that the innermost parent holds.
func (s *script) literalQuoting() quoting {
	last := len(s.parents) - 1
	switch parent := s.parents[last].(type) {
	case *syntax.DblQuoted:
		return quoting{step: inDoubleQuotes, hasEscapes: true}
	case *syntax.Word:
		redirect, ok := s.parents[last-1].(*syntax.Redirect)
		if !ok || redirect.Hdoc != parent {
			return quoting{step: unquoted, hasEscapes: true}
		}
		return quoting{step: hereDocStep(redirect), hasEscapes: !isQuoted(redirect.Word)}
	}
	return quoting{step: failing(errUnknownPlace)} // the name of a variable or a function
}

func hereDocStep(redirect *syntax.Redirect) step {
	delimiter := textOf(redirect.Word)
	return func(value string) (string, error) {
		lines := strings.Split(value, "\n")
		losesTabs := redirect.Op == syntax.DashHdoc && strings.Contains("\n"+value, "\n\t")
		switch {
		case losesTabs, slices.Contains(lines, delimiter):
			return "", errHereDoc
		case isQuoted(redirect.Word):
			return value, nil
		}
		return inHereDoc(value)
	}
}

func isQuoted(delimiter *syntax.Word) bool {
	return delimiter.Lit() == "" || strings.Contains(delimiter.Lit(), `\`)
}

func (s *script) quoteAll(marked string, q quoting) {
	for at, slot := range s.slotsIn(marked) {
		s.quoted[slot] = true
		if s.inExpansion() {
			slot.add(onlyWord)
			continue
		}
		slot.add(q.step)
		if q.hasEscapes && afterBackslash(marked[:at.Start]) {
			slot.add(onlyWord)
		}
		if slices.ContainsFunc(s.parents, isBackquoted) {
			slot.add(refusing("\\`", errUnknownPlace))
		}
	}
}

func isBackquoted(node syntax.Node) bool {
	substitution, ok := node.(*syntax.CmdSubst)
	return ok && substitution.Backquotes
}

// inExpansion reports whether the node in hand is inside ${…} or arithmetic, where quotes have other rules.
func (s *script) inExpansion() bool {
	for _, parent := range slices.Backward(s.parents) {
		switch parent.(type) {
		case *syntax.Stmt:
			return false
		case *syntax.ParamExp, *syntax.ArithmExp, *syntax.ArithmCmd, *syntax.LetClause, *syntax.CStyleLoop, *syntax.ExtGlob:
			return true
		}
	}
	return false
}

var dollarEscapes = strings.NewReplacer(`\\`, `\`, `\'`, `'`, `\"`, `"`, `\n`, "\n", `\t`, "\t")

// textOf returns a word as its program gets it.
func textOf(word *syntax.Word) string { return textOfParts(word.Parts, "") }

func hereDocText(redirect *syntax.Redirect) string {
	if isQuoted(redirect.Word) {
		return redirect.Hdoc.Lit()
	}
	return textOfParts(redirect.Hdoc.Parts, "\\$`")
}

// textOfParts removes the backslashes before some characters, or with "" before any.
func textOfParts(parts []syntax.WordPart, escapable string) string {
	var text strings.Builder
	for _, part := range parts {
		switch part := part.(type) {
		case *syntax.Lit:
			text.WriteString(withoutBackslashes(part.Value, escapable))
		case *syntax.DblQuoted:
			text.WriteString(textOfParts(part.Parts, "\\$`\""))
		case *syntax.SglQuoted:
			if part.Dollar {
				text.WriteString(dollarEscapes.Replace(part.Value))
			} else {
				text.WriteString(part.Value)
			}
		default:
			text.WriteString(computed)
		}
	}
	return text.String()
}

func withoutBackslashes(text, escapable string) string {
	var out strings.Builder
	for i := 0; i < len(text); i++ {
		if text[i] == '\\' && i+1 < len(text) && (escapable == "" || strings.IndexByte(escapable, text[i+1]) >= 0) {
			i++
		}
		out.WriteByte(text[i])
	}
	return out.String()
}
