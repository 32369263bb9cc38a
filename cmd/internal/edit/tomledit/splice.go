package tomledit

import (
	"bytes"
	"regexp"
	"slices"
	"strings"

	"github.com/redactkit/redactkit/internal/tomlfile"
)

// replace reports false if no one statement holds the key's value. A list that
// had a line for each element keeps that form.
func (d *document) replace(key tomlfile.Key, value any) bool {
	i := d.last(func(s statement) bool { return !s.header && slices.Equal(s.path, key) })
	if i < 0 {
		return false
	}
	s, text := d.statements[i], spell(value)
	if list, _ := value.([]any); len(list) > 0 && d.text[s.value] == '[' && bytes.Contains(d.text[s.value:s.end], []byte("\n")) {
		text = spellLines(list, strings.ReplaceAll(string(d.text[s.value:s.end]), "\r\n", "\n"))
	}
	d.splice(s.value, s.end, text)
	return true
}

var commaAfter = regexp.MustCompile(`^(?:\s|#[^\n]*\n)*,[ \t]*`)

func (d *document) remove(key tomlfile.Key) {
	for {
		i := slices.IndexFunc(d.statements, func(s statement) bool { return within(s.path, key) })
		if i < 0 {
			return
		}
		s := d.statements[i]
		start, end := d.lineStart(s.start), d.nextLine(s.end)
		switch {
		case s.header:
			// One of the blank lines around the section goes with it.
			if end = d.nextLine(d.sectionEnd(i)); start > 0 && d.isBlank(d.lineStart(start-1), start) && d.isBlank(end, d.nextLine(end)) {
				start = d.lineStart(start - 1)
			}
		case s.inline:
			start, end = s.start, s.end+len(commaAfter.Find(d.text[s.end:]))
			if before := bytes.TrimRight(d.text[:start], " \t"); end == s.end && bytes.HasSuffix(before, []byte(",")) {
				start = len(before) - 1
			}
		}
		d.splice(start, end, "")
	}
}

// insertInline reports false unless the key belongs inside { }.
func (d *document) insertInline(key tomlfile.Key, value any) bool {
	i := d.last(func(s statement) bool { return s.braces && within(key, s.path) })
	if i < 0 {
		return false
	}
	around := d.statements[i]
	member := spellMember(key[len(around.path):], value)
	if j := d.last(func(s statement) bool { return s.base == len(around.path) && within(s.path, around.path) }); j > i {
		d.splice(d.statements[j].end, d.statements[j].end, ", "+member)
	} else if d.isBlank(around.value+1, around.end-1) {
		d.splice(around.value, around.end, "{ "+member+" }")
	} else {
		d.splice(around.value+1, around.value+1, " "+member)
	}
	return true
}

// insert adds a key after the last of its siblings.
func (d *document) insert(key tomlfile.Key, value any) {
	if d.insertInline(key, value) {
		return
	}
	parent, name := key[:len(key)-1], key[len(key)-1:]
	sibling := d.last(func(s statement) bool {
		return !s.header && !s.inline && s.base <= len(parent) && within(s.path, parent)
	})
	header := d.last(func(s statement) bool { return s.header && slices.Equal(s.path, parent) })
	switch {
	case sibling >= 0:
		s := d.statements[sibling]
		d.addLines(d.nextLine(s.end), string(d.text[d.lineStart(s.start):s.start])+spellMember(key[s.base:], value)+"\n")
	case header >= 0:
		d.addLines(d.nextLine(d.statements[header].end), spellMember(name, value)+"\n")
	case len(parent) == 0:
		d.addLines(0, spellMember(name, value)+"\n")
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
		if i := d.last(func(s statement) bool { return s.header && within(s.path, key[:n]) }); i >= 0 {
			at = d.nextLine(d.sectionEnd(i))
		}
	}
	var sections strings.Builder
	spellSections(&sections, key, value)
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
