package dialect

import (
	"net/http"

	"github.com/redactkit/redactkit/internal/rawjson"
	"github.com/redactkit/redactkit/internal/shape"
)

var bedrock = &Dialect{
	Name: "bedrock",
	Routes: under([]Route{
		converseRoute("/converse", converseReply),
		converseRoute("/converse-stream", converseStreamReply),
		{Path: "/invoke", Request: invokeRequest, Conversation: invokeConversation, Reply: invokeReply},
		{
			Path:         "/invoke-with-response-stream",
			Request:      invokeRequest,
			Conversation: invokeConversation,
			Reply:        invokeStreamReply,
		},
		{Path: "/count-tokens", Request: bedrockCountRequest},
	}, "/model/{model}"),
	Headers:      []string{"X-Amzn-Bedrock-*", "Amz-Sdk-*"},
	TextHeaders:  []string{"X-Amzn-Bedrock-Request-Metadata"},
	Credentials:  []string{"Authorization"},
	KeyHeader:    "Authorization",
	AWSService:   "bedrock",
	Instructions: true,
	spellError:   spellAWSError,
}

func converseRoute(path string, reply *Reply) Route {
	return Route{
		Path:         path,
		Request:      converseRequest,
		Conversation: converseConversation,
		Reply:        reply,
		mendNames:    mendDocumentNames,
	}
}

var awsExceptions = map[int]string{
	http.StatusUnauthorized:       "AccessDeniedException",
	http.StatusForbidden:          "AccessDeniedException",
	http.StatusNotFound:           "ResourceNotFoundException",
	http.StatusTooManyRequests:    "ThrottlingException",
	http.StatusBadGateway:         "InternalServerException",
	http.StatusServiceUnavailable: "ServiceUnavailableException",
}

func spellAWSError(f Failure, header http.Header) []byte {
	header.Set("X-Amzn-Errortype", "ValidationException")
	if exception, ok := awsExceptions[f.Status]; ok {
		header.Set("X-Amzn-Errortype", exception)
	}
	return encode(object{"message": f.Type + ": " + f.Message, "error": f.details()})
}

var converseRequest = shape.Frame(commonSettings, members{
	"system": converseBlock,
	"messages": switchOn("/role", item(members{"content": converseBlock}), members{
		"assistant": replyItem(members{"content": converseBlock}),
	}),
	"inferenceConfig": shape.Frame(
		shape.All(shape.Number, "maxTokens temperature topP"), members{"stopSequences": shape.Prose},
	),
	"toolConfig": shape.Frame(members{
		"tools": shape.Frame(cachePoint, members{
			"toolSpec": shape.Frame(functionDefinition, members{
				"inputSchema": shape.Frame(members{"json": shape.Schema}),
			}),
			"systemTool": anyObject(providerTool),
		}),
		"toolChoice": shape.Frame(members{"tool": shape.Frame(members{"name": identifier})}),
	}),
	"guardrailConfig":                   {Each: identifier},
	"requestMetadata":                   shape.Document,
	"additionalModelResponseFieldPaths": identifier,
})

var bedrockCountRequest = shape.Frame(commonSettings, members{
	"input": shape.Frame(members{"converse": converseRequest, "invokeModel": inlineBinary}),
})

var (
	cachePoint = members{"cachePoint": {Each: identifier}}

	converseDocument = shape.Frame(members{
		"name":    shape.Prose,
		"context": shape.Prose,
		"format":  identifier,
		"source":  shape.Frame(members{"text": shape.Text}),
	})
	converseResultBlock = unlessBinary(shape.Frame(members{
		"text":     shape.Text,
		"json":     shape.Document,
		"document": converseDocument,
	}))
	converseBlock = unlessBinary(shape.Frame(cachePoint, members{
		"text":     shape.Text,
		"document": converseDocument,
		"toolUse": toolItem(
			shape.Exchange{ID: "/toolUseId", Name: "/name", Args: "/input"},
			members{"toolUseId": identifier, "name": identifier, "input": shape.Document},
		),
		"toolResult": switchOn("/status", converseResult(""), members{"error": converseResult("/status")}),
		"reasoningContent": shape.Frame(members{
			"reasoningText":   signedText("text"),
			"redactedContent": opaque,
		}),
	}))
)

func converseResult(failed string) *shape.Layout {
	blocks := *converseResultBlock
	blocks.Notice = func(text string) string { return "[" + plainBlock(text) + "]" }
	return toolItem(
		shape.Exchange{ID: "/toolUseId", Failed: failed, Result: "content"},
		members{"toolUseId": identifier, "content": &blocks},
	)
}

// unlessBinary refuses a block that holds media. Blocks have no type: their one key decides.
func unlessBinary(layout *shape.Layout) *shape.Layout {
	return picking(func(at lookup) *shape.Layout {
		for _, kind := range []string{shape.KindImage, shape.KindVideo, shape.KindAudio, shape.KindDocument} {
			switch source := "/" + kind + "/source"; {
			case at(source+"/bytes") != "":
				return plainBlock.refusing(inlineBinary, kind)
			case at(source+"/s3Location") != "":
				return plainBlock.refusing(storedFile, kind)
			}
		}
		return layout
	})
}

var converseConversation = &Conversation{
	Conversation: shape.Conversation{
		Head:     []string{"toolConfig", "system"},
		Turns:    "messages",
		Volatile: cacheMarks,
		DropReasoning: func(turn []byte) []byte {
			return plainBlock.dropBlocks(turn, func(block []byte) bool {
				return rawjson.Get(block, "reasoningContent") != nil
			})
		},
	},
	system:      "system",
	addToSystem: plainBlock.addBlock,
	addToTurn:   addToConverseTurn,
}

// addToConverseTurn puts the sentence inside a tool's result if the turn has one, since
// several LLMs take no other block beside those.
func addToConverseTurn(turn []byte, sentence string) []byte {
	isAdded := false
	add := func(blocks []byte) []byte {
		if isAdded {
			return blocks
		}
		isAdded = true
		return plainBlock.addBlock(blocks, sentence)
	}
	return editAt(turn, add, "content.*.toolResult.content", "content")
}

// invokeRequest is the body that the LLM's own vendor defines. One that we do not know is masked as JSON.
var invokeRequest = picking(func(at lookup) *shape.Layout {
	switch {
	case at("/anthropic_version") != "":
		return messagesRequest
	case at("/schemaVersion") != "", at("/inferenceConfig") != "":
		return converseRequest
	case at("/messages/0/content/0/type") == "" && at("/messages/0/content/0/text") != "":
		return converseRequest
	}
	return chatRequest
})

var invokeConversation = func() *Conversation {
	conversation := *messagesConversation
	conversation.onlyWith = "anthropic_version"
	return &conversation
}()
