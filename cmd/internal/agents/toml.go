package agents

import (
	"bytes"
	"cmp"
	"errors"
	"maps"
	"slices"
	"strings"

	"github.com/pelletier/go-toml/v2/unstable"

	"github.com/redactkit/redactkit/internal/rawjson"
	"github.com/redactkit/redactkit/internal/tomlfile"
)

// A tomlDocument is a config in Codex's style. It is parsed again after each edit.
type tomlDocument struct {
	path string
	text []byte
}

func parseTOML(path string, data []byte) (document, error) {
	var mistakes tomlfile.Mistakes
	tomlfile.Parse(path, data, &mistakes)
	return &tomlDocument{path, data}, mistakes.Err()
}

func (d *tomlDocument) bytes() []byte { return d.text }

func (d *tomlDocument) servers(serversKey string) map[string]any {
	servers, _ := tomlfile.Parse(d.path, d.text, new(tomlfile.Mistakes)).Root[serversKey].(map[string]any)
	return servers
}

func (d *tomlDocument) entries() (entries []entry) {
	codec := codecFor(TOML, d.path)
	for _, serversKey := range codec.serversKeys {
		for _, name := range slices.Sorted(maps.Keys(d.servers(serversKey))) {
			entries = append(entries, tomlEntry{d, serversKey, name, codec})
		}
	}
	return entries
}

func (d *tomlDocument) splice(start, end int, text string) {
	d.text = slices.Concat(d.text[:start], []byte(text), d.text[end:])
}

func (d *tomlDocument) newline() string {
	if bytes.Contains(d.text, []byte("\r\n")) {
		return "\r\n"
	}
	return "\n"
}

func (d *tomlDocument) lineStart(at int) int { return bytes.LastIndexByte(d.text[:at], '\n') + 1 }

// lineEnd returns the offset just before the line break.
func (d *tomlDocument) lineEnd(at int) int {
	if n := bytes.IndexAny(d.text[at:], "\r\n"); n >= 0 {
		return at + n
	}
	return len(d.text)
}

type span struct{ start, end int }

func spanOf(n *unstable.Node) span {
	return span{int(n.Raw.Offset), int(n.Raw.Offset + n.Raw.Length)}
}

// A statement is a key with its value, or a table's header.
type statement struct {
	path []string // below the server's name
	span
	lastKey, value span
	elements       []span
	inline         bool // it is inside { }
}

type tomlEntry struct {
	*tomlDocument
	serversKey, key string
	codec           *mergedCodec
}

func (e tomlEntry) name() string { return e.key }

func (e tomlEntry) table() map[string]any {
	table, _ := e.servers(e.serversKey)[e.key].(map[string]any)
	return table
}

func (e tomlEntry) hasArgs() bool { return e.table()["args"] != nil }

// statements returns the keys and table headers that belong to the server, in the file's order.
func (e tomlEntry) statements() (found []statement) {
	var p unstable.Parser
	p.Reset(e.text)
	var visit func(path []string, n *unstable.Node, inline bool) []string
	visit = func(path []string, n *unstable.Node, inline bool) []string {
		s := statement{span: span{-1, 0}, inline: inline}
		for keys := n.Key(); keys.Next(); {
			path = append(slices.Clip(path), string(keys.Node().Data))
			s.lastKey = spanOf(keys.Node())
			s.end = s.lastKey.end
			if s.start < 0 {
				s.start = s.lastKey.start
			}
		}
		if n.Kind == unstable.KeyValue {
			s.end = spanOf(n).end
			s.value = span{s.end - len(bytes.TrimLeft(e.text[s.lastKey.end:s.end], " \t=")), s.end}
			for children := n.Value().Children(); children.Next(); {
				s.elements = append(s.elements, spanOf(children.Node()))
				if n.Value().Kind == unstable.InlineTable {
					visit(path, children.Node(), true)
				}
			}
		}
		if len(path) > 2 && path[0] == e.serversKey && path[1] == e.key {
			s.path = path[2:]
			found = append(found, s)
		}
		return path
	}
	var table []string
	for p.NextExpression() {
		if n := p.Expression(); n.Kind == unstable.KeyValue {
			visit(table, n, false)
		} else {
			table = visit(nil, n, false)
		}
	}
	return found
}

func (e tomlEntry) statement(key string) (statement, bool) {
	all := e.statements()
	at := slices.IndexFunc(all, func(s statement) bool { return len(s.path) == 1 && s.path[0] == key })
	if at < 0 {
		return statement{}, false
	}
	return all[at], true
}

// stringList returns a TOML array of strings. A missing value counts as an empty one.
func stringList(value any) (list []string, ok bool) {
	values, isList := value.([]any)
	for _, v := range values {
		s, isString := v.(string)
		if !isString {
			return nil, false
		}
		list = append(list, s)
	}
	return list, isList || value == nil
}

func (e tomlEntry) launch() (command string, args []string, err error) {
	table := e.table()
	command, _ = table["command"].(string)
	args, ok := stringList(table["args"])
	switch {
	case !ok:
		return "", nil, errors.New("its args are not a list of strings")
	case command != "" && table["url"] != nil:
		return "", nil, errors.New("it has both a command and a URL")
	}
	return command, args, nil
}

// quote uses JSON's escapes, which are all TOML's too.
func quote(s string) string { return string(rawjson.Quote(s)) }

// addMember puts a key with its value after the command.
func (e tomlEntry) addMember(member string) {
	at, _ := e.statement("command")
	member = string(e.text[at.start:at.lastKey.start]) + member
	if at.inline {
		e.splice(at.end, at.end, ", "+member)
		return
	}
	margin := string(e.text[e.lineStart(at.start):at.start])
	e.splice(e.lineEnd(at.end), e.lineEnd(at.end), e.newline()+margin+member)
}

// removeMember is the inverse of addMember.
func (e tomlEntry) removeMember(member statement) {
	if member.inline {
		e.splice(max(bytes.LastIndexByte(e.text[:member.start], ','), 0), member.end, "")
		return
	}
	e.splice(max(e.lineStart(member.start)-len(e.newline()), 0), e.lineEnd(member.end), "")
}

func (e tomlEntry) setLaunch(command string, drop int, front []string, keepList bool) {
	oldCommand, oldArgs, _ := e.launch()
	if !e.hasArgs() {
		e.addMember("args = []")
	}
	at, _ := e.statement("command")
	list, _ := e.statement("args")
	// The command moves between its key and the list as it was spelled.
	spellings := map[string]string{oldCommand: string(e.text[at.value.start:at.value.end])}
	for i, element := range list.elements[:drop] {
		spellings[oldArgs[i]] = string(e.text[element.start:element.end])
	}
	spell := func(s string) string { return cmp.Or(spellings[s], quote(s)) }
	var added []string
	for _, arg := range front {
		added = append(added, spell(arg))
	}
	text := strings.Join(added, ", ")
	start := list.value.start + 1 // just inside the bracket
	end := start
	count := len(list.elements)
	switch {
	case drop < count:
		start = list.elements[0].start
		end = list.elements[drop].start
		if front != nil {
			text += ", "
		}
	case count > 0:
		start = list.elements[0].start
		end = list.elements[count-1].end
		if rest := bytes.TrimLeft(e.text[end:], " \t\r\n"); front == nil && rest[0] == ',' {
			end = len(e.text) - len(rest) + 1
		}
	}
	if drop == count && front == nil && !keepList {
		e.removeMember(list)
	} else {
		e.splice(start, end, text)
	}
	at, _ = e.statement("command")
	e.splice(at.value.start, at.value.end, spell(command))
}
