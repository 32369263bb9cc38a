package dialect

import (
	"bytes"
	"regexp"
	"strings"

	"github.com/redactkit/redactkit/internal/token"
)

// Some fields that are called "name" take few characters, and a token or a label has others.

var nameValue = regexp.MustCompile(`^\s*:\s*"[^"]*?(?:REDACT|MASK_|[\[*])`)

// hasMaskedName is a quick test: false is certain.
func hasMaskedName(body []byte) bool {
	for {
		var found bool
		if _, body, found = bytes.Cut(body, []byte(`"name"`)); !found {
			return false
		}
		if nameValue.Match(body[:min(len(body), 512)]) {
			return true
		}
	}
}

var notInChatName = regexp.MustCompile(`[^\w-]+`)

// mendChatNames spells the tokens in a speaker's name compactly, which still restores.
func mendChatNames(body []byte) []byte {
	return editAt(body, func(value []byte) []byte {
		return editText(value, func(name string) string {
			if !token.MayHold(name) && !strings.ContainsAny(name, "[*") {
				return name
			}
			var compact strings.Builder
			done := 0
			for start, m := range token.Exact(name) {
				compact.WriteString(name[done:start] + m.Spell(token.Compact))
				done = start + m.Len
			}
			return notInChatName.ReplaceAllString(compact.String()+name[done:], "_")
		})
	}, "messages.*.name")
}

var notInDocumentName = regexp.MustCompile(`[^A-Za-z0-9 ()\[\]-]+`)

func mendDocumentNames(body []byte) []byte {
	return editAt(body, func(value []byte) []byte {
		return editText(value, func(name string) string { return notInDocumentName.ReplaceAllString(name, "-") })
	}, "messages.*.content.*.document.name", "messages.*.content.*.toolResult.content.*.document.name")
}
