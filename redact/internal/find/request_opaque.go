package find

import (
	"cmp"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/redactkit/redactkit/internal/jsontape"
	"github.com/redactkit/redactkit/internal/names"
	"github.com/redactkit/redactkit/internal/shape"
)

// This file decides on the parts of a request that cannot be inspected. Each one passes
// if it is allowed, becomes a notice if the caller asks for that, and else refuses the request.

const inlineBinary = "inline binary content"

func (p *Pass) refuse(node int32, what string) {
	if p.err == nil {
		pointer, _ := p.top.position(node)
		p.fail(&shape.Unsupported{What: what, Pointer: pointer})
	}
}

// protocolWord matches a key or a type that an error may quote.
var protocolWord = regexp.MustCompile(`^[a-z$][A-Za-z0-9_]{0,47}$`)

// position returns a value's JSON pointer, with * for a key that may be data, and the nearest key above it.
func (l *layer) position(node int32) (pointer, key string) {
	for at := int32(0); at < node; {
		child := at + 1
		index := 0
		for l.Node(child).Next <= node {
			child = l.Node(child).Next
			index++
		}
		step := strconv.Itoa(index)
		if l.Is(at, jsontape.Object) {
			key = l.Text(child - int32(index%2))
			if !protocolWord.MatchString(key) {
				key = ""
			}
			step = cmp.Or(key, "*")
		}
		pointer += "/" + step
		at = child
	}
	return pointer, key
}

// judge reports whether a part is allowed. If not, it withholds the part or refuses the request.
// The part's kind, its type and else its key are the names by which it can be allowed.
func (p *Pass) judge(l *layer, node int32, layout *shape.Layout, what string) (isAllowed bool) {
	pointer, key := l.position(node)
	ownName := key
	if blockType := l.MemberText(node, "type"); protocolWord.MatchString(blockType) {
		ownName = blockType
	}
	for _, pattern := range p.Layout.Request.Allow {
		if layout.Kind != "" && names.Glob(pattern, layout.Kind) || ownName != "" && names.Glob(pattern, ownName) {
			return true
		}
	}
	part := &shape.Unsupported{What: what, Kind: cmp.Or(layout.Kind, ownName), Pointer: pointer}
	if p.Layout.Request.OnWithheld == nil || layout.Notice == nil {
		p.fail(part)
		return false
	}
	p.Layout.Request.OnWithheld(part)
	l.replace(node, noticeFor(layout, withheldNotice(layout.Kind)))
	return false
}

// textOfKind is the layout of a value for which a string can stand.
func textOfKind(kind string) *shape.Layout {
	asString := func(text string) string { return noticeFor(shape.Text, text) }
	return &shape.Layout{RequestRules: shape.RequestRules{Kind: kind, Notice: asString}}
}

func withheldNotice(kind string) string {
	return "[" + cmp.Or(kind, "content") + " withheld: it cannot be checked for personal data. " +
		"Do not try to read it again; go on without it, or ask the user.]"
}

// readUninspectable deals with a part that its layout refuses. If it is allowed, its text is still masked.
func (p *Pass) readUninspectable(l *layer, node int32, layout *shape.Layout, what string) {
	if !p.judge(l, node, layout, what) {
		return
	}
	p.readAround(l, node, nil, l.valuesWhere(node, "", func(key string, value int32) bool {
		isEncoded := l.Is(value, jsontape.String) && layout.Kind != "" && (key == "" || key == "data") &&
			isBase64(l.Text(value))
		return isEncoded || slices.Contains(layout.Credentials, key) || l.isOpaque(key, value) ||
			key == "type" && protocolWord.MatchString(l.Raw(value))
	}))
}

// unknownBlockLayout returns nil for a block that holds something opaque, and has been dealt with.
func (p *Pass) unknownBlockLayout(l *layer, block int32, layout *shape.Layout) *shape.Layout {
	isReply := block < p.request.replyEnd
	opaque := l.valuesWhere(block, "", func(key string, value int32) bool {
		return l.isOpaque(key, value) && (!isReply || !l.isSignature(key, value))
	})
	if opaque != nil {
		p.readUninspectable(l, block, layout, "opaque content in a block of an unknown type")
		return nil
	}
	p.sawPayload = true
	return &shape.Layout{Members: layout.Members}
}

// readIfOpaque reads a member that no layout lists, if it holds something opaque, and reports whether
// it does. A signature in what the LLM wrote passes, since the provider needs it back as it was.
func (p *Pass) readIfOpaque(l *layer, name int32, key *keyInfo) bool {
	if p.Call != nil { // a tool's result is data, which no provider decodes
		return false
	}
	value := name + 1
	isReply := name < p.request.replyEnd
	hasContent := false
	opaque := l.valuesWhere(value, l.Text(name), func(key string, value int32) bool {
		if isReply && l.isSignature(key, value) {
			return true
		}
		isContent := l.Is(value, jsontape.String) && l.isEncoded(key, value)
		hasContent = hasContent || isContent
		return isContent
	})
	if opaque == nil {
		return false
	}
	if !hasContent || p.judge(l, value, textOfKind(""), inlineBinary+" in an unknown field") {
		p.readAround(l, value, key, opaque)
	}
	return true
}

