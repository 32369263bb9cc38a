package field

import (
	"strings"

	"github.com/redactkit/redactkit/redact/internal/scan"
)

// inputRoles are the roles of what a user types into, in a browser's accessibility tree.
var inputRoles = []string{"textbox ", "searchbox ", "combobox ", "spinbutton "}

// readForms reads a filled-in form: as a browser's snapshot shows it, or as a multipart body sends it.
func readForms(text string, sink *Sink) {
	for start := 0; start < len(text); {
		end := indexFrom(text, start, '\n')
		line := text[start:end]
		for _, role := range inputRoles {
			if found := strings.Index(line, role); found >= 0 {
				readInput(text, start+found+len(role), end, sink)
			}
		}
		if found := strings.Index(line, "form-data;"); found >= 0 && !strings.Contains(line, "filename") {
			readPart(text, start+found, end, sink)
		}
		start = end + 1
	}
}

// readInput reads `"Password" [ref=e2]: x` or `"Password" value="x"`, between two offsets.
func readInput(text string, at, end int, sink *Sink) {
	line := strings.TrimRight(text[:end], " \r")
	if !isQuote(byteAt(line, at)) {
		return
	}
	labelEnd := closingQuote(line, at)
	label, _, _ := strings.Cut(line[at+1:labelEnd], "(")
	f := Field{Key: sink.Key(nil, label), Syntax: scan.Quoted}
	rest := line[labelEnd:]
	if found := strings.Index(rest, "value="); found >= 0 {
		f.Start = labelEnd + found + len("value=")
	} else if found := strings.Index(rest, ": "); found >= 0 {
		f.Start = labelEnd + found + len(": ")
	} else if strings.HasSuffix(rest, ":") {
		line, f.Start = childText(text, end)
	} else {
		return
	}
	f.End = len(line)
	if isQuote(byteAt(line, f.Start)) {
		f.End = closingQuote(line, f.Start)
		f.Start++
	}
	sink.Record("person", []Field{f})
}

// childText finds the value of an input that also has a placeholder, on one of the next two lines. It returns
// the text as far as that line's end, and where the value starts.
func childText(text string, at int) (string, int) {
	const marker = "- text: "
	for range 2 {
		if at == len(text) {
			break
		}
		end := indexFrom(text, at+1, '\n')
		if found := strings.Index(text[at:end], marker); found >= 0 {
			return strings.TrimRight(text[:end], "\r"), at + found + len(marker)
		}
		if !strings.Contains(text[at:end], "- /") {
			break
		}
		at = end
	}
	return text, len(text)
}

// readPart reads the part whose Content-Disposition lies between two offsets.
func readPart(text string, at, end int, sink *Sink) {
	_, name, _ := strings.Cut(text[at:end], "name=")
	m := marginOf(text, lineStart(text, at, longestPath), end)
	isBody := false
	for lines := 0; lines < 4 && end < len(text); lines++ {
		next := indexFrom(text, end+1, '\n')
		start, stop := trimmed(text, m.skip(text[:next], end+1), next)
		if isBody {
			sink.Add(Field{Key: sink.Key(nil, name), Start: start, End: stop, Syntax: scan.Quoted})
			return
		}
		isBody = start == stop
		end = next
	}
}
