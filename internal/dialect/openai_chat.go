package dialect

import (
	"strings"

	"github.com/redactkit/redactkit/internal/shape"
)

var samplingSettings = shape.Frame(
	shape.All(shape.Number, "n seed max_tokens max_completion_tokens frequency_penalty presence_penalty logprobs"),
	members{"stop": shape.Prose, "logit_bias": {Each: shape.Number}},
).Members

// chatRequest is a request to OpenAI's Chat Completions.
var chatRequest = withoutOnlineModel(shape.Frame(openAISettings, samplingSettings, members{
	"messages":           chatMessage,
	"reasoning_effort":   identifier,
	"tools":              chatTool,
	"functions":          shape.Frame(functionDefinition),
	"tool_choice":        toolChoice,
	"function_call":      toolChoice,
	"response_format":    item(members{"json_schema": shape.Frame(functionDefinition)}),
	"prediction":         item(members{"content": chatContent}),
	"web_search_options": anyObject(providerTool),
}))

var chatTool = switchOn("/type", providerTool, members{
	"function": item(members{"function": shape.Frame(functionDefinition)}),
	"custom":   item(members{"custom": shape.Frame(functionDefinition)}),
})

var chatMessage = switchOn("/role", item(members{"content": chatContent, "name": shape.Prose}), members{
	"assistant": replyItem(
		shape.All(shape.Prose, "name refusal reasoning reasoning_content"),
		members{
			"content": chatContent,
			"audio":   storedFile,
			"tool_calls": switchOn("/type", unknownPart, members{
				"":         chatCallLayout("function", "arguments"),
				"function": chatCallLayout("function", "arguments"),
				"custom":   chatCallLayout("custom", "input"),
			}),
			"function_call": toolItem(
				shape.Exchange{ID: "/name", Name: "/name", Args: "/arguments"},
				members{"name": identifier, "arguments": shape.Prose},
			),
			"extra_content":     googleExtras,
			"reasoning_details": signedText("text", members{"data": opaque, "format": identifier, "index": shape.Number}),
			"thinking_blocks":   signedText("thinking", cacheControl, members{"data": opaque}),
		},
	),
	"tool": toolItem(
		shape.Exchange{ID: "/tool_call_id", Result: "content"},
		members{"tool_call_id": identifier, "name": identifier, "content": chatContent},
	),
	"function": toolItem(
		shape.Exchange{ID: "/name", Result: "content"},
		members{"name": identifier, "content": chatContent},
	),
})

var (
	textBlock = blockOf("text")

	// googleExtras is how Gemini's compatible route carries its signature.
	googleExtras = shape.Frame(members{"google": shape.Frame(members{"thought_signature": opaque})})
)

var chatContent = switchOn("/type", textBlock.unknown(), members{
	"text":        item(cacheControl, members{"text": shape.Text}),
	"refusal":     item(members{"refusal": shape.Prose}),
	"image_url":   chatMedia("image_url", shape.KindImage),
	"video_url":   chatMedia("video_url", shape.KindVideo),
	"audio_url":   chatMedia("audio_url", shape.KindAudio),
	"input_audio": textBlock.refusing(inlineBinary, shape.KindAudio),
	"file":        textBlock.refusing(inlineBinary, shape.KindDocument),
})

// chatMedia is a part whose key holds a URL, or an object with one.
func chatMedia(key, kind string) *shape.Layout {
	inline := textBlock.refusing(inlineBinary, kind)
	remote := item(members{key: shape.Frame(members{"url": shape.Prose, "detail": identifier})})
	return switchOn("/"+key+"/url", byURL(remote, inline, "/"+key+"/url"), members{"": byURL(remote, inline, "/"+key)})
}

// chatCallLayout is a tool call whose name and arguments are under the key kind.
func chatCallLayout(kind, argsKey string) *shape.Layout {
	return toolItem(
		shape.Exchange{ID: "/id", Name: "/" + kind + "/name", Args: "/" + kind + "/" + argsKey},
		members{
			kind:            shape.Frame(members{"name": identifier, argsKey: shape.Prose}),
			"index":         shape.Number,
			"extra_content": googleExtras,
		},
	)
}

var chatConversation = &Conversation{
	Conversation: shape.Conversation{
		Head:          []string{"tools"},
		Turns:         "messages",
		Volatile:      cacheMarks,
		DropReasoning: dropChatReasoning,
	},
	addToTurn: textBlock.addToContent,
}

// dropChatReasoning removes Claude's thinking, as LiteLLM and OpenRouter carry it. Other
// providers' reasoning is not bound to the turns before it, and they need it back.
func dropChatReasoning(turn []byte) []byte {
	turn = editAt(turn, func([]byte) []byte { return nil }, "thinking_blocks")
	return editAt(turn, func(detail []byte) []byte {
		if strings.HasPrefix(textAt(detail, "format"), "anthropic") {
			return nil
		}
		return detail
	}, "reasoning_details.*")
}
