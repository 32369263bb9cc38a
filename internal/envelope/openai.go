package envelope

var (
	function       = members{"name": id, "description": prose, "parameters": schema, "schema": schema, "strict": number}
	openAISettings = frame(common, all(number, "stream store temperature top_p top_logprobs parallel_tool_calls"),
		all(prose, "user safety_identifier prompt_cache_key"), all(id, "service_tier prompt_cache_retention"),
		members{"stream_options": {Each: number}}).Members

	chatContent = by("/type", unknownPart, all(inlineBinary, "input_audio file"), members{
		"text":      typed(members{"text": text}),
		"refusal":   typed(members{"refusal": prose}),
		"image_url": typed(members{"image_url": frame(members{"url": prose, "detail": id})}),
	})
	chatCall = func(key, args string) *Layout {
		return exchange(Exchange{ID: "/id", Name: "/" + key + "/name", Args: "/" + key + "/" + args}, members{key: frame(members{"name": id, args: prose})})
	}
	chatMessage = by("/role", unknownItem, all(typed(members{"content": chatContent, "name": prose}), "system developer user"), members{
		"assistant": reply(members{
			"content": chatContent, "name": prose, "refusal": prose, "audio": storedFile,
			"tool_calls":    by("/type", unknownPart, all(chatCall("function", "arguments"), "function"), members{"": chatCall("function", "arguments"), "custom": chatCall("custom", "input")}),
			"function_call": exchange(Exchange{ID: "/name", Name: "/name", Args: "/arguments"}, members{"name": id, "arguments": prose}),
		}),
		"tool":     exchange(Exchange{ID: "/tool_call_id", Result: "content"}, all(id, "tool_call_id name"), members{"content": chatContent}),
		"function": exchange(Exchange{ID: "/name", Result: "content"}, members{"name": id, "content": chatContent}),
	})
	toolChoice = typed(members{"name": id, "function": frame(members{"name": id})})
)

// Chat is a request to OpenAI's Chat Completions.
var Chat = frame(openAISettings, all(number, "n seed max_tokens max_completion_tokens frequency_penalty presence_penalty logprobs"), members{
	"messages": chatMessage, "stop": prose, "logit_bias": {Each: number}, "reasoning_effort": id,
	"tools":     by("/type", providerTool, members{"function": typed(members{"function": frame(function)}), "custom": typed(members{"custom": frame(function)})}),
	"functions": frame(function), "tool_choice": toolChoice, "function_call": toolChoice,
	"response_format":    typed(members{"json_schema": frame(function)}),
	"prediction":         typed(members{"content": chatContent}),
	"web_search_options": by("", providerTool),
})

// Embeddings is a request to OpenAI's embeddings.
var Embeddings = frame(common, members{
	"input": {NoNumbers: true, Note: "input given as token ids", Pick: by("", unknownPart).Pick},
	"user":  prose, "dimensions": number, "encoding_format": id,
})

var (
	responsesContent = by("/type", unknownPart, all(inlineBinary, "input_audio computer_screenshot"),
		all(typed(members{"text": text, "logprobs": {Role: Replace, Note: "[]"}}), "input_text output_text summary_text reasoning_text"), members{
			"refusal":     typed(members{"refusal": prose}),
			"input_image": typed(members{"image_url": prose, "detail": id, "file_id": storedFile}),
			"input_file":  typed(members{"file_url": prose, "filename": prose, "file_id": storedFile, "file_data": inlineBinary}),
		})
	callIDs       = all(id, "call_id name namespace server_label")
	responsesCall = func(args string) *Layout {
		return exchange(Exchange{ID: "/call_id", Server: "/namespace", Name: "/name", Args: "/" + args}, callIDs, members{args: prose})
	}
	responsesMessage = by("/role", unknownItem, all(typed(members{"content": responsesContent}), "system developer user"),
		members{"assistant": reply(members{"content": responsesContent, "phase": id})})
	responsesItem = by("/type", unknownItem,
		all(exchange(Exchange{ID: "/call_id", Result: "output"}, callIDs, members{"output": responsesContent}), "function_call_output custom_tool_call_output"),
		all(exchange(Exchange{ID: "/call_id", Name: "/type"}, callIDs), "shell_call local_shell_call apply_patch_call"),
		all(exchange(Exchange{ID: "/call_id", Result: "output"}, callIDs, members{"output": document}), "shell_call_output local_shell_call_output apply_patch_call_output"),
		all(reply(members{"encrypted_content": word, "summary": responsesContent, "content": responsesContent}), "reasoning compaction"),
		all(typed(), "item_reference web_search_call"), all(inlineBinary, "computer_call_output image_generation_call"),
		members{
			"message": responsesMessage, "function_call": responsesCall("arguments"), "custom_tool_call": responsesCall("input"),
			"": {Pick: func(at func(string) string) *Layout {
				if at("/role") == "" && at("/id") != "" {
					return itemReference
				}
				return responsesMessage
			}},
			"mcp_call": exchange(Exchange{ID: "/id", Server: "/server_label", Name: "/name", Args: "/arguments", Result: "output"},
				callIDs, members{"arguments": prose, "output": text}),
		})
	itemReference = &Layout{Members: members{"id": id, "type": id}, Closed: true}

	ownTools      = all(typed(function), "function custom apply_patch local_shell")
	responsesTool = by("/type", providerTool, ownTools, members{
		"namespace": typed(function, members{"tools": by("/type", providerTool, ownTools)}),
		"shell":     by("/environment/type", providerTool, members{"": typed(), "local": typed()}),
	})
)

// Responses is a request to OpenAI's Responses.
var Responses = frame(openAISettings, all(number, "background max_output_tokens max_tool_calls"), all(id, "previous_response_id truncation include"), members{
	"instructions": responsesItem, "input": responsesItem, "tools": responsesTool, "tool_choice": toolChoice,
	"conversation": typed(),
	"text":         frame(members{"format": typed(function)}),
	"prompt":       frame(members{"id": id, "version": id, "variables": {Others: responsesContent}}),
})
