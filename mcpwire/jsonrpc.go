package mcpwire

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"regexp"
	"strconv"

	"github.com/redactkit/redactkit/internal/jsontape"
	"github.com/redactkit/redactkit/internal/rawjson"
	"github.com/redactkit/redactkit/internal/sse"
	"github.com/redactkit/redactkit/redact"
)

const (
	codeParse          = -32700
	codeInvalidRequest = -32600
	codeNoMethod       = -32601
	codeInvalidParams  = -32602
	codeInternal       = -32603
	codeEgressDenied   = -32007
	codeHeaderMismatch = -32020
	codeNoCapability   = -32021
	codeBadVersion     = -32022
)

// A message is one JSON-RPC object.
type message struct {
	rawjson.Object
	method string
	id     []byte // nil for a notification
}

func parseMessage(raw []byte) (message, error) {
	object, err := rawjson.Parse(raw)
	m := message{Object: object, method: rawjson.Text(object.Get("method")), id: object.Get("id")}
	if err != nil {
		return m, err
	}
	hasMethod := object.Get("method") != nil
	isAnswer := object.Get("result") != nil || object.Get("error") != nil
	switch {
	case m.id != nil && (m.id[0] == '{' || m.id[0] == '['):
		return m, errors.New("an id is a string or a number")
	case hasMethod == isAnswer, hasMethod && m.method == "":
		return m, errors.New("a message has a method, a result or an error")
	}
	return m, nil
}

func (m message) with(key string, value []byte) message {
	m.Object = m.With(key, value)
	return m
}

func newMessage(id []byte, method string, params []byte) message {
	object := rawjson.Object{{Key: "jsonrpc", Value: []byte(`"2.0"`)}}.With("id", id).With("method", rawjson.Quote(method))
	return message{object.With("params", params), method, id}
}

// revision returns the protocol version that a stateless request carries, or "".
func (m message) revision() string {
	return rawjson.Text(m.Get("params", "_meta", "io.modelcontextprotocol/protocolVersion"))
}

// idKey is equal for ids that differ only in spelling.
func idKey(id []byte) string {
	if len(id) > 0 && id[0] == '"' {
		return `"` + rawjson.Text(id)
	}
	if n, err := strconv.ParseFloat(string(id), 64); err == nil && bytes.ContainsAny(id, ".eE") {
		return strconv.FormatFloat(n, 'f', -1, 64)
	}
	return string(id)
}

// An rpcError is a JSON-RPC error object of our own.
type rpcError struct {
	Code    int    `json:"code"`
	Message string `json:"message"`
	Data    any    `json:"data,omitempty"`
}

func (e *rpcError) Error() string { return e.Message }

var errTooLarge = &rpcError{Code: codeInternal, Message: fmt.Sprintf(
	"the message is larger than %d MiB, or is not readable JSON-RPC, so it was not passed on", MaxMessageBytes>>20)}

var errGrewTooLarge = &rpcError{Code: codeInternal, Message: fmt.Sprintf(
	"with its values masked the message is larger than %d MiB, so it was not passed on; ask for less", MaxMessageBytes>>20)}

var errTooDeep = &rpcError{Code: codeInvalidRequest, Message: "the message was not passed on: " + jsontape.ErrTooDeep.Error()}

// isTooDeep reports whether brackets outside strings nest past the limit, in JSON that may not be valid.
func isTooDeep(raw []byte) bool {
	depth := 0
	inString := false
	for i := 0; i < len(raw) && depth <= jsontape.MaxDepth; i++ {
		switch c := raw[i]; {
		case inString && c == '\\':
			i++
		case c == '"':
			inString = !inString
		case inString:
		case c == '[' || c == '{':
			depth++
		case c == ']' || c == '}':
			depth--
		}
	}
	return depth > jsontape.MaxDepth
}

func asRPCError(err error) *rpcError {
	if own, ok := errors.AsType[*rpcError](err); ok {
		return own
	}
	if denial, ok := errors.AsType[*redact.EgressError](err); ok {
		data := map[string]any{"kind": "redaction_egress_deny", "tool": denial.Tool, "tokens_seen": denial.Tokens}
		return &rpcError{Code: codeEgressDenied, Message: denial.Error(), Data: data}
	}
	return &rpcError{Code: codeInternal, Message: "redactkit: " + err.Error()}
}

func response(id []byte, key string, value []byte) []byte {
	if id == nil {
		id = []byte("null")
	}
	return rawjson.Object{{Key: "jsonrpc", Value: []byte(`"2.0"`)}, {Key: "id", Value: id}, {Key: key, Value: value}}.Bytes()
}

func errorResponse(id []byte, err error) []byte {
	if refused, ok := errors.AsType[*refusal](err); ok {
		return response(id, "result", refused.result)
	}
	object, _ := json.Marshal(asRPCError(err)) // its data is always plain
	return response(id, "error", object)
}

// toolError is a refusal in the form that an LLM reads and can act on.
func toolError(text string, stateless bool) []byte {
	result := `{"content":[{"type":"text","text":` + string(rawjson.Quote(text)) + `}],"isError":true`
	if stateless {
		result += `,"resultType":"complete"`
	}
	return []byte(result + "}")
}

const (
	scalar      = `(?:"(?:[^"\\]|\\.)*"|[-+.\w]+)`
	smallMember = `"[^"\\]*"\s*:\s*` + scalar
	idMember    = `"id"\s*:\s*("(?:[^"\\[:cntrl:]]|\\["\\/bfnrt]|\\u[[:xdigit:]]{4})*"|-?(?:0|[1-9]\d*))`
)

var (
	idAtHead     = regexp.MustCompile(`^\s*\{(?:\s*` + smallMember + `\s*,)*\s*` + idMember + `\s*,`)
	idAtTail     = regexp.MustCompile(`,\s*` + idMember + `(?:\s*,\s*` + smallMember + `)*\s*\}\s*$`)
	methodAtHead = regexp.MustCompile(`^\s*\{(?:\s*` + smallMember + `\s*,)*\s*"(?:method|params)"`)
)

// salvage finds the id of a message that cannot be parsed. Its one large member
// is its payload, so the id stands at one end or the other.
func salvage(edges *sse.TooLong) (id []byte, isRequest bool) {
	match := idAtHead.FindSubmatch(edges.Head)
	if match == nil {
		match = idAtTail.FindSubmatch(edges.Tail)
	}
	if match != nil {
		id = match[1]
	}
	return id, methodAtHead.Match(edges.Head)
}
