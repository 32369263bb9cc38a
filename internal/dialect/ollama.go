package dialect

import (
	"net/http"

	"github.com/redactkit/redactkit/internal/rawjson"
	"github.com/redactkit/redactkit/internal/shape"
)

var ollama = &Dialect{
	Name: "ollama",
	Routes: append(catalog("", "/api/tags", "/api/version", "/api/ps"),
		Route{Path: "/api/chat", Request: ollamaChatRequest, Conversation: ollamaConversation, Reply: ollamaReply},
		Route{Path: "/api/generate", Request: ollamaGenerateRequest, Conversation: ollamaPrompt, Reply: ollamaReply},
		Route{Path: "/api/embed", Request: ollamaEmbedRequest},
		Route{Path: "/api/embeddings", Request: ollamaEmbedRequest},
		Route{Path: "/api/show", Request: shape.Frame(ollamaSettings, members{"name": shape.Word})},
	),
	KeyHeader:         "Authorization",
	Instructions:      true,
	IgnoresBodyErrors: true,
	spellError:        spellOllamaError,
}

// spellOllamaError has a string for the error, since Ollama's clients read nothing else.
func spellOllamaError(f Failure, _ http.Header) []byte {
	return encode(object{"error": f.Type + ": " + f.Message})
}

var ollamaSettings = shape.Frame(
	commonSettings,
	shape.All(identifier, "stream think keep_alive raw truncate shift logprobs top_logprobs verbose"),
	members{"options": {Members: members{"stop": shape.Prose}, Each: shape.Number}, "format": shape.Schema},
).Members

var (
	ollamaImages = noticeMaker(nil).refusing(inlineBinary, shape.KindImage)

	ollamaChatRequest = shape.Frame(ollamaSettings, members{
		"messages": ollamaMessage,
		"tools":    item(members{"function": shape.Frame(functionDefinition)}),
	})
	ollamaGenerateRequest = shape.Frame(
		ollamaSettings,
		shape.All(shape.Prose, "prompt suffix system template"),
		members{"images": ollamaImages, "context": tokenIDs},
	)
	ollamaEmbedRequest = shape.Frame(ollamaSettings, embeddingsRequest.Members, members{"prompt": shape.Prose})
)

var (
	ollamaMessageMembers = members{"content": chatContent, "thinking": shape.Prose, "images": ollamaImages}

	ollamaMessage = switchOn("/role", item(ollamaMessageMembers), members{
		"assistant": replyItem(ollamaMessageMembers, members{"tool_calls": toolItem(
			shape.Exchange{ID: "/id", Name: "/function/name", Args: "/function/arguments", InOrder: true},
			members{"function": shape.Frame(members{
				"name": identifier, "index": shape.Number, "arguments": shape.Document,
			})},
		)}),
		"tool": toolItem(
			shape.Exchange{ID: "/tool_call_id", Answers: "/tool_name", Result: "content", InOrder: true},
			ollamaMessageMembers, shape.All(identifier, "tool_call_id tool_name"),
		),
	})
)

var (
	ollamaConversation = &Conversation{
		Conversation:     shape.Conversation{Head: []string{"tools"}, Turns: "messages"},
		addToTurn:        textBlock.addToContent,
		hasDefaultPrompt: true,
	}
	ollamaPrompt = &Conversation{
		Conversation: shape.Conversation{Head: []string{"system"}, Turns: "prompt"},
		system:       "system",
		addToSystem:  textBlock.addText,
		onlyWith:     "system",
	}
)

var ollamaReply = &Reply{
	restoreBody: func(r *restorer, body []byte) []byte {
		body = editAt(body, r.text, ollamaTextPaths...)
		return editAt(body, r.ollamaCall, ollamaCallPaths...)
	},
	framing:       jsonLines,
	asksForStream: func(_ *http.Request, body []byte) bool { return string(rawjson.Get(body, "stream")) != "false" },
	newRewriter:   func(s *stream) eventRewriter { return s.ollamaLine },
	failureEvent:  func(f Failure) event { return event{data: spellOllamaError(f, nil)} },
}

var (
	ollamaTextPaths = []string{"message.thinking", "thinking", "message.content", "response"}
	ollamaCallPaths = []string{"message.tool_calls.*", "tool_calls.*"}
)

func (r *restorer) ollamaCall(call []byte) []byte {
	name := textAt(call, "function", "name")
	return editAt(call, r.arguments(newCall(name, name, "")), "function.arguments")
}

func (s *stream) ollamaLine(line rawjson.Object) rawjson.Object {
	isLast := string(line.Get("done")) == "true" || line.Get("error") != nil
	like := line
	for _, path := range ollamaTextPaths {
		line = editMember(line, s.feed(path, prose, func(held []byte) rawjson.Object {
			extra := editMember(like, func([]byte) []byte { return []byte(`""`) }, ollamaTextPaths...)
			extra = editMember(extra, func([]byte) []byte { return nil }, "message.tool_calls", "tool_calls")
			return withValueAt(extra, path, held)
		}), path)
		if isLast {
			line = editMember(line, func(text []byte) []byte { return s.flushInto(path, text) }, path)
		}
	}
	if isLast {
		s.flushAll()
	}
	return editMember(line, s.ollamaCall, ollamaCallPaths...)
}
