package dialect

import (
	"github.com/redactkit/redactkit/internal/rawjson"
	"github.com/redactkit/redactkit/internal/shape"
)

var responsesRoutes = []Route{
	{
		Path:         "/responses",
		Request:      responsesRequest,
		Conversation: responsesConversation,
		Reply:        responsesReply,
		Stores:       true,
	},
	{Path: "/responses/compact", Request: responsesRequest, Conversation: responsesConversation, Reply: responsesReply},
	{Path: "/responses/input_tokens", Request: responsesRequest, Conversation: responsesConversation},
	{Path: "/responses/{id}", Reply: responsesReply},
	{Path: "/responses/{id}/cancel", Request: shape.Frame(commonSettings), Reply: responsesReply},
	{Path: "/responses/{id}/input_items", Reply: storedItemsReply},

	{Path: "/conversations", Request: storedItemsRequest, Reply: storedItemsReply, Stores: true},
	{Path: "/conversations/{id}", Request: storedItemsRequest, Reply: storedItemsReply},
	{Path: "/conversations/{id}", Reply: storedItemsReply},
	{Path: "/conversations/{id}/items", Request: storedItemsRequest, Reply: storedItemsReply},
	{Path: "/conversations/{id}/items", Reply: storedItemsReply},
	{Path: "/conversations/{id}/items/{item}", Reply: storedItemsReply},
}

// responsesRequest is a request to OpenAI's Responses.
var responsesRequest = withoutOnlineModel(shape.Frame(
	openAISettings,
	shape.All(shape.Number, "background max_output_tokens max_tool_calls"),
	shape.All(identifier, "previous_response_id truncation include"),
	members{
		"instructions":    responsesItem,
		"input":           responsesItem,
		"tools":           responsesTool,
		"tool_choice":     toolChoice,
		"conversation":    item(),
		"client_metadata": shape.Document,
		"text":            shape.Frame(members{"format": item(functionDefinition)}),
		"prompt": shape.Frame(members{
			"id":        identifier,
			"version":   identifier,
			"variables": {RequestRules: shape.RequestRules{Others: responsesContent}},
		}),
	},
))

var storedItemsRequest = shape.Frame(commonSettings, members{"items": responsesItem, "metadata": shape.Document})

var (
	inputText = blockOf("input_text")
	// userMessage is the item that stands for one that is refused.
	userMessage noticeMaker = func(text string) string {
		return `{"type":"message","role":"user","content":[` + inputText(text) + "]}"
	}
)

var responsesItem = switchOn("/type", userMessage.unknown(),
	members{
		"":                 picking(pickUntypedItem),
		"message":          responsesMessage,
		"function_call":    responsesCallLayout("arguments"),
		"custom_tool_call": responsesCallLayout("input"),
		"mcp_call": toolItem(
			shape.Exchange{ID: "/id", Server: "/server_label", Name: "/name", Args: "/arguments", Result: "output"},
			responsesCallIDs, members{"arguments": shape.Prose, "output": shape.Text},
		),
		"program": replyItem(responsesCallIDs, members{"code": shape.Prose, "fingerprint": opaque}),
		"mcp_list_tools": item(responsesCallIDs, members{
			"tools": item(functionDefinition, members{"input_schema": shape.Schema}),
		}),
		"computer_call_output":  noticeMaker(nil).refusing(inlineBinary, shape.KindImage),
		"image_generation_call": userMessage.refusing(inlineBinary, shape.KindImage),
	},
	shape.All(responsesOutputLayout(responsesContent), "function_call_output custom_tool_call_output"),
	shape.All(responsesBuiltInCall, "shell_call local_shell_call apply_patch_call"),
	shape.All(responsesOutputLayout(shape.Document),
		"shell_call_output local_shell_call_output apply_patch_call_output"),
	shape.All(responsesReasoning, "reasoning compaction compaction_summary context_compaction"),
	shape.All(item(responsesCallIDs, members{"tools": responsesTool, "execution": identifier}),
		"additional_tools tool_search_output"),
	shape.All(item(responsesCallIDs, members{"arguments": shape.Document}),
		"item_reference web_search_call tool_search_call"),
)

