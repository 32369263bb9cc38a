package shape

import "github.com/redactkit/redactkit/internal/jsontape"

// ToolResult is the default layout of a tool's result: MCP's CallToolResult,
// from revision 2024-11-05 to 2026-07-28, which in-process tools return too. A
// task or a request for input may stand in its place. Package mcpwire builds
// the rest of MCP from the parts below.
var ToolResult = Frame(Result, Task.Members, Members{
	"content": Block, "structuredContent": Document, "isError": Number, "task": Task,
})

// Members that many of MCP's objects share.
var (
	Icons = Members{"icons": Frame(Members{
		"src": iconSource, "mimeType": MIMEType, "sizes": Prose, "theme": OneOf("dark light"),
	})}
	Described = Members{"title": Prose, "description": Prose}
	Meta      = Members{"_meta": Frame(Members{
		"progressToken":                          Word,
		"io.modelcontextprotocol/subscriptionId": Word,
		"io.modelcontextprotocol/related-task":   Frame(Members{"taskId": Word}),
		"io.modelcontextprotocol/serverInfo":     Software,
	})}
	// Result is what any method's result may have.
	Result = Frame(Meta, Members{
		"resultType": OneOf("complete input_required task"),
		"nextCursor": Word, "ttlMs": Number, "cacheScope": OneOf("public private"), "requestState": Word,
		"inputRequests": {Each: Frame(Members{"method": Word, "params": Frame(Sampling.Members, Elicitation.Members)})},
	}).Members

	// The host draws an icon, and a person opens an elicitation's URL. A token would break either.
	iconSource = Matching(`^data:image/[\w.+-]+;base64,[\w+/=-]*$`)
	browserURL = Matching(`^https?://\S+$`)

	speaker   = OneOf("user assistant")
	annotated = Members{"annotations": Frame(Members{"audience": speaker, "priority": Number, "lastModified": Date})}
)

// The objects that a tool's result can hold.
var (
	Software = Frame(Described, Icons, Members{
		"name": Prose, "websiteUrl": Prose,
		"version": Matching(`^v?\d{1,4}(?:\.\d{1,4}){0,3}(?:[-+][\w.]{1,12})?$`),
	})
	Contents = Frame(Meta, Members{"uri": Prose, "mimeType": MIMEType, "text": Text, "blob": Prose})
	Resource = Frame(Meta, annotated, Described, Icons, All(Prose, "uri uriTemplate name"), Members{
		"mimeType": MIMEType, "size": Number,
	})
	Tool = Frame(Meta, Described, Icons, Members{
		"name":        Word,
		"inputSchema": Schema,
		// A token fits no number, format, pattern or enum, and strict clients
		// would throw the whole result away.
		"outputSchema": {Role: RoleOmit},
		"annotations": Frame(
			All(Number, "readOnlyHint destructiveHint idempotentHint openWorldHint"), Members{"title": Prose}),
		"execution": Frame(Members{"taskSupport": OneOf("forbidden optional required")}),
	})
	Block    = contentBlock()
	Message  = Frame(Meta, Members{"role": speaker, "content": Block})
	Sampling = Frame(Meta, All(Prose, "systemPrompt stopSequences"), All(Number, "maxTokens temperature"), Members{
		"messages": Message, "tools": Tool, "metadata": Document,
		"includeContext": OneOf("none thisServer allServers"),
		"toolChoice":     Frame(Members{"mode": OneOf("auto none required")}),
		"task":           Frame(Members{"ttl": Number}),
		"modelPreferences": Frame(
			All(Number, "costPriority speedPriority intelligencePriority"),
			Members{"hints": Frame(Members{"name": Prose})}),
	})
	Elicitation = Frame(Meta, Members{
		"message": Prose, "url": browserURL,
		"mode": OneOf("form url"), "elicitationId": Word, "requestedSchema": Schema,
		"task": Frame(Members{"ttl": Number}),
	})
	Task = Frame(Meta, All(Number, "ttl ttlMs pollInterval pollIntervalMs"), All(Date, "createdAt lastUpdatedAt"),
		Members{
			"taskId": Word, "statusMessage": Prose,
			"status": OneOf("working input_required completed failed cancelled"),
		})
)

func contentBlock() *Layout {
	types := Members{"type": OneOf("text image audio resource resource_link tool_use tool_result")}
	kind := func(members Members) *Layout { return Frame(members, Meta, annotated, types) }
	media := kind(Members{"data": Prose, "mimeType": MIMEType})
	block := kind(Members{"text": Text})
	block.ByType = Members{
		"image":         media,
		"audio":         media,
		"resource":      kind(Members{"resource": Contents}),
		"resource_link": kind(Resource.Members),
		"tool_use":      kind(Members{"id": Word, "name": Word, "input": Document}),
		"tool_result": kind(Members{
			"toolUseId": Word, "content": block, "structuredContent": Document, "isError": Number,
		}),
	}
	return block
}

// IsToolResult reports whether a document has only the keys and the kinds of
// content that [ToolResult] lists.
func IsToolResult(t *jsontape.Tape) bool {
	content := t.Member(0, "content")
	if !t.Is(content, jsontape.Array) {
		return false
	}
	for block := range t.Children(content) {
		if kind := t.MemberText(block, "type"); kind != "text" && Block.ByType[kind] == nil {
			return false
		}
	}
	for key := range t.Members(0) {
		if ToolResult.Members[t.Text(key)] == nil {
			return false
		}
	}
	return true
}

// ReportsFailure reports whether a tool's result says that the tool failed.
func ReportsFailure(t *jsontape.Tape) bool {
	isError := t.Member(0, "isError")
	return t.Is(isError, jsontape.Bool) && t.Raw(isError) == "true"
}
