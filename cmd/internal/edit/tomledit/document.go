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
	// base is how many parts of path come from the header or the inline table around the statement.
	base int
	// These are offsets in the text: of the key, of the value, and just past the statement.
	start, value, end int

	header bool // it is a table's header
	inline bool // it stands inside { }
	braces bool // its value is { }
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
			d.indexNode(section, n, false)
		} else {
			section = d.indexNode(nil, n, false)
		}
	}
}

// indexNode adds the statements of a node that stands in the table around, and returns the node's path.
func (d *document) indexNode(around tomlfile.Key, n *unstable.Node, inline bool) tomlfile.Key {
	s := statement{path: around, base: len(around), inline: inline, header: n.Kind != unstable.KeyValue}
	for keys := n.Key(); keys.Next(); {
		raw := keys.Node().Raw
		if len(s.path) == s.base {
			s.start = int(raw.Offset)
		}
		s.path = s.path.With(string(keys.Node().Data))
		s.end = int(raw.Offset + raw.Length)
	}
	if !s.header {
		s.value = len(d.text) - len(bytes.TrimLeft(d.text[s.end:], " \t="))
		s.end = int(n.Raw.Offset + n.Raw.Length)
		s.braces = n.Value().Kind == unstable.InlineTable
	}
	d.statements = append(d.statements, s)
	if s.braces {
		for members := n.Value().Children(); members.Next(); {
			d.indexNode(s.path, members.Node(), true)
		}
	}
	return s.path
}

func (d *document) splice(start, end int, text string) {
	d.text = slices.Concat(d.text[:start], []byte(strings.ReplaceAll(text, "\n", d.newline)), d.text[end:])
	d.index()
}

func (d *document) lineStart(at int) int { return bytes.LastIndexByte(d.text[:at], '\n') + 1 }

// nextLine returns the offset just past the next line break, or the end of the text.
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

// hasPrefix reports whether path is key, or something inside it.
func hasPrefix(path, key tomlfile.Key) bool {
	return len(path) >= len(key) && slices.Equal(path[:len(key)], key)
}
