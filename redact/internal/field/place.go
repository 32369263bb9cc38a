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
	if !isCodeAround(text, at) {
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

// A codeMemo remembers the last answer of isCodeAround, which holds for the rest of that line.
type codeMemo struct {
	from, to int
	isCode   bool
}

func (s *Sink) isCodeAround(at int) bool {
	if at < s.code.from || at >= s.code.to {
		s.code.from = lineStart(s.text, at, codeReach)
		s.code.to = indexFrom(s.text[:min(at+codeReach, len(s.text))], at, '\n')
		s.code.isCode = isCodeAround(s.text, at)
	}
	return s.code.isCode
}

const fence = "```"

// isCodeAround reports whether the line at an offset, or enough of those around it, are source code.
func isCodeAround(text string, at int) bool {
	before := text[max(at-codeReach, 0):at]
	if cut := strings.LastIndex(before, fence); cut >= 0 {
		before = before[cut:]
	}
	after, _, _ := strings.Cut(text[at:min(at+codeReach, len(text))], fence)
	offset := at - len(before)
	lines := 0
	codeLines := 0
	for line := range strings.Lines(text[offset : at+len(after)]) {
		isOwn := offset <= at && at < offset+len(line)
		offset += len(line)
		switch {
		case isCodeLine(line):
			if isOwn {
				return true
			}
			codeLines++
			lines++
		case len(line) > 2:
			lines++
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
