package field

import "strings"

const typesetSignal = `\\begin\{(?:tabular|longtable|tabu|tblr)|\{\|[ \r\n]`

// readTypesetTables reads the tables of LaTeX and of MediaWiki.
func readTypesetTables(text string, sink *Sink) {
	latex := gatheredTable{sink: sink}
	wiki := gatheredTable{sink: sink}
	for at := 0; at < len(text); at++ {
		end := indexFrom(text, at, '\n')
		start, lineEnd := trimmed(text, at+skipToolPrefix(text[at:end]), end)
		latex.readLaTeX(cell{start, lineEnd})
		wiki.readWiki(cell{start, lineEnd})
		at = end
	}
	wiki.endRow()
}

// addCells adds the parts of a line between separators, each without its markup.
func (t *gatheredTable) addCells(line cell, separator string, content func(text string, c cell) cell) {
	text := t.sink.text[:line.end]
	start := line.start
	for at := start; len(t.row) < mostColumns; at += len(separator) {
		length := strings.Index(text[at:], separator)
		if length < 0 {
			length = len(text) - at
		}
		at += length
		if at < len(text) && byteAt(text, at-1) == '\\' {
			continue
		}
		var c cell
		c.start, c.end = trimmed(text, start, at)
		t.row = append(t.row, content(text, c))
		if at == len(text) {
			return
		}
		start = at + len(separator)
	}
}

func (t *gatheredTable) readLaTeX(line cell) {
	text := line.in(t.sink.text)
	switch {
	case hasAnyPrefix(text, `\begin{tabu`, `\begin{longtable`, `\begin{tblr`):
		t.open()
	case hasAnyPrefix(text, `\end{tabu`, `\end{longtable`, `\end{tblr`):
		t.isOpen = false
	case t.isOpen && strings.Contains(text, "&"):
		if end := strings.LastIndex(text, `\\`); end >= 0 {
			line.end = line.start + end
		}
		t.addCells(line, "&", withoutCommands)
		t.endRow()
	}
}

// withoutCommands leaves the text of a cell such as `\hline \textbf{Last name}`.
func withoutCommands(text string, c cell) cell {
	text = text[:c.end]
	for c.start < c.end && text[c.start] == '\\' && isLetter(byteAt(text, c.start+1)) {
		c.start = skipBlanks(text, identifierBytes.skip(text, c.start+1))
		if byteAt(text, c.start) == '{' && text[c.end-1] == '}' {
			c.start++
			c.end--
			text = text[:c.end]
		}
	}
	return c
}

func (t *gatheredTable) readWiki(line cell) {
	text := line.in(t.sink.text)
	switch {
	case strings.HasPrefix(text, "{|"):
		t.open()
	case !t.isOpen, strings.HasPrefix(text, "|+"):
	case hasAnyPrefix(text, "|-", "|}"):
		t.endRow()
		t.isOpen = text[1] == '-'
	case strings.HasPrefix(text, "!") && strings.Contains(text, "!!"):
		t.addCells(cell{line.start + 1, line.end}, "!!", withoutAttributes)
	case hasAnyPrefix(text, "!", "|"):
		t.addCells(cell{line.start + 1, line.end}, "||", withoutAttributes)
	}
}

// withoutAttributes leaves the text of a cell such as `scope="col" | Last name`, in bold or not.
func withoutAttributes(text string, c cell) cell {
	if attributes, _, found := strings.Cut(c.in(text), "|"); found && strings.Contains(attributes, "=") {
		c.start, c.end = trimmed(text, c.start+len(attributes)+1, c.end)
	}
	return undecorated(text, c)
}
