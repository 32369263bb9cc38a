package field

import "strings"

// sourceSample is how much of a text's start is read to tell whether it is a source file.
const sourceSample = 16 << 10

// IsSource reports whether a whole text is a source file, with or without a tool's line numbers. [PlaceAt] reads
// only the lines nearby, and so takes a long comment or a table of constants for prose. A message that quotes code
// is no source file, since it does not start as one.
func IsSource(text string) bool {
	const leastCodeLines, headLines = 4, 40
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

// declaresSource recognises a line that only a source file has near its start.
func declaresSource(line string) bool {
	name, isPackage := strings.CutPrefix(line, "package ")
	module, isFrom := strings.CutPrefix(line, "from ")
	_, rest, _ := strings.Cut(module, " ")
	return isPackage && !strings.Contains(name, " ") || isFrom && strings.HasPrefix(rest, "import ") ||
		hasAnyPrefix(line, `"use strict"`, "'use strict'", "#include ", "<?php")
}

// opensSource reports whether a line could be the first of a source file.
func opensSource(line string) bool {
	line = strings.TrimPrefix(line, byteOrderMark)
	return hasAnyPrefix(line, "#", `r"""`, "'''", `"use `, "'use ", "<?php", "package ", "from ", "=") || isCodeLine(line)
}
