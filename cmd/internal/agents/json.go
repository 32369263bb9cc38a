package agents

import (
	"bytes"
	"errors"
	"fmt"
	"regexp"
	"slices"

	"github.com/tailscale/hujson"

	"github.com/redactkit/redactkit/internal/rawjson"
)

type jsonDocument struct {
	path string
	root hujson.Value
}

var position = regexp.MustCompile(`line \d+, column \d+`)

func parseJSON(path string, data []byte) (document, error) {
	root, err := hujson.Parse(data)
	if err != nil { // the parser's message may quote a credential
		return nil, fmt.Errorf("%s is not valid JSON: %s", path, position.FindString(err.Error()))
	}
	return &jsonDocument{path, root}, nil
}

func (d *jsonDocument) bytes() []byte { return d.root.Pack() }

func (d *jsonDocument) entries() (entries []entry) {
	codec := codecFor(JSON, d.path)
	root := asObject(&d.root)
	holders := []object{root}
	for _, path := range codec.parents {
		holders = append(holders, root.descend(path)...)
	}
	for _, holder := range holders {
		for i, list := range holder.Members {
			if !slices.Contains(codec.serversKeys, text(&list.Name)) {
				continue
			}
			servers := asObject(&holder.Members[i].Value)
			for j, server := range servers.Members {
				e := jsonEntry{text(&server.Name), asObject(&servers.Members[j].Value), codec}
				isServer := e.get("command") != nil || e.urlKey() != ""
				if isServer || !slices.Contains(codec.keysWithSettings, text(&list.Name)) {
					entries = append(entries, e)
				}
			}
		}
	}
	return entries
}

type object struct{ *hujson.Object }

// asObject returns an empty object for any other value.
func asObject(v *hujson.Value) object {
	if v != nil {
		if o, ok := v.Value.(*hujson.Object); ok {
			return object{o}
		}
	}
	return object{&hujson.Object{}}
}

func text(v *hujson.Value) string {
	if !isString(v) {
		return ""
	}
	return v.Value.(hujson.Literal).String()
}

func isString(v *hujson.Value) bool { return v != nil && v.Value.Kind() == '"' }

func literal(s string) hujson.Literal { return rawjson.Quote(s) }

func newMember(key string, value hujson.ValueTrimmed) hujson.ObjectMember {
	return hujson.ObjectMember{
		Name:  hujson.Value{Value: literal(key)},
		Value: hujson.Value{BeforeExtra: hujson.Extra(" "), Value: value},
	}
}

func (o object) index(key string) int {
	return slices.IndexFunc(o.Members, func(m hujson.ObjectMember) bool { return text(&m.Name) == key })
}

func (o object) get(key string) *hujson.Value {
	if at := o.index(key); at >= 0 {
		return &o.Members[at].Value
	}
	return nil
}

// descend returns the objects at a path, in which "*" stands for every member.
func (o object) descend(path []string) (found []object) {
	if len(path) == 0 {
		return []object{o}
	}
	for i, member := range o.Members {
		if path[0] == "*" || path[0] == text(&member.Name) {
			found = append(found, asObject(&o.Members[i].Value).descend(path[1:])...)
		}
	}
	return found
}

func (o object) rename(from, to string) { o.Members[o.index(from)].Name.Value = literal(to) }

// indent is the white space before a neighbour, without its comments.
func indent(before hujson.Extra) hujson.Extra {
	at := bytes.LastIndexByte(before, '\n')
	if at < 0 || len(bytes.TrimSpace(before[at:])) > 0 {
		return hujson.Extra(" ")
	}
	if at > 0 && before[at-1] == '\r' {
		at--
	}
	return bytes.Clone(before[at:])
}

// insertAfter adds a member, which takes over the neighbour's trailing comma or lack of one.
func (o object) insertAfter(neighbour, key string, value hujson.ValueTrimmed) {
	at := o.index(neighbour)
	old := &o.Members[at]
	member := hujson.ObjectMember{
		Name:  hujson.Value{BeforeExtra: indent(old.Name.BeforeExtra), Value: literal(key)},
		Value: hujson.Value{BeforeExtra: hujson.Extra(" "), Value: value, AfterExtra: old.Value.AfterExtra},
	}
	old.Value.AfterExtra = nil
	o.Members = slices.Insert(o.Members, at+1, member)
}

// remove is the inverse of insertAfter.
func (o object) remove(key string) {
	at := o.index(key)
	if at > 0 && o.Members[at-1].Value.AfterExtra == nil {
		o.Members[at-1].Value.AfterExtra = o.Members[at].Value.AfterExtra
	}
	o.Members = slices.Delete(o.Members, at, at+1)
}

