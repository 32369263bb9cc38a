package envelope

import (
	"maps"
	"regexp"
	"slices"
	"strings"
)

type members = map[string]*Layout

func frame(parts ...members) *Layout {
	l := &Layout{Members: members{}}
	for _, part := range parts {
		maps.Copy(l.Members, part)
	}
	return l
}

// all gives each of the space-separated keys the same layout.
func all(l *Layout, keys string) members {
	m := members{}
	for key := range strings.FieldsSeq(keys) {
		m[key] = l
	}
	return m
}

func oneOf(words string) *Layout {
	list := strings.Fields(words)
	return &Layout{Role: Word, Valid: func(s string) bool { return slices.Contains(list, s) }}
}

func shaped(pattern string) *Layout {
	return &Layout{Role: Word, Valid: regexp.MustCompile(pattern).MatchString}
}

// The parts of MCP, from revision 2024-11-05 to 2026-07-28.
var (
	word     = &Layout{Role: Word}
	number   = oneOf("") // or a boolean
	date     = shaped(`^\d{4}-\d\d-\d\d(?:T[\d:.]+(?:Z|[+-][\d:]+)?)?$`)
	mimeType = shaped(`^[\w.+-]+/[\w.+-]+(?:; ?[\w-]+=[\w-]+)*$`)
	role     = oneOf("user assistant")
	text     = &Layout{Role: Text}
	prose    = &Layout{Role: Frame}
	document = &Layout{Role: Document}
	schema   = &Layout{Role: Schema}

	icons     = members{"icons": frame(members{"src": prose, "mimeType": mimeType, "sizes": prose, "theme": oneOf("dark light")})}
	described = members{"title": prose, "description": prose}
	software  = frame(described, icons, members{"name": prose, "websiteUrl": prose, "version": shaped(`^v?\d{1,4}(?:\.\d{1,4}){0,3}(?:[-+][\w.]{1,12})?$`)})

	meta = members{"_meta": frame(members{
		"progressToken":                          word,
		"io.modelcontextprotocol/subscriptionId": word,
		"io.modelcontextprotocol/related-task":   frame(members{"taskId": word}),
		"io.modelcontextprotocol/serverInfo":     software,
	})}
	annotated = members{"annotations": frame(members{"audience": role, "priority": number, "lastModified": date})}
	contents  = frame(meta, members{"uri": prose, "mimeType": mimeType, "text": text, "blob": prose})
	resource  = frame(meta, annotated, described, icons, all(prose, "uri uriTemplate name"), members{"mimeType": mimeType, "size": number})

	tool = frame(meta, described, icons, members{
		"name":        word,
		"inputSchema": schema,
		// A token fits no number, format, pattern or enum, and strict clients
		// would throw the whole result away.
		"outputSchema": {Role: Omit},
		"annotations":  frame(all(number, "readOnlyHint destructiveHint idempotentHint openWorldHint"), members{"title": prose}),
		"execution":    frame(members{"taskSupport": oneOf("forbidden optional required")}),
	})

	block = func() *Layout {
		kinds := oneOf("text image audio resource resource_link tool_use tool_result")
		kind := func(parts ...members) *Layout {
			return frame(append(parts, meta, annotated, members{"type": kinds})...)
		}
		media := kind(members{"data": prose, "mimeType": mimeType})
		b := kind(members{"text": text})
		b.ByType = members{
			"image": media, "audio": media,
			"resource":      kind(members{"resource": contents}),
			"resource_link": kind(resource.Members),
			"tool_use":      kind(members{"id": word, "name": word, "input": document}),
			"tool_result":   kind(members{"toolUseId": word, "content": b, "structuredContent": document, "isError": number}),
		}
		return b
	}()
	message = frame(meta, members{"role": role, "content": block})

	sampling = frame(meta, all(prose, "systemPrompt stopSequences"), all(number, "maxTokens temperature"), members{
		"messages": message, "tools": tool, "metadata": document,
		"includeContext":   oneOf("none thisServer allServers"),
		"toolChoice":       frame(members{"mode": oneOf("auto none required")}),
		"task":             frame(members{"ttl": number}),
		"modelPreferences": frame(all(number, "costPriority speedPriority intelligencePriority"), members{"hints": frame(members{"name": prose})}),
	})
	elicitation = frame(meta, all(prose, "message url"), members{
		"mode": oneOf("form url"), "elicitationId": word, "requestedSchema": schema, "task": frame(members{"ttl": number}),
	})
	inputRequests = members{"requestState": word, "inputRequests": {Each: frame(members{
		"method": word, "params": frame(sampling.Members, elicitation.Members),
	})}}

	task = frame(meta, all(number, "ttl ttlMs pollInterval pollIntervalMs"), all(date, "createdAt lastUpdatedAt"), members{
		"taskId": word, "statusMessage": prose, "status": oneOf("working input_required completed failed cancelled"),
	})
	result = frame(meta, inputRequests, members{
		"resultType": oneOf("complete input_required task"), "nextCursor": word, "ttlMs": number, "cacheScope": oneOf("public private"),
	}).Members

	// ToolResult is the answer to tools/call, or a task or a request for input in its place.
	ToolResult = frame(result, task.Members, members{"content": block, "structuredContent": document, "isError": number, "task": task})
	// Error is a JSON-RPC error object.
	Error = frame(members{"code": number, "message": text, "data": frame(members{
		"elicitations": elicitation, "supported": date, "requested": date, "requiredCapabilities": capabilities,
	})})

	taskState    = frame(result, task.Members, members{"result": ToolResult, "error": Error})
	capabilities = frame(members{
		"tools": flags, "prompts": flags, "resources": flags, "logging": flags, "completions": flags,
		"sampling": flags, "elicitation": flags, "roots": flags, "experimental": prose, "extensions": prose,
		"tasks": frame(members{"list": flags, "cancel": flags, "requests": frame(members{"tools": frame(members{"call": flags})})}),
	})
	flags    = frame(all(number, "listChanged subscribe"))
	greeting = frame(result, all(date, "protocolVersion supportedVersions"), members{
		"capabilities": capabilities, "serverInfo": software, "instructions": prose,
	})

	results = members{
		"initialize": greeting, "server/discover": greeting,
		"tools/list": frame(result, members{"tools": tool}),
		"tools/call": ToolResult, "tasks/result": ToolResult,
		"tasks/get": taskState, "tasks/cancel": taskState, "tasks/update": taskState,
		"tasks/list":               frame(result, members{"tasks": task}),
		"resources/list":           frame(result, members{"resources": resource}),
		"resources/templates/list": frame(result, members{"resourceTemplates": resource}),
		"resources/read":           frame(result, members{"contents": contents}),
		"prompts/get":              frame(result, members{"description": prose, "messages": message}),
		"completion/complete":      frame(result, members{"completion": frame(all(number, "total hasMore"), members{"values": prose})}),
		"prompts/list": frame(result, members{"prompts": frame(meta, described, icons, members{
			"name": word, "arguments": frame(described, members{"name": word, "required": number}),
		})}),
	}
	params = members{
		"sampling/createMessage": sampling, "elicitation/create": elicitation,
		"notifications/elicitation/complete": elicitation,
		"notifications/tasks":                taskState, "notifications/tasks/status": taskState,
		"tasks/get": task, "tasks/result": task, "tasks/cancel": task,
		"tasks/list":                      frame(meta, members{"cursor": word}),
		"notifications/progress":          frame(meta, all(number, "progress total"), members{"progressToken": word, "message": prose}),
		"notifications/cancelled":         frame(meta, members{"requestId": word, "reason": prose}),
		"notifications/resources/updated": frame(meta, members{"uri": prose}),
		"notifications/message": frame(meta, members{
			"level": oneOf("debug info notice warning error critical alert emergency"), "logger": prose, "data": document,
		}),
		"notifications/subscriptions/acknowledged": frame(meta, members{"notifications": frame(
			all(number, "toolsListChanged promptsListChanged resourcesListChanged"), members{"resourceSubscriptions": prose, "taskIds": word},
		)}),
	}
	otherResult, otherParams = frame(result), frame(meta)
)

// Result returns the layout of what a server answers to a method.
func Result(method string) *Layout {
	if l, ok := results[method]; ok {
		return l
	}
	return otherResult
}

// Params returns the layout of what a server sends with a method.
func Params(method string) *Layout {
	if l, ok := params[method]; ok {
		return l
	}
	return otherParams
}
