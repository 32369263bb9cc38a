package dialect

import (
	"regexp"

	"github.com/redactkit/redactkit/internal/jsontape"
	"github.com/redactkit/redactkit/internal/shape"
)

// cacheMark matches a cache_control or cachePoint that has room for no data.
var cacheMark = regexp.MustCompile(
	`^\{(?:\s*"(?:type|ttl|scope)"\s*:\s*"(?:ephemeral|default|global|org|\d{1,2}[mh])"\s*,?)*\}$`)

// cacheMarks returns the ranges of a turn, or of a block of the system prompt, that a client
// changes as it moves its cache marks to the newest turn. Those are the marks themselves, and
// what turns a plain string into a text block that can bear one.
func cacheMarks(t *jsontape.Tape, turn int32) []shape.Range {
	ranges := cacheControlRange(t, turn)
	content := t.Member(turn, "content")
	if !t.Is(content, jsontape.Array) {
		return ranges
	}
	if text := soleText(t, content); text != jsontape.None {
		listStart, listEnd := shape.Bounds(t, content)
		textStart, textEnd := shape.Bounds(t, text)
		return append(ranges, shape.Range{Start: listStart, End: textStart}, shape.Range{Start: textEnd, End: listEnd})
	}
	previous := jsontape.None
	for block := range t.Children(content) {
		ranges = append(ranges, cacheControlRange(t, block)...)
		if previous != jsontape.None && isCachePoint(t, block) {
			_, start := shape.Bounds(t, previous)
			ranges = append(ranges, shape.Range{Start: start, End: t.Node(block).End})
		}
		previous = block
	}
	return ranges
}

func isCacheMark(t *jsontape.Tape, node int32) bool {
	return t.Is(node, jsontape.Object) && cacheMark.MatchString(t.Raw(node))
}

func isCachePoint(t *jsontape.Tape, block int32) bool {
	point := t.Member(block, "cachePoint")
	return point == block+2 && t.Node(point).Next == t.Node(block).Next && isCacheMark(t, point)
}

// cacheControlRange returns the range of an object's cache_control, with one of the commas beside it.
func cacheControlRange(t *jsontape.Tape, block int32) []shape.Range {
	previous := jsontape.None
	for key, value := range t.Members(block) {
		if t.Raw(key) != "cache_control" || !isCacheMark(t, value) {
			previous = value
			continue
		}
		if previous != jsontape.None {
			_, start := shape.Bounds(t, previous)
			return []shape.Range{{Start: start, End: t.Node(value).End}}
		}
		if next := t.Node(value).Next; next < t.Node(block).Next {
			return []shape.Range{{Start: t.Node(key).Start - 1, End: t.Node(next).Start - 1}}
		}
	}
	return nil
}

// soleText returns the text of a list that has one text block with nothing else in it, or None.
func soleText(t *jsontape.Tape, list int32) int32 {
	block := list + 1
	if block == t.Node(list).Next || t.Node(block).Next != t.Node(list).Next || t.MemberText(block, "type") != "text" {
		return jsontape.None
	}
	for key, value := range t.Members(block) {
		if name := t.Raw(key); name != "type" && name != "text" && (name != "cache_control" || !isCacheMark(t, value)) {
			return jsontape.None
		}
	}
	if text := t.Member(block, "text"); t.Is(text, jsontape.String) {
		return text
	}
	return jsontape.None
}