type jsonEntry struct {
	key string
	object
	codec *mergedCodec
}

func (e jsonEntry) name() string  { return e.key }
func (e jsonEntry) hasArgs() bool { return e.get("args") != nil }

func (e jsonEntry) launch() (command string, args []string, err error) {
	keys := map[string]bool{}
	for _, m := range e.Members {
		if keys[text(&m.Name)] {
			return "", nil, errors.New("it has a key twice")
		}
		keys[text(&m.Name)] = true
	}
	command = text(e.get("command"))
	isLocalType := slices.Contains([]string{"", "stdio", "local"}, text(e.get("type")))
	if (command != "" || e.commandList() != nil) && (e.urlKey() != "" || !isLocalType) {
		return "", nil, errors.New("it has a command, but also a URL or a remote type")
	}
	if e.commandList() != nil {
		words, ok := stringsOf(e.get("command"))
		if !ok || len(words) == 0 || words[0] == "" || e.hasArgs() {
			return "", nil, errors.New("its command is not a list of strings")
		}
		return words[0], words[1:], nil
	}
	if !e.hasArgs() {
		return command, nil, nil
	}
	args, ok := stringsOf(e.get("args"))
	if !ok {
		return "", nil, errors.New("its args are not a list of strings")
	}
	return command, args, nil
}

func stringsOf(v *hujson.Value) (texts []string, ok bool) {
	list, ok := v.Value.(*hujson.Array)
	if !ok || slices.ContainsFunc(list.Elements, func(v hujson.Value) bool { return !isString(&v) }) {
		return nil, false
	}
	for _, element := range list.Elements {
		texts = append(texts, text(&element))
	}
	return texts, true
}

// commandList returns the one list in which opencode has a command and its arguments, or nil.
func (e jsonEntry) commandList() *hujson.Array {
	if command := e.get("command"); command != nil {
		list, _ := command.Value.(*hujson.Array)
		return list
	}
	return nil
}

// setCommandList is setLaunch for such a list.
func setCommandList(list *hujson.Array, words []string, drop int) {
	old := list.Elements[:1+drop]
	var added []hujson.Value
	for _, word := range words {
		element := hujson.Value{BeforeExtra: indent(old[0].BeforeExtra), Value: literal(word)}
		if at := slices.IndexFunc(old, func(v hujson.Value) bool { return text(&v) == word }); at >= 0 {
			element.Value = old[at].Value
		}
		added = append(added, element)
	}
	added[0].BeforeExtra = old[0].BeforeExtra
	added[len(added)-1].AfterExtra = old[drop].AfterExtra
	list.Elements = append(added, list.Elements[1+drop:]...)
}

func (e jsonEntry) setLaunch(command string, drop int, front []string, keepList bool) {
	if list := e.commandList(); list != nil {
		setCommandList(list, append([]string{command}, front...), drop)
		return
	}
	if !e.hasArgs() {
		e.insertAfter("command", "args", &hujson.Array{})
	}
	list := e.get("args").Value.(*hujson.Array)
	// The command moves between its key and the list as it was spelled.
	old := e.get("command").Value
	spell := func(s string) hujson.ValueTrimmed {
		for _, v := range append(slices.Clone(list.Elements[:drop]), hujson.Value{Value: old}) {
			if text(&v) == s {
				return v.Value
			}
		}
		return literal(s)
	}
	var lead hujson.Extra
	if len(list.Elements) > 0 && bytes.Contains(list.Elements[0].BeforeExtra, []byte("\n")) {
		lead = indent(list.Elements[0].BeforeExtra)
	}
	var added []hujson.Value
	for i, arg := range front {
		added = append(added, hujson.Value{BeforeExtra: lead, Value: spell(arg)})
		if lead == nil && i > 0 {
			added[i].BeforeExtra = hujson.Extra(" ")
		}
	}
	e.get("command").Value = spell(command)
	// On one line, the first old element gains or loses the space after a comma.
	if rest := list.Elements[drop:]; len(rest) > 0 && !bytes.Contains(rest[0].BeforeExtra, []byte("\n")) {
		if drop == 0 {
			rest[0].BeforeExtra = append(hujson.Extra(" "), rest[0].BeforeExtra...)
		} else if front == nil {
			rest[0].BeforeExtra = bytes.TrimPrefix(rest[0].BeforeExtra, []byte(" "))
		}
	}
	list.Elements = append(added, list.Elements[drop:]...)
	if len(list.Elements) == 0 && !keepList {
		e.remove("args")
	}
}
