package tomledit

import (
	"bytes"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/redactkit/redactkit/internal/tomlfile"
)

// A document is text with the places of its statements, found again after each edit.
type document struct {
	text       []byte
	newline    string
	statements []statement
}

// A statement is a key with its value, or a table's header.
type statement struct {
	path tomlfile.Key
	// base is how much of the path the header or the braces around it supply.
	base              int
	start, value, end int
	header            bool
	inline            bool // it stands inside { }
	braces            bool // its value is { }
}

func newDocument(text []byte) *document {
	d := &document{text: text, newline: "\n"}
	if bytes.Contains(text, []byte("\r\n")) {
		d.newline = "\r\n"
	}
	d.index()
	return d
}

func (d *document) index() {
	d.statements = nil
	var p unstable.Parser
	p.Reset(d.text)
	var section tomlfile.Key
	for p.NextExpression() {
		if n := p.Expression(); n.Kind == unstable.KeyValue {
			d.note(section, n, false)
		} else {
			section = d.note(nil, n, false)
		}
	}
}

func (d *document) note(around tomlfile.Key, n *unstable.Node, inline bool) tomlfile.Key {
	s := statement{path: around, base: len(around), inline: inline, header: n.Kind != unstable.KeyValue}
	for keys := n.Key(); keys.Next(); {
		raw := keys.Node().Raw
		if len(s.path) == s.base {
			s.start = int(raw.Offset)
		}
		s.path, s.end = s.path.With(string(keys.Node().Data)), int(raw.Offset+raw.Length)
	}
	if !s.header {
		s.value = len(d.text) - len(bytes.TrimLeft(d.text[s.end:], " \t="))
		s.end, s.braces = int(n.Raw.Offset+n.Raw.Length), n.Value().Kind == unstable.InlineTable
	}
	d.statements = append(d.statements, s)
	if s.braces {
		for members := n.Value().Children(); members.Next(); {
			d.note(s.path, members.Node(), true)
		}
	}
	return s.path
}

func (d *document) splice(start, end int, text string) {
	d.text = slices.Concat(d.text[:start], []byte(strings.ReplaceAll(text, "\n", d.newline)), d.text[end:])
	d.index()
}

func (d *document) lineStart(at int) int { return bytes.LastIndexByte(d.text[:at], '\n') + 1 }

// nextLine is after the line break, if there is one.
func (d *document) nextLine(at int) int {
	if n := bytes.IndexByte(d.text[at:], '\n'); n >= 0 {
		return at + n + 1
	}
	return len(d.text)
}

func (d *document) isBlank(start, end int) bool { return len(bytes.TrimSpace(d.text[start:end])) == 0 }

// last returns the index of the last statement that matches, or -1.
func (d *document) last(matches func(statement) bool) int {
	for i, s := range slices.Backward(d.statements) {
		if matches(s) {
			return i
		}
	}
	return -1
}

// sectionEnd returns where the last key ends between statement i and the next header.
func (d *document) sectionEnd(i int) int {
	end := d.statements[i].end
	for _, s := range d.statements[i+1:] {
		if s.header {
			break
		}
		end = max(end, s.end)
	}
	return end
}

func within(path, key tomlfile.Key) bool {
	return len(path) >= len(key) && slices.Equal(path[:len(key)], key)
}
