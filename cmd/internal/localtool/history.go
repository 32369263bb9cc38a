package localtool

import (
	"bytes"
	"cmp"
	"iter"
	"maps"
	"slices"
	"strings"
	"unsafe"

	"github.com/redactkit/redactkit/internal/jsontape"
	"github.com/redactkit/redactkit/internal/shape"
)

// A history is a request as the client sent it, with its tool calls and their results.
type history struct {
	tape      jsontape.Tape
	exchanges []exchange
}

// An exchange is a tool's call, and its result if that has come. The numbers are nodes of the tape.
type exchange struct {
	id, tool     string
	args, result int32
	// call and answer are the objects that hold those two.
	call, answer int32
}

// The providers agree on little but the few names that they give these parts.
var (
	argumentKeys = []string{"input", "arguments", "args", "action", "operation"}
	resultKeys   = []string{"content", "output", "response"}
	callIDKeys   = []string{"call_id", "toolUseId", "id"}
	resultIDKeys = []string{"tool_use_id", "tool_call_id", "call_id", "toolUseId"}
)

func readHistory(body []byte) (h history, ok bool) {
	var err error
	// Nothing changes a request's body, and a copy of a long one is a tenth of a turn's cost.
	if h.tape, err = jsontape.Parse(unsafe.String(unsafe.SliceData(body), len(body))); err != nil {
		return history{}, false
	}
	h.read(0, "", "")
	return h, true
}

// read finds the calls and results in a value that stands under a key, in an object with an id.
func (h *history) read(node int32, key, parentID string) {
	t := &h.tape
	switch {
	case key == "tools":
	case t.Is(node, jsontape.Array):
		for child := range t.Children(node) {
			h.read(child, key, "")
		}
	case !t.Is(node, jsontape.Object), node > 0 && (h.readCall(node, parentID) || h.readResult(node, key)):
	default:
		for name, value := range t.Members(node) {
			if !t.IsScalar(value) {
				h.read(value, t.Raw(name), t.MemberText(node, "id"))
			}
		}
	}
}

func (h *history) firstMember(object int32, keys []string) int32 {
	for _, key := range keys {
		if value := h.tape.Member(object, key); value != jsontape.None {
			return value
		}
	}
	return jsontape.None
}

func (h *history) firstText(object int32, keys []string) string {
	if value := h.firstMember(object, keys); h.tape.Is(value, jsontape.String) {
		return h.tape.Text(value)
	}
	return ""
}

func (h *history) readCall(object int32, parentID string) bool {
	tool := h.tape.MemberText(object, "name")
	if kind := h.tape.MemberText(object, "type"); tool == "" && strings.HasSuffix(kind, "_call") {
		tool = kind
	}
	if tool == "" {
		return false
	}
	args := h.firstMember(object, argumentKeys)
	if args == jsontape.None {
		return false
	}
	if namespace := h.tape.MemberText(object, "namespace"); namespace != "" && namespace != "functions" {
		tool = namespace + "." + tool
	}
	id := cmp.Or(h.firstText(object, callIDKeys), parentID)
	h.exchanges = append(h.exchanges, exchange{id: id, tool: tool, call: object, args: args, result: jsontape.None})
	return true
}

func (h *history) readResult(object int32, key string) bool {
	id := h.firstText(object, resultIDKeys)
	tool := ""
	if key == "functionResponse" { // Gemini's calls need have no ids, and are then answered in order
		id = h.tape.MemberText(object, "id")
		tool = h.tape.MemberText(object, "name")
	}
	if id == "" && tool == "" {
		return false
	}
	result := h.firstMember(object, resultKeys)
	answered := -1
	for i, x := range slices.Backward(h.exchanges) {
		if x.id != "" && x.id == id {
			answered = i
			break
		}
		if x.id == "" && x.tool == tool && x.result == jsontape.None {
			answered = i
		}
	}
	if answered < 0 || result == jsontape.None {
		return true
	}
	x := h.exchanges[answered]
	isFirst := x.result == jsontape.None
	x.result = result
	x.answer = object
	if isFirst {
		h.exchanges[answered] = x
	} else { // Codex's exec can answer more than once
		h.exchanges = append(h.exchanges, x)
	}
	return true
}

// stringsIn yields the strings at and below a node, keys included.
func stringsIn(t *jsontape.Tape, node int32) iter.Seq[int32] {
	return func(yield func(int32) bool) {
		for n := node; node != jsontape.None && n < t.Node(node).Next; n++ {
			if t.Is(n, jsontape.String) && !yield(n) {
				return
			}
		}
	}
}

// An editList gathers replacements of a tape's values.
type editList struct {
	tape  *jsontape.Tape
	edits map[int32]string // the JSON for each node
}

func (l *editList) setJSON(node int32, json string) {
	if l.edits == nil {
		l.edits = map[int32]string{}
	}
	l.edits[node] = json
}

func (l *editList) setText(node int32, text string) { l.setJSON(node, quote(text)) }

func quote(text string) string { return `"` + jsontape.Escape(text, 1) + `"` }

// apply returns the tape's text with the replacements in it.
func (l *editList) apply() []byte {
	var out bytes.Buffer
	out.Grow(len(l.tape.Src) + 64*len(l.edits))
	done := int32(0)
	for _, node := range slices.Sorted(maps.Keys(l.edits)) {
		start, end := shape.Bounds(l.tape, node)
		if start >= done {
			out.WriteString(l.tape.Src[done:start])
			out.WriteString(l.edits[node])
			done = end
		}
	}
	out.WriteString(l.tape.Src[done:])
	return out.Bytes()
}
