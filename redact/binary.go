package redact

import (
	"encoding/base64"
	"fmt"
	"slices"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/redactkit/redactkit/internal/jsontape"
	"github.com/redactkit/redactkit/internal/names"
)

// Binary content is recognised by its shape anywhere in a protocol's message,
// because servers repeat their content blocks inside structuredContent.

func isMedia(l *layer, object int32) bool {
	kind := l.MemberText(object, "type")
	return kind == "image" || kind == "audio" || kind == "blob"
}

// readBinary replaces a whole image or audio block that is not text with a
// notice, and reports whether it did.
func (p *pass) readBinary(l *layer, object int32) bool {
	if p.allowsBinary() || !isMedia(l, object) || l.Nodes[object].Cut {
		return false
	}
	for name, value := range l.Members(object) {
		if l.Raw(name) == "data" && l.Is(value, jsontape.String) && l.Member(object, "mimeType") != jsontape.None {
			if _, ok := decodeBlob(l.Text(value)); !ok {
				n := l.Nodes[object]
				l.fixed = append(l.fixed, edit{start: n.Start, end: n.End, text: `{"type":"text","text":"` + p.notice(l, value) + `"}`})
				return true
			}
		}
	}
	return false
}

// readBlob deals with a member that holds base64, and reports whether it was one.
func (p *pass) readBlob(l *layer, object, name int32) bool {
	value := name + 1
	if p.layout == nil || !l.Is(value, jsontape.String) || l.Nodes[value].Cut {
		return false
	}
	typed := func() bool { return l.Member(object, "mimeType") != jsontape.None }
	switch l.Raw(name) {
	case "blob":
		if !typed() && l.Member(object, "uri") == jsontape.None {
			return false
		}
	case "data":
		if !isMedia(l, object) || !typed() {
			return false
		}
	default:
		return false
	}
	text, ok := decodeBlob(l.Text(value))
	switch {
	case ok:
		inner := &layer{parent: l, node: value, depth: l.depth + 1, base64: true}
		l.inner, l.leaves[value], p.sawPayload = append(l.inner, inner), leafOpen, p.sawPayload || text != ""
		p.readText(inner, text, nil)
	case !p.allowsBinary():
		l.fixed = append(l.fixed, edit{start: l.Nodes[name].Start, end: l.Nodes[value].End, text: `text":"` + p.notice(l, value)})
	}
	return true
}

func (p *pass) allowsBinary() bool {
	tool := "resources/read"
	if p.call != nil {
		tool = p.call.name
	}
	return slices.ContainsFunc(p.engine.allowBinary, func(pattern string) bool { return names.Glob(pattern, tool) })
}

func (p *pass) notice(l *layer, value int32) string {
	return fmt.Sprintf("[%d bytes of binary content withheld: it cannot be inspected. The operator can list this tool in redaction.allow_binary.]",
		len(strings.TrimRight(l.Raw(value), "="))*3/4)
}

// decodeBlob returns the text in a base64 value, as UTF-8.
func decodeBlob(encoded string) (string, bool) {
	raw, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(encoded, "=\r\n"))
	if err != nil {
		return "", false
	}
	text := string(raw)
	if !strings.HasPrefix(text, "\ufeff") {
		if text, _, err = transform.String(unicode.BOMOverride(transform.Nop), text); err != nil {
			return "", false
		}
	}
	// A PDF can be all ASCII and still hold its words in encoded streams.
	return text, utf8.ValidString(text) && !strings.HasPrefix(text, "%PDF-") &&
		!strings.ContainsFunc(text, func(r rune) bool { return r < ' ' && !strings.ContainsRune("\t\n\r\f\x1b", r) })
}
