package field

import "strings"

// sourceSample is how much of a text's start is read to tell whether it is a source file.
const sourceSample = 16 << 10

// IsSource reports whether a whole text is a source file, with or without a tool's line numbers. [PlaceAt] reads
// only the lines nearby, and so takes a long comment or a table of constants for prose. A message that quotes code
// is no source file, since it does not start as one.
func IsSource(text string) bool {
	const leastCodeLines, headLines = 4, 40
	if body, isDocumented := afterHeadComment(text); isDocumented && startsWithStatement(body) {
		return true
	}
	lines := 0
	codeLines := 0
	startsAsCode := false // whatever tables of constants follow
	for line := range strings.Lines(text[:min(len(text), sourceSample)]) {
		content := strings.TrimSpace(line[skipToolPrefix(line):])
		switch {
		case content == "":
			continue
		case lines == 0 && !opensSource(content), strings.HasPrefix(line, fence):
			return false
		case hasAnyPrefix(content, "=head1 ", "=cut"): // Perl keeps its manual in the file
			return true
		case lines == 0 && len(content) > 2*codeReach && hasAnyPrefix(content, "var ", "const "): // it was generated
			return true
		case lines < headLines && declaresSource(content):
			startsAsCode = true
		case lines > 0 && hasAnyPrefix(content, "*", "# ", "//"):
			continue // a comment, or as well a list or a heading
		case isCodeLine(line):
			codeLines++
		}
		lines++
		startsAsCode = startsAsCode || codeLines >= 2*leastCodeLines && 4*codeLines >= lines
	}
	return startsAsCode || codeLines >= leastCodeLines && 25*codeLines >= lines
}

// afterHeadComment returns what follows the comments or the docstring that a text starts with, however long they are.
func afterHeadComment(text string) (body string, found bool) {
	closer := ""
	at := 0
	for line := range strings.Lines(text) {
		content := strings.TrimSpace(strings.TrimPrefix(line[skipToolPrefix(line):], byteOrderMark))
		switch {
		case closer != "":
		case strings.HasPrefix(content, "/*"):
			closer = "*/"
		case hasAnyPrefix(content, `"""`, `r"""`):
			closer = `"""`
			_, content, _ = strings.Cut(content, closer)
		case strings.HasPrefix(content, "//"):
			found = true
		case content != "" && content[0] != '#':
			return text[at:], found
		}
		if closer != "" && strings.Contains(content, closer) {
			closer = ""
			found = true
		}
		at += len(line)
	}
	return "", false
}

// startsWithStatement reports whether a text's first line declares or assigns something. JSON with comments does neither.
func startsWithStatement(text string) bool {
	line, _, _ := strings.Cut(text[:min(len(text), codeReach)], "\n")
	content := strings.TrimSpace(line[skipToolPrefix(line):])
	word := content[:identifierBytes.skip(content, 0)]
	return word != "" && (statementWords[word] && isCodeLine(line) || declaresSource(content) ||
		hasAnySuffix(content, " = [", " = {", " = (", "!(") || hasAnyPrefix(content, "int ", "void ", "unsigned ", "char "))
}

// declaresSource recognises a line that only a source file has near its start.
func declaresSource(line string) bool {
	name, isPackage := strings.CutPrefix(line, "package ")
	module, isFrom := strings.CutPrefix(line, "from ")
	_, rest, _ := strings.Cut(module, " ")
	return isPackage && !strings.Contains(name, " ") || isFrom && strings.HasPrefix(rest, "import ") ||
		strings.HasSuffix(line, ";") && hasAnyPrefix(line, "mod ", "pub mod ", "pub use ", "use std::", "use core::", "use crate::") ||
		hasAnyPrefix(line, `"use strict"`, "'use strict'", "#include ", "<?php")
}

// opensSource reports whether a line could be the first of a source file.
func opensSource(line string) bool {
	line = strings.TrimPrefix(line, byteOrderMark)
	return hasAnyPrefix(line, "#", `r"""`, "'''", `"use `, "'use ", "<?php", "package ", "from ", "=") || isCodeLine(line)
}
