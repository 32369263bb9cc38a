package shape

import "github.com/redactkit/redactkit/internal/jsontape"

// The binary blocks of a [ToolResult] are recognised by their keys anywhere in
// a message, because servers repeat their content inside structuredContent.

// BinaryReader is the name under which redaction.allow_binary knows content
// that no tool returned.
const BinaryReader = "resources/read"

// IsMedia reports whether an object is an image, audio or blob block.
func IsMedia(t *jsontape.Tape, object int32) bool {
	kind := t.MemberText(object, "type")
	return kind == "image" || kind == "audio" || kind == "blob"
}

// IsMediaData reports whether the member with a key is a media block's base64.
func IsMediaData(t *jsontape.Tape, object, key int32) bool {
	return t.Raw(key) == "data" && IsMedia(t, object) && t.Member(object, "mimeType") != jsontape.None
}

// IsBase64 reports whether the member with a key is the base64 of a media block
// or of a resource.
func IsBase64(t *jsontape.Tape, object, key int32) bool {
	if t.Raw(key) == "blob" {
		return t.Member(object, "mimeType") != jsontape.None || t.Member(object, "uri") != jsontape.None
	}
	return IsMediaData(t, object, key)
}

// TextKey is the key of the member that stands for a resource's withheld base64.
const TextKey = "text"

// TextBlock returns the block that stands for a withheld one. The notice must
// need no escaping.
func TextBlock(notice string) string { return `{"type":"text","text":"` + notice + `"}` }
