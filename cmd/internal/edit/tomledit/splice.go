package tomledit

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"github.com/redactkit/redactkit/internal/tomlfile"
)

// replace overwrites a key's value. It reports false if no one statement holds that value.
// A list that had a line for each element keeps that form.
func (d *document) replace(key tomlfile.Key, value any) bool {
	i := d.last(func(s statement) bool { return !s.header && slices.Equal(s.path, key) })
	if i < 0 {
		return false
	}
	s := d.statements[i]
	old := string(d.text[s.value:s.end])
	wasMultilineList := strings.HasPrefix(old, "[") && strings.Contains(old, "\n")
	text := formatValue(value)
	if list, _ := value.([]any); len(list) > 0 && wasMultilineList {
		text = formatLines(list, strings.ReplaceAll(old, "\r\n", "\n"))
	}
	d.splice(s.value, s.end, text)
	return true
}

var commaAfter = regexp.MustCompile(`^(?:\s|#[^\n]*\n)*,[ \t]*`)

// remove deletes every statement at or inside key.
func (d *document) remove(key tomlfile.Key) {
	for {
		i := slices.IndexFunc(d.statements, func(s statement) bool { return hasPrefix(s.path, key) })
		if i < 0 {
			return
		}
		switch s := d.statements[i]; {
		case s.header:
			d.removeSection(i)
		case s.inline:
			d.removeMember(s)
		default:
			d.splice(d.lineStart(s.start), d.nextLine(s.end), "")
		}
	}
}

// removeSection deletes the header that is statement i, its keys, and one of the blank lines around them.
func (d *document) removeSection(i int) {
	start := d.lineStart(d.statements[i].start)
	end := d.nextLine(d.sectionEnd(i))
	if start > 0 && d.isBlank(d.lineStart(start-1), start) && d.isBlank(end, d.nextLine(end)) {
		start = d.lineStart(start - 1)
	}
	d.splice(start, end, "")
}

// removeMember deletes a member of an inline table, with the comma after it or else the one before it.
func (d *document) removeMember(s statement) {
	start := s.start
	comma := commaAfter.Find(d.text[s.end:])
	before := bytes.TrimRight(d.text[:start], " \t")
	if comma == nil && bytes.HasSuffix(before, []byte(",")) {
		start = len(before) - 1
	}
	d.splice(start, s.end+len(comma), "")
}

// insertInline adds a key to the inline table that it belongs in. It reports false if there is none.
func (d *document) insertInline(key tomlfile.Key, value any) bool {
	i := d.last(func(s statement) bool { return s.braces && hasPrefix(key, s.path) })
	if i < 0 {
		return false
	}
	around := d.statements[i]
	member := formatMember(key[len(around.path):], value)
	lastMember := d.last(func(s statement) bool { return s.base == len(around.path) && hasPrefix(s.path, around.path) })
	switch {
	case lastMember > i:
		end := d.statements[lastMember].end
		d.splice(end, end, ", "+member)
	case d.isBlank(around.value+1, around.end-1):
		d.splice(around.value, around.end, "{ "+member+" }")
	default: // the braces hold only comments
		d.splice(around.value+1, around.value+1, " "+member)
	}
	return true
}

// insert adds a key after the last of its siblings.
func (d *document) insert(key tomlfile.Key, value any) {
	if d.insertInline(key, value) {
		return
	}
	parent := key[:len(key)-1]
	name := key[len(key)-1:]
	sibling := d.last(func(s statement) bool {
		return !s.header && !s.inline && s.base <= len(parent) && hasPrefix(s.path, parent)
	})
	header := d.last(func(s statement) bool { return s.header && slices.Equal(s.path, parent) })
	switch {
	case sibling >= 0:
		s := d.statements[sibling]
		indent := string(d.text[d.lineStart(s.start):s.start])
		d.addLines(d.nextLine(s.end), indent+formatMember(key[s.base:], value)+"\n")
	case header >= 0:
		d.addLines(d.nextLine(d.statements[header].end), formatMember(name, value)+"\n")
	case len(parent) == 0:
		d.addLines(0, formatMember(name, value)+"\n")
	default:
		d.insertTable(parent, table{name[0]: value})
	}
}

// insertTable adds sections after those of its nearest relatives, or at the end.
func (d *document) insertTable(key tomlfile.Key, value table) {
	if d.insertInline(key, value) {
		return
	}
	at := len(d.text)
	for n := 1; n <= len(key); n++ {
		if i := d.last(func(s statement) bool { return s.header && hasPrefix(s.path, key[:n]) }); i >= 0 {
			at = d.nextLine(d.sectionEnd(i))
		}
	}
	var sections strings.Builder
	formatSections(&sections, key, value)
	text := sections.String()
	if at == 0 || d.isBlank(d.lineStart(at-1), at) {
		text = text[1:]
	}
	d.addLines(at, text)
}

func (d *document) addLines(at int, lines string) {
	if at > 0 && d.text[at-1] != '\n' {
		lines = "\n" + lines
	}
	d.splice(at, at, lines)
}
