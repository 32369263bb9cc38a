package envelope

func closed(l *Layout) *Layout {
	l.Closed = true
	return l
}

var (
	aguiPart = by("/type", unknownPart, all(closed(typed(members{
		"metadata": document,
		"source":   by("/type", unknownPart, members{"url": closed(typed(members{"value": prose, "mimeType": id})), "data": inlineBinary, "file": storedFile}),
	})), "image audio video document"), members{
		"text":   closed(typed(members{"text": text, "metadata": document})),
		"binary": closed(typed(members{"url": prose, "filename": prose, "mimeType": id, "data": inlineBinary, "id": storedFile})),
	})
	aguiCommon = members{"name": prose, "metadata": document, "encryptedValue": word, "subagentRunId": id, "content": aguiPart}
	aguiCall   = closed(exchange(Exchange{ID: "/id", Name: "/function/name", Args: "/function/arguments"}, members{
		"function": closed(frame(members{"name": id, "arguments": prose})), "encryptedValue": word, "metadata": document,
	}))
	aguiMessage = by("/role", unknownItem, all(closed(typed(aguiCommon)), "developer system user"), members{
		"reasoning": closed(reply(aguiCommon)),
		"assistant": closed(reply(aguiCommon, members{"toolCalls": aguiCall})),
		"tool":      closed(exchange(Exchange{ID: "/toolCallId", Failed: "/error", Result: "content"}, aguiCommon, members{"toolCallId": id, "error": prose})),
		"activity":  closed(typed(aguiCommon, members{"activityType": id, "content": document})),
	})
)

// AGUI is an AG-UI RunAgentInput. Its specification lists every field, so an unknown one is refused.
var AGUI = closed(frame(all(id, "threadId runId parentRunId protocolVersion"),
	all(&Layout{Role: Replace, Note: "{}"}, "forwardedProps state"), all(&Layout{Role: Replace, Note: "[]"}, "tools context resume"),
	members{"messages": aguiMessage, "redactionPolicyId": {Role: Omit}}))
