package mcpwire

import (
	"context"
	"encoding/base64"
	"net/http"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/redactkit/redactkit/internal/rawjson"
)

const (
	sessionHeader = "Mcp-Session-Id"
	versionHeader = "Mcp-Protocol-Version"
	methodHeader  = "Mcp-Method"
	nameHeader    = "Mcp-Name"

	maxToolPages = 100
)

// A mirror knows which arguments each tool wants repeated in headers. The
// client's own headers cannot be passed on: they hold the tokens.
type mirror struct {
	mu    sync.Mutex
	tools map[string][]mirroredArg
}

type mirroredArg struct {
	header string
	path   []string
}

var headerName = regexp.MustCompile("^[-!#$%&'*+.^_`|~0-9A-Za-z]+$")

func (m *mirror) learn(page []byte) {
	tools, _ := rawjson.Elements(rawjson.Get(page, "tools"))
	m.mu.Lock()
	defer m.mu.Unlock()
	if m.tools == nil {
		m.tools = map[string][]mirroredArg{}
	}
	for _, tool := range tools {
		m.tools[rawjson.Text(rawjson.Get(tool, "name"))] = mirroredArgs(rawjson.Get(tool, "inputSchema"), nil)
	}
}

func mirroredArgs(schema []byte, path []string) (args []mirroredArg) {
	object, _ := rawjson.Parse(schema)
	if name := rawjson.Text(object.Get("x-mcp-header")); headerName.MatchString(name) && path != nil {
		args = append(args, mirroredArg{"Mcp-Param-" + name, path})
	}
	properties, _ := rawjson.Parse(object.Get("properties"))
	for _, property := range properties {
		if len(path) < 16 {
			args = append(args, mirroredArgs(property.Value, append(slices.Clip(path), property.Key))...)
		}
	}
	return args
}

func (m *mirror) argsOf(tool string) []mirroredArg {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.tools[tool]
}

// subject returns the name, URI or task id that the Mcp-Name header repeats, or "".
func subject(m message) string {
	var key string
	switch {
	case m.method == "tools/call" || m.method == "prompts/get":
		key = "name"
	case m.method == "resources/read":
		key = "uri"
	case strings.HasPrefix(m.method, "tasks/"):
		key = "taskId"
	default:
		return ""
	}
	return rawjson.Text(m.Get("params", key))
}

// mirrored returns the headers of a stateless request, from its body as it will be sent.
// If stale is set, the tools are listed again first.
func (l *remoteLink) mirrored(ctx context.Context, m message, stale bool) http.Header {
	header := http.Header{}
	header.Set(versionHeader, m.revision())
	header.Set(methodHeader, m.method)
	name := subject(m)
	if name != "" {
		header.Set(nameHeader, encodeHeader(name))
	}
	if m.method != "tools/call" {
		return header
	}
	if stale {
		l.listTools(ctx, m.Get("params", "_meta"))
	}
	args := l.mirror.argsOf(name)
	for _, arg := range args {
		switch value := rawjson.Get(m.Get("params", "arguments"), arg.path...); {
		case value == nil || strings.IndexByte("{[n", value[0]) >= 0:
		case value[0] == '"':
			header.Set(arg.header, encodeHeader(rawjson.Text(value)))
		default:
			header.Set(arg.header, idKey(value)) // which spells 42.0 as 42
		}
	}
	return header
}

// listTools asks the server for its tools, for a client that listed them elsewhere, or long ago.
func (l *remoteLink) listTools(ctx context.Context, meta []byte) {
	metadata, _ := rawjson.Parse(meta)
	params := rawjson.Object{}.With("_meta", metadata.With("progressToken", nil).Bytes())
	for range maxToolPages {
		page, err := l.ask(ctx, "tools/list", params.Bytes())
		l.mirror.learn(page)
		cursor := rawjson.Get(page, "nextCursor")
		if err != nil || cursor == nil || cursor[0] != '"' {
			return
		}
		params = params.With("cursor", cursor)
	}
}

func encodeHeader(value string) string {
	plain := value == strings.TrimSpace(value) && !strings.ContainsFunc(value, func(r rune) bool { return r < ' ' || r > '~' })
	if plain && (!strings.HasPrefix(value, "=?base64?") || !strings.HasSuffix(value, "?=")) {
		return value
	}
	return "=?base64?" + base64.StdEncoding.EncodeToString([]byte(value)) + "?="
}

func decodeHeader(value string) string {
	encoded, opened := strings.CutPrefix(value, "=?base64?")
	encoded, closed := strings.CutSuffix(encoded, "?=")
	if raw, err := base64.StdEncoding.DecodeString(encoded); opened && closed && err == nil {
		return string(raw)
	}
	return value
}
