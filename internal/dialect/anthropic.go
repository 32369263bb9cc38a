package dialect

import (
	"net/http"
	"regexp"
	"slices"

	"github.com/redactkit/redactkit/internal/rawjson"
	"github.com/redactkit/redactkit/internal/shape"
)

var anthropic = &Dialect{
	Name:       "anthropic",
	DefaultURL: "https://api.anthropic.com",
	BasePath:   "/v1",
	Routes: slices.Concat(catalog("/models", "/models/{model}"), []Route{
		{Path: "/messages", Request: messagesRequest, Conversation: messagesConversation, Reply: messagesReply},
		{Path: "/messages/count_tokens", Request: messagesRequest, Conversation: messagesConversation},
		{Path: "/messages/batches", Request: batchRequest, Stores: true},
		{Path: "/messages/batches/{id}"},
		{Path: "/messages/batches/{id}/cancel", Request: shape.Frame(commonSettings)},
		{Path: "/messages/batches/{id}/results", Reply: batchResultsReply},
	}),
	Claims:      func(header http.Header) bool { return header.Get("Anthropic-Version") != "" },
	Headers:     []string{"Anthropic-*", "X-Stainless-*", "X-App", "X-Claude-Code-*"},
	TextHeaders: []string{"Anthropic-User-Profile-Id"},
	Credentials: []string{"Authorization", "X-Api-Key", "Anthropic-Workspace-Id", "Anthropic-User-Profile-Id"},
	KeyHeader:   "X-Api-Key",
	spellError:  spellAnthropicError,
}

func spellAnthropicError(f Failure, _ http.Header) []byte {
	return encode(object{"type": "error", "error": f.details()})
}

// messagesRequest is a request to Anthropic's Messages, or to count its tokens.
var messagesRequest = shape.Frame(
	commonSettings,
	cacheControl,
	shape.All(shape.Number, "stream max_tokens temperature top_p top_k"),
	shape.All(identifier, "service_tier anthropic_version anthropic_beta"),
	members{
		"system": textOrImageBlock,
		"messages": switchOn("/role", item(members{"content": messageBlock}), members{
			"assistant": replyItem(members{"content": messageBlock}),
		}),
		"metadata":              shape.Document,
		"stop_sequences":        shape.Prose,
		"thinking":              item(members{"budget_tokens": shape.Number}),
		"tools":                 messagesTool,
		"tool_choice":           toolChoice,
		"output_config":         shape.Frame(members{"format": item(functionDefinition)}),
		"output_format":         item(functionDefinition),
		"fallbacks":             shape.Frame(members{"model": shape.Word}),
		"fallback_credit_token": creditToken,
		"mcp_servers":           providerTool,
		"container":             providerTool,
	},
)

// creditToken is an opaque string, or an object that has one.
var creditToken = &shape.Layout{
	Role:         shape.RoleWord,
	RequestRules: shape.RequestRules{Pick: anyObject(shape.Frame(members{"token": opaque, "mode": identifier})).Pick},
}

var batchRequest = shape.Frame(commonSettings, members{
	"requests": shape.Frame(members{"custom_id": identifier, "params": messagesRequest}),
})