var (
	responsesMessage = switchOn("/role", item(members{"content": responsesContent}), members{
		"assistant": replyItem(members{"content": responsesContent, "phase": identifier}),
	})
	responsesReasoning = replyItem(members{
		"encrypted_content": opaque,
		"signature":         opaque,
		"summary":           responsesContent,
		"content":           responsesContent,
	})
	responsesReference = closed(shape.Frame(shape.All(identifier, "id type")))

	responsesCallIDs     = shape.All(identifier, "call_id name namespace server_label")
	responsesBuiltInCall = toolItem(
		shape.Exchange{ID: "/call_id", Name: "/type"},
		responsesCallIDs, shape.All(shape.Document, "action operation"),
	)
)

// pickUntypedItem tells the two items that may leave out their type: a reference and a message.
func pickUntypedItem(at lookup) *shape.Layout {
	if at("/role") == "" && at("/id") != "" {
		return responsesReference
	}
	return responsesMessage
}

func responsesCallLayout(argsKey string) *shape.Layout {
	exchange := shape.Exchange{ID: "/call_id", Server: "/namespace", Name: "/name", Args: "/" + argsKey}
	return toolItem(exchange, responsesCallIDs, members{argsKey: shape.Prose})
}

func responsesOutputLayout(output *shape.Layout) *shape.Layout {
	return toolItem(shape.Exchange{ID: "/call_id", Result: "output"}, responsesCallIDs, members{"output": output})
}

var responsesContent = switchOn("/type", inputText.unknown(),
	shape.All(item(members{"text": shape.Text, "logprobs": shape.Replace("[]"), "annotations": shape.Document}),
		"input_text output_text summary_text reasoning_text text"),
	members{
		"refusal":             item(members{"refusal": shape.Prose}),
		"encrypted_content":   item(members{"encrypted_content": opaque}),
		"input_audio":         inputText.refusing(inlineBinary, shape.KindAudio),
		"computer_screenshot": inputText.refusing(inlineBinary, shape.KindImage),
		"input_image":         responsesMedia("image_url", shape.KindImage),
		"input_file":          responsesMedia("file_url", shape.KindDocument),
	},
)

func responsesMedia(urlKey, kind string) *shape.Layout {
	inline := inputText.refusing(inlineBinary, kind)
	remote := item(members{urlKey: shape.Prose, "filename": shape.Prose, "detail": identifier})
	return switchOn("/file_id", inputText.refusing(storedFile, kind), members{
		"": switchOn("/file_data", inline, members{"": byURL(remote, inline, "/"+urlKey)}),
	})
}

var (
	// responsesClientTools are run by the client, or only find and call tools that are.
	responsesClientTools = shape.All(
		item(functionDefinition, members{
			"output_schema": shape.Schema,
			"format":        item(members{"definition": shape.Prose}),
		}),
		"function custom apply_patch local_shell tool_search programmatic_tool_calling computer computer_use_preview",
	)
	responsesTool = switchOn("/type", providerTool, responsesClientTools, members{
		"namespace": item(functionDefinition, members{"tools": switchOn("/type", providerTool, responsesClientTools)}),
		"shell":     switchOn("/environment/type", providerTool, members{"": item(), "local": item()}),
	})
)

var responsesConversation = &Conversation{
	Conversation: shape.Conversation{Head: []string{"tools", "instructions"}, Turns: "input"},
	system:       "instructions",
	addToSystem:  userMessage.addText,
	addToTurn: func(turn []byte, sentence string) []byte {
		switch textAt(turn, "type") {
		case "function_call_output", "custom_tool_call_output":
			return withMember(turn, "output", inputText.addText(rawjson.Get(turn, "output"), sentence))
		case "message", "":
			return inputText.addToContent(turn, sentence)
		}
		return append(turn, ","+userMessage(sentence)...)
	},
}
