package dialect

import (
	"slices"

	"github.com/redactkit/redactkit/internal/shape"
)

const (
	vertexLocation = "/{version}/projects/{project}/locations/{location}"
	googleModel    = "/publishers/google/models/{model}"
	claudeModel    = "/publishers/anthropic/models/{model}"
)

// vertex serves Gemini and Claude, each with its own bodies. With an API key, paths name no project.
var vertex = &Dialect{
	Name:       "vertex",
	Fallbacks:  []string{"gemini"},
	DefaultURL: "https://aiplatform.googleapis.com",
	Routes: slices.Concat(
		under(vertexMethods, vertexLocation+googleModel, "/{version}"+googleModel, vertexLocation+"/endpoints/{endpoint}"),
		under(claudeMethods, vertexLocation+claudeModel),
		under(inferenceRoutes, vertexLocation+"/endpoints/{endpoint}"),
	),
	KeyHeader:    "X-Goog-Api-Key",
	Instructions: true,
	spellError:   spellGoogleError,
}

var vertexMethods = append(slices.Clip(geminiMethods), Route{Path: ":predict", Request: shape.Frame(commonSettings)})

var claudeMethods = []Route{
	{Path: ":rawPredict", Request: messagesRequest, Conversation: messagesConversation, Reply: messagesReply},
	{Path: ":streamRawPredict", Request: messagesRequest, Conversation: messagesConversation, Reply: messagesReply},
}