// valuesWhere lists in order the outermost values, from a node down, that pass a test.
// The test is given the nearest key above the value.
func (l *layer) valuesWhere(node int32, key string, test func(key string, value int32) bool) []int32 {
	if test(key, node) {
		return []int32{node}
	}
	var found []int32
	for name, value := range l.Members(node) {
		found = append(found, l.valuesWhere(value, l.Text(name), test)...)
	}
	if l.Is(node, jsontape.Array) {
		for child := range l.Children(node) {
			found = append(found, l.valuesWhere(child, key, test)...)
		}
	}
	return found
}

// readAround reads a value as data, but for some values in it, which pass untouched.
func (p *Pass) readAround(l *layer, node int32, key *keyInfo, skipped []int32) {
	i, isSkipped := slices.BinarySearch(skipped, node)
	switch {
	case isSkipped:
	case i == len(skipped) || skipped[i] >= l.Node(node).Next:
		p.readData(l, jsontape.None, node, key, false)
	case l.Is(node, jsontape.Object):
		for name, value := range l.Members(node) {
			p.readAround(l, value, p.readKey(l, name, key), skipped)
		}
	default:
		for child := range l.Children(node) {
			p.readAround(l, child, key, skipped)
		}
	}
}

var (
	signatureKey = regexp.MustCompile(`(?i)signature|encrypted|opaque|redacted_?content`)
	bytesKey     = regexp.MustCompile(`(?i)^(?:data|bytes|blob|images?|audio|video)$|base64|b64|_(?:data|bytes)$`)
	storedKey    = regexp.MustCompile(`(?i)^(?:file_?(?:id|uri)s?|s3_?location|vector_store_ids)$`)
)

const (
	// Base64 is told from a word or an id by its key and minKeyedBase64 bytes, or else by minBareBase64.
	minKeyedBase64 = 24
	minBareBase64  = 512
)

// isOpaque reports whether a value is content that we cannot read, or names a file that the provider has.
func (l *layer) isOpaque(key string, value int32) bool {
	switch {
	case l.Is(value, jsontape.Object):
		return l.MemberText(value, "type") == "base64" || storedKey.MatchString(key) ||
			isBase64(l.MemberText(value, "data")) && slices.ContainsFunc(mediaTypeKeys, func(key string) bool {
				return l.Member(value, key) != jsontape.None
			})
	case !l.Is(value, jsontape.String) || l.Raw(value) == "":
		return false
	case storedKey.MatchString(key), l.isEncoded(key, value):
		return true
	}
	return l.isSignature(key, value)
}

// isSignature reports whether a value is a provider's signature or ciphertext, which may be several
// pieces of base64 with dots or colons between them.
func (l *layer) isSignature(key string, value int32) bool {
	if !l.Is(value, jsontape.String) || len(l.Raw(value)) < minKeyedBase64 || !signatureKey.MatchString(key) {
		return false
	}
	pieces := strings.FieldsFunc(l.Text(value), func(r rune) bool { return r == '.' || r == ':' })
	return !slices.ContainsFunc(pieces, func(piece string) bool { return !isBase64(piece) })
}

var mediaTypeKeys = []string{"media_type", "mime_type", "mimeType", "format"}

// isEncoded reports whether a string is a data URL, or plainly base64.
func (l *layer) isEncoded(key string, value int32) bool {
	raw := l.Raw(value)
	if _, isURL := dataURLKind(raw); isURL {
		return true
	}
	isLikely := len(raw) >= minBareBase64 ||
		(len(raw) >= minKeyedBase64 || strings.HasSuffix(raw, "=")) && bytesKey.MatchString(key)
	// Hex, and a run of one letter, have only one case.
	return isLikely && isBase64(l.Text(value)) && strings.ToLower(raw) != raw
}

func isBase64(text string) bool {
	text = strings.TrimRight(text, "=\r\n")
	return text != "" && !strings.ContainsFunc(text, func(r rune) bool {
		return r >= 0x80 || !isLetterOrDigit(r) && !strings.ContainsRune("+/-_\r\n", r)
	})
}

// withholdDataURLs deals with the texts that are data URLs, which a provider might decode. In a
// tool's result one becomes a notice, since a refusal would end the conversation. In a reply it stays.
func (p *Pass) withholdDataURLs() {
	l := p.top
	for i, state := range l.leaves {
		node := int32(i)
		if state == leafSkipped || p.err != nil {
			continue
		}
		kind, isURL := dataURLKind(l.Raw(node))
		if !isURL {
			continue
		}
		around := slices.IndexFunc(p.request.turns, func(t turn) bool { return t.from <= node && node < t.to })
		switch {
		case around >= 0 && p.request.turns[around].isReply:
		case around >= 0:
			l.replace(node, noticeFor(shape.Text, withheldNotice(kind)))
		case p.judge(l, node, textOfKind(kind), inlineBinary):
		}
	}
}

// maxDataURLHead is how much of a string is read for the part of a data URL before its comma.
const maxDataURLHead = 600

// dataURLKind reads a JSON string as it is spelt, and returns image, audio, video or document for a data URL.
func dataURLKind(raw string) (kind string, isURL bool) {
	if raw == "" || raw[0]|0x20 != 'd' && raw[0] != '\\' && raw[0] != ' ' {
		return "", false
	}
	text := raw
	if strings.Contains(raw[:min(len(raw), maxDataURLHead)], `\`) {
		text = jsontape.Unescape(raw)
	}
	head := strings.ToLower(strings.TrimSpace(text[:min(len(text), maxDataURLHead)]))
	head, _, _ = strings.Cut(head, ",")
	mediaType, hasScheme := strings.CutPrefix(head, "data:")
	return shape.MediaKind(mediaType), hasScheme && strings.HasSuffix(head, ";base64")
}
