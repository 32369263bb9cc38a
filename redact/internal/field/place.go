package field

import "strings"

// A Place is the kind of text that a finding stands in.
type Place uint8

const (
	// Prose is anything but source code: sentences, logs, tables and config files.
	Prose Place = iota
	// Code is source code outside its strings and comments.
	Code
	// Literal is a string in source code.
	Literal
	// Comment is a comment in source code.
	Comment
)

// codeReach is how many bytes on each side of an offset are read to tell whether it is in source code.
const codeReach = 512

// PlaceAt tells what kind of text stands at an offset. It reads only the lines nearby, so its cost is bounded.
func PlaceAt(text string, at int) Place {
	if !new(codeMemo).isCodeAround(text, at) {
		return Prose
	}
	start := lineStart(text, at, codeReach)
	before := text[start:at]
	before = strings.TrimLeft(before[skipToolPrefix(before):], " \t+-")
	if hasAnyPrefix(before, "*", "#", "--") {
		return Comment
	}
	for i := 0; i < len(before); i++ {
		switch {
		case isQuote(before[i]):
			i = closingQuote(before, i)
			if i == len(before) {
				return Literal
			}
		case hasAnyPrefix(before[i:], "//", "/*", "# "):
			return Comment
		}
	}
	// Inside a docstring or a long string, only the line's own look tells it from code.
	line := text[start:min(at+codeReach, len(text))]
	line, _, _ = strings.Cut(line, "\n")
	if !strings.ContainsAny(line, "=(){}[];") && !isCodeLine(line) && strings.Count(strings.TrimSpace(line), " ") > 2 {
		return Comment
	}
	return Code
}

// A codeMemo remembers the answers of the last [Sink.isCodeAround].
type codeMemo struct {
	lineFrom, lineTo int
	isCodeLine       bool
	// amongTo is the end of the stretch of text that isAmongCode was worked out for.
	amongFrom, amongTo int
	isAmongCode        bool
}

// codeStretch is how many bytes share one look at the lines around them.
const codeStretch = 128

// isCodeAround reports whether the line at an offset, or enough of those around it, are source code.
func (s *Sink) isCodeAround(at int) bool { return s.code.isCodeAround(s.text, at) }

func (m *codeMemo) isCodeAround(text string, at int) bool {
	if at < m.amongFrom || at >= m.amongTo {
		m.amongFrom = at - at%codeStretch
		m.amongTo = min(m.amongFrom+codeStretch, len(text))
		if strings.Contains(text[m.amongFrom:m.amongTo], fence[:1]) {
			m.amongFrom = at
			m.amongTo = at + 1
		}
		m.isAmongCode = isAmongCode(text, (m.amongFrom+m.amongTo)/2)
	}
	if m.isAmongCode {
		return true
	}
	if at < m.lineFrom || at >= m.lineTo {
		m.lineFrom = lineStart(text, at, codeReach)
		m.lineTo = indexFrom(text[:min(at+codeReach, len(text))], at, '\n')
		m.isCodeLine = isCodeLine(text[m.lineFrom:m.lineTo])
	}
	return m.isCodeLine
}

const fence = "```"

// isAmongCode reports whether enough of the lines around an offset are source code.
func isAmongCode(text string, at int) bool {
	before := text[max(at-codeReach, 0):at]
	if cut := strings.LastIndex(before, fence); cut >= 0 {
		before = before[cut:]
	}
	after, _, _ := strings.Cut(text[at:min(at+codeReach, len(text))], fence)
	lines := 0
	codeLines := 0
	for line := range strings.Lines(text[at-len(before) : at+len(after)]) {
		if len(line) > 2 {
			lines++
		}
		if isCodeLine(line) {
			codeLines++
		}
	}
	return codeLines >= 2 && 8*codeLines >= lines || codeLines == 1 && lines <= 3
}

// statementWords start a statement in some common language.
var statementWords = wordSet(`def func fn function return import from class const let var val if elif else for while try
	except catch raise throw pub use impl struct enum interface type private public protected static final package
	export async await assert with switch case match sub my typedef extern module namespace using yield require`)

// isCodeLine recognises a statement, a declaration or a comment, but not a line of data, a log or a printed object.
func isCodeLine(line string) bool {
	start, end := trimmed(line, skipToolPrefix(line), len(line))
	if c := byteAt(line, start); start < end && (c == '+' || c == '-') && byteAt(line, start+1) != c {
		start = skipBlanks(line[:end], start+1)
	}
	line = line[start:end]
	if len(line) < 2 || line[0] == '"' && line[1] != '"' || isDigit(line[0]) {
		return false
	}
	if hasAnyPrefix(line, "//", "/*", "*/", "* @", `"""`, ":param", ">>> ", "#include", "#define", "#if", "#endif", "#[") {
		return true
	}
	last := line[len(line)-1]
	word := line[:identifierBytes.skip(line, 0)]
	rest := line[len(word):]
	if isLower(line[0]) && statementWords[word] && hasAnyPrefix(rest, " ", "(", ":") && !strings.HasPrefix(rest, ": ") {
		isShell := word == "export" && isUpper(byteAt(rest, 1))
		hasSyntax := strings.IndexByte(":{;(,", last) >= 0 && (last != ',' || strings.Contains(rest, "(")) ||
			strings.ContainsAny(rest, "=(") && last != '.' || strings.Contains(rest, " import ")
		if !isShell && (hasSyntax || word == "return" || word == "import" || word == "def") {
			return true
		}
	}
	switch {
	case line == "end", line[0] == '@' && strings.Contains(line, " = "):
		return true
	case (word == "self" || word == "this") && byteAt(rest, 0) == '.', hasAnySuffix(line, ") {", "){", "=> {", "):", "});"):
		return true
	case last == ';':
		isSQL := len(word) > 2 && word == strings.ToUpper(word) && byteAt(rest, 0) == ' ' || line[0] == '('
		return !isSQL && (strings.Contains(line, " = ") || strings.Contains(line, ": ") || line[len(line)-2] == ')')
	case last == ')' || last == '(':
		_, value, isAssignment := strings.Cut(line, " = ")
		return isAssignment && isExpression(value) || hasAnySuffix(line, "()") || byteAt(rest, 0) == '.' && isLower(line[0])
	}
	return strings.Contains(line, " := ")
}
