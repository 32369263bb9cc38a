package envelope

import "regexp"

var (
	cached = members{"cache_control": {Each: id}}
	cited  = members{"citations": typed(all(prose, "cited_text document_title title source url"), members{"encrypted_index": word, "enabled": number},
		all(number, "document_index search_result_index start_char_index end_char_index start_page_number end_page_number start_block_index end_block_index"))}
	urlSource = members{"url": typed(members{"url": prose}), "base64": inlineBinary, "file": storedFile}

	basicBlocks = members{
		"text":  typed(cached, cited, members{"text": text}),
		"image": typed(cached, members{"source": by("/type", unknownPart, urlSource)}),
	}
	basicBlock   = by("/type", unknownPart, basicBlocks)
	resultBlocks = frame(basicBlocks, members{
		"document": typed(cached, cited, all(prose, "title context"), members{"source": by("/type", unknownPart, urlSource, members{
			"text": typed(members{"data": text, "media_type": id}), "content": typed(members{"content": basicBlock}),
		})}),
		"search_result":  typed(cached, cited, all(prose, "title source"), members{"content": basicBlock}),
		"tool_reference": typed(cached, members{"tool_name": id}),
	}).Members

	messageBlock = by("/type", unknownPart, resultBlocks,
		all(exchange(Exchange{ID: "/id", Server: "/server_name", Name: "/name", Args: "/input"}, cached, all(id, "name server_name"), members{"input": document}),
			"tool_use server_tool_use mcp_tool_use"),
		all(exchange(Exchange{ID: "/tool_use_id", Failed: "/is_error", Result: "content"}, cached,
			members{"tool_use_id": id, "is_error": number, "content": by("/type", unknownPart, resultBlocks)}), "tool_result mcp_tool_result"),
		members{
			"thinking":          signed("signature", "thinking"),
			"compaction":        signed("signature", "content"),
			"redacted_thinking": typed(members{"data": word}),
			"container_upload":  storedFile,
			"web_search_tool_result": typed(cached, members{
				"tool_use_id": id, "content": typed(all(prose, "title url page_age"), members{"encrypted_content": word}),
			}),
		})

	clientTool = regexp.MustCompile(`^(?:|custom|(?:bash|text_editor|memory)_\d{8})$`)
	ownTool    = typed(cached, members{"name": id, "description": prose, "input_schema": schema})
)

// signed keeps a block byte for byte, as the provider checks it. Without a
// signature it is the client's own text, and is masked.
func signed(signature, body string) *Layout {
	return by("/"+signature, typed(cached, all(word, signature+" encrypted_content "+body)),
		members{"": typed(cached, members{signature: word, "encrypted_content": word, body: prose})})
}

// Messages is a request to Anthropic's Messages, or to count its tokens.
var Messages = frame(common, cached, all(number, "stream max_tokens temperature top_p top_k"), members{
	"system": basicBlock, "stop_sequences": prose, "service_tier": id, "tool_choice": toolChoice,
	"messages": by("/role", unknownItem, all(typed(members{"content": messageBlock}), "user system"),
		members{"assistant": reply(members{"content": messageBlock})}),
	"thinking": typed(members{"budget_tokens": number}),
	"tools": {Pick: func(at func(string) string) *Layout {
		if clientTool.MatchString(at("/type")) {
			return ownTool
		}
		return providerTool
	}},
	"output_config": frame(members{"format": typed(function)}), "output_format": typed(function),
	"mcp_servers": providerTool, "container": providerTool,
})