var (
	cacheControl = members{"cache_control": {Each: identifier}}
	citations    = members{"citations": item(
		shape.All(shape.Prose, "cited_text document_title title source url"),
		shape.All(shape.Number, "enabled document_index search_result_index start_char_index end_char_index"),
		shape.All(shape.Number, "start_page_number end_page_number start_block_index end_block_index"),
		members{"encrypted_index": opaque, "file_id": identifier},
	)}
	urlSource = item(members{"url": shape.Prose})

	textOrImageBlocks = members{
		"text":  item(cacheControl, citations, members{"text": shape.Text}),
		"image": bySource(shape.KindImage, members{"url": item(cacheControl, members{"source": urlSource})}),
	}
	textOrImageBlock = switchOn("/type", textBlock.unknown(), textOrImageBlocks)

	documentBlock = bySource(shape.KindDocument, members{
		"url":     documentWith(urlSource),
		"text":    documentWith(item(members{"data": shape.Text, "media_type": identifier})),
		"content": documentWith(item(members{"content": textOrImageBlock})),
	})

	// toolResultBlocks are the blocks that a tool's result may hold, as may a message.
	toolResultBlocks = shape.Frame(textOrImageBlocks, members{
		"document": documentBlock,
		"search_result": item(cacheControl, citations,
			members{"title": shape.Prose, "source": shape.Prose, "content": textOrImageBlock}),
		"tool_reference": item(cacheControl, members{"tool_name": identifier}),
	}).Members

	toolUseBlock = toolItem(
		shape.Exchange{ID: "/id", Server: "/server_name", Name: "/name", Args: "/input"},
		cacheControl,
		members{"name": identifier, "server_name": identifier, "input": shape.Document},
	)
	toolResultBlock = toolItem(
		shape.Exchange{ID: "/tool_use_id", Failed: "/is_error", Result: "content", ReadsAsError: readsAsError},
		cacheControl,
		members{
			"tool_use_id": identifier,
			"is_error":    shape.Number,
			"content":     switchOn("/type", textBlock.unknown(), toolResultBlocks),
		},
	)

	messageBlock = switchOn("/type", textBlock.unknown(),
		toolResultBlocks,
		shape.All(toolUseBlock, "tool_use server_tool_use mcp_tool_use"),
		shape.All(toolResultBlock, "tool_result mcp_tool_result"),
		members{
			"thinking":          signedText("thinking", cacheControl),
			"compaction":        signedText("content", cacheControl, members{"encrypted_content": opaque}),
			"redacted_thinking": item(members{"data": opaque}),
			"fallback":          item(cacheControl, shape.All(shape.Frame(members{"model": shape.Word}), "from to")),
			"advisor_tool_result": item(cacheControl, members{
				"tool_use_id": identifier,
				"content":     item(members{"text": shape.Prose, "encrypted_content": opaque}),
			}),
			"tool_addition": item(cacheControl, members{
				"tool": item(shape.All(identifier, "name server_name"), members{"definition": messagesTool}),
			}),
			"mcp_tool_listing": item(members{"tools": messagesToolDefinition}),
			"container_upload": textBlock.refusing(storedFile, ""),
			"web_search_tool_result": item(cacheControl, members{
				"tool_use_id": identifier,
				"content":     item(shape.All(shape.Prose, "title url page_age"), members{"encrypted_content": opaque}),
			}),
			"web_fetch_tool_result": item(cacheControl, members{
				"tool_use_id": identifier,
				"content":     item(members{"url": shape.Prose, "retrieved_at": shape.Date, "content": documentBlock}),
			}),
		},
	)
)

// bySource picks the layout of an image or a document by the type of its source.
func bySource(kind string, readable members) *shape.Layout {
	inline := textBlock.refusing(inlineBinary, kind)
	return switchOn("/source/type", textBlock.unknown(), readable, members{
		"url":    byURL(readable["url"], inline, "/source/url"),
		"base64": inline,
		"file":   textBlock.refusing(storedFile, kind),
	})
}

func documentWith(source *shape.Layout) *shape.Layout {
	return item(cacheControl, citations, members{"title": shape.Prose, "context": shape.Prose, "source": source})
}

var (
	// inspectableTool matches the types of the tools that the client runs itself, and of
	// those that the provider runs on nothing but the request.
	inspectableTool = regexp.MustCompile(
		`^(?:|custom|(?:bash|text_editor|memory|computer|browser|advisor|tool_search_tool)(?:_[a-z0-9]+)*)$`)
	messagesToolDefinition = item(cacheControl, members{
		"name":           identifier,
		"model":          shape.Word,
		"description":    shape.Prose,
		"input_schema":   shape.Schema,
		"input_examples": shape.Document,
	})
	messagesTool = picking(func(at lookup) *shape.Layout {
		if inspectableTool.MatchString(at("/type")) {
			return messagesToolDefinition
		}
		return providerTool
	})
)

var messagesConversation = &Conversation{
	Conversation: shape.Conversation{
		Head:     []string{"tools", "system"},
		Turns:    "messages",
		Volatile: cacheMarks,
		DropReasoning: func(turn []byte) []byte {
			return textBlock.dropBlocks(turn, func(block []byte) bool {
				kind := textAt(block, "type")
				return kind == "thinking" || kind == "redacted_thinking"
			})
		},
	},
	system:      "system",
	addToSystem: textBlock.addText,
	addToTurn:   addToMessage,
}

// addToMessage always adds a block, since a client may send one message now as a string
// and now as a list, and the provider takes the two for the same.
func addToMessage(turn []byte, sentence string) []byte {
	return editAt(turn, func(content []byte) []byte {
		if content[0] == '"' {
			content = textBlock.addBlock(nil, rawjson.Text(content))
		}
		return textBlock.addBlock(content, sentence)
	}, "content")
}
