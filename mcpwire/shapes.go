package mcpwire

import (
	"github.com/redactkit/redactkit/internal/shape"
	"github.com/redactkit/redactkit/redact"
)

// This file says which parts of MCP's messages are the protocol's own words, from
// revision 2024-11-05 to 2026-07-28. A tool's result is [shape.ToolResult].

type members = shape.Members

// withLayout returns a handle of the session that reads JSON by a layout.
func withLayout(s *redact.Session, layout *shape.Layout) *redact.Session {
	return s.With(redact.CallOptions{Shape: shape.Of(layout)})
}

// resultLayout returns the layout of what a server answers to a method.
func resultLayout(method string) *shape.Layout {
	if layout, ok := resultLayouts[method]; ok {
		return layout
	}
	return anyResult
}

// paramsLayout returns the layout of what a server sends with a method.
func paramsLayout(method string) *shape.Layout {
	if layout, ok := paramsLayouts[method]; ok {
		return layout
	}
	return anyParams
}

var (
	anyResult = resultWith(nil)
	anyParams = paramsWith(nil)
	// unknownMembers is an object that has no word of the protocol.
	unknownMembers = shape.Frame()

	errorLayout = shape.Frame(members{
		"code":    shape.Number,
		"message": shape.Text,
		"data": shape.Frame(members{
			"elicitations":         shape.Elicitation,
			"supported":            shape.Date,
			"requested":            shape.Date,
			"requiredCapabilities": capabilities,
		}),
	})

	featureFlags = shape.Frame(shape.All(shape.Number, "listChanged subscribe"))
	capabilities = shape.Frame(
		shape.All(featureFlags, "tools prompts resources logging completions sampling elicitation roots"),
		shape.All(shape.Prose, "experimental extensions"),
		members{"tasks": shape.Frame(members{
			"list":     featureFlags,
			"cancel":   featureFlags,
			"requests": shape.Frame(members{"tools": shape.Frame(members{"call": featureFlags})}),
		})},
	)
	greeting = resultWith(members{
		"protocolVersion":   shape.Date,
		"supportedVersions": shape.Date,
		"capabilities":      capabilities,
		"serverInfo":        shape.Software,
		"instructions":      shape.Prose,
	})
	taskState = shape.Frame(shape.Result, shape.Task.Members, members{"result": shape.ToolResult, "error": errorLayout})
	prompt    = shape.Frame(shape.Meta, shape.Described, shape.Icons, members{
		"name":      shape.Word,
		"arguments": shape.Frame(shape.Described, members{"name": shape.Word, "required": shape.Number}),
	})
	completion = shape.Frame(members{"values": shape.Prose, "total": shape.Number, "hasMore": shape.Number})
)

func resultWith(own members) *shape.Layout { return shape.Frame(shape.Result, own) }
func paramsWith(own members) *shape.Layout { return shape.Frame(shape.Meta, own) }

var resultLayouts = members{
	"initialize":               greeting,
	"server/discover":          greeting,
	"tools/list":               resultWith(members{"tools": shape.Tool}),
	"tools/call":               shape.ToolResult,
	"tasks/result":             shape.ToolResult,
	"tasks/get":                taskState,
	"tasks/cancel":             taskState,
	"tasks/update":             taskState,
	"tasks/list":               resultWith(members{"tasks": shape.Task}),
	"resources/list":           resultWith(members{"resources": shape.Resource}),
	"resources/templates/list": resultWith(members{"resourceTemplates": shape.Resource}),
	"resources/read":           resultWith(members{"contents": shape.Contents}),
	"prompts/list":             resultWith(members{"prompts": prompt}),
	"prompts/get":              resultWith(members{"description": shape.Prose, "messages": shape.Message}),
	"completion/complete":      resultWith(members{"completion": completion}),
}

var paramsLayouts = members{
	"sampling/createMessage":             shape.Sampling,
	"elicitation/create":                 shape.Elicitation,
	"notifications/elicitation/complete": shape.Elicitation,
	"notifications/tasks":                taskState,
	"notifications/tasks/status":         taskState,
	"tasks/get":                          shape.Task,
	"tasks/result":                       shape.Task,
	"tasks/cancel":                       shape.Task,
	"tasks/list":                         paramsWith(members{"cursor": shape.Word}),
	"notifications/cancelled":            paramsWith(members{"requestId": shape.Word, "reason": shape.Prose}),
	"notifications/resources/updated":    paramsWith(members{"uri": shape.Prose}),
	"notifications/progress": paramsWith(members{
		"progress":      shape.Number,
		"total":         shape.Number,
		"progressToken": shape.Word,
		"message":       shape.Prose,
	}),
	"notifications/message": paramsWith(members{
		"level":  shape.OneOf("debug info notice warning error critical alert emergency"),
		"logger": shape.Prose,
		"data":   shape.Document,
	}),
	"notifications/subscriptions/acknowledged": paramsWith(members{"notifications": shape.Frame(
		shape.All(shape.Number, "toolsListChanged promptsListChanged resourcesListChanged"),
		members{"resourceSubscriptions": shape.Prose, "taskIds": shape.Word},
	)}),
}
