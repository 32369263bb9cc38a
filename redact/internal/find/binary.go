package find

import (
	"encoding/base64"
	"fmt"
	"strings"
	"unicode/utf8"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/redactkit/redactkit/internal/jsontape"
	"github.com/redactkit/redactkit/internal/shape"
)

// withholdMedia replaces a whole image or audio block that is not text with a
// notice, and reports whether it did.
func (p *Pass) withholdMedia(l *layer, object int32) bool {
	if !shape.IsMedia(&l.Tape, object) || l.Node(object).Cut || p.allowsBinary() {
		return false
	}
	for name, value := range l.Members(object) {
		if !shape.IsMediaData(&l.Tape, object, name) || !l.Is(value, jsontape.String) {
			continue
		}
		if _, isText := decodeBase64Text(l.Text(value)); !isText {
			l.replace(object, shape.TextBlock(binaryNotice(l.Raw(value))))
			return true
		}
	}
	return false
}

// readBase64 reads a member that holds base64 if it is text, and withholds it
// if not. It reports whether the member was one.
func (p *Pass) readBase64(l *layer, object, name int32) bool {
	value := name + 1
	if p.Layout == nil || !l.Is(value, jsontape.String) || l.Node(value).Cut || !shape.IsBase64(&l.Tape, object, name) {
		return false
	}
	text, isText := decodeBase64Text(l.Text(value))
	switch {
	case isText:
		inner := &layer{parent: l, node: value, depth: l.depth + 1, isBase64: true}
		l.inner = append(l.inner, inner)
		l.leaves[value] = leafOpen
		p.sawPayload = p.sawPayload || text != ""
		p.noteWholeText(l, value, nil, false)
		p.readText(inner, text, nil)
	case !p.allowsBinary():
		member := shape.TextKey + `":"` + binaryNotice(l.Raw(value))
		l.fixed = append(l.fixed, Edit{Start: l.Node(name).Start, End: l.Node(value).End, Text: member})
	}
	return true
}

func (p *Pass) allowsBinary() bool {
	if p.Call == nil {
		return p.rules.AllowsBinary(shape.BinaryReader)
	}
	return p.rules.AllowsBinary(p.Call.Name)
}

func binaryNotice(encoded string) string {
	return binaryNoticeOf(len(strings.TrimRight(encoded, "=")) * 3 / 4)
}

func binaryNoticeOf(size int) string {
	return fmt.Sprintf("[%d bytes of binary content withheld: it cannot be inspected. "+
		"The operator can list this tool in redaction.allow_binary.]", size)
}

// decodeBase64Text returns the text in a base64 value, as UTF-8, and whether it is text.
func decodeBase64Text(encoded string) (string, bool) {
	raw, err := base64.RawStdEncoding.DecodeString(strings.TrimRight(encoded, "=\r\n"))
	if err != nil {
		return "", false
	}
	text := string(raw)
	if !strings.HasPrefix(text, "\ufeff") {
		text, _, err = transform.String(unicode.BOMOverride(transform.Nop), text)
		if err != nil {
			return "", false
		}
	}
	// A PDF can be all ASCII and still hold its words in encoded streams.
	return text, utf8.ValidString(text) && !strings.HasPrefix(text, "%PDF-") && !strings.ContainsFunc(text, isBinaryRune)
}

func isBinaryRune(r rune) bool { return r < ' ' && !strings.ContainsRune("\t\n\r\f\x1b", r) }
