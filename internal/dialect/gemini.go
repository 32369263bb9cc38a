package dialect

import (
	"net/http"
	"regexp"
	"slices"
	"strings"

	"github.com/redactkit/redactkit/internal/rawjson"
	"github.com/redactkit/redactkit/internal/shape"
)

var gemini = &Dialect{
	Name:       "gemini",
	DefaultURL: "https://generativelanguage.googleapis.com",
	Routes: slices.Concat(
		under(geminiMethods, "/{version}/models/{model}", "/{version}/tunedModels/{model}"),
		under(catalog("/models", "/models/{model}"), "/v1beta", "/v1alpha"),
		under([]Route{{IsCatalog: true, isOnlyIfClaimed: true}}, "/v1/models", "/v1/models/{model}"),
	),
	Claims: func(header http.Header) bool {
		return header.Get("X-Goog-Api-Client")+header.Get("X-Goog-Api-Key") != ""
	},
	Headers:      []string{"X-Goog-*", "X-Server-Timeout", "X-Vertex-Ai-*"},
	Credentials:  []string{"Authorization", "X-Goog-Api-Key", "X-Goog-User-Project"},
	KeyHeader:    "X-Goog-Api-Key",
	Instructions: true,
	spellError:   spellGoogleError,
}

// geminiMethods follow the name of a model, which each of Google's APIs spells in its own way.
var geminiMethods = []Route{
	{Path: ":generateContent", Request: geminiRequest, Conversation: geminiConversation, Reply: geminiReply("", false)},
	{
		Path:         ":streamGenerateContent",
		Request:      geminiRequest,
		Conversation: geminiConversation,
		Reply:        geminiReply("", true),
	},
	{Path: ":countTokens", Request: geminiCountRequest, Conversation: geminiConversation},
	{Path: ":embedContent", Request: geminiEmbedRequest},
	{Path: ":batchEmbedContents", Request: shape.Frame(commonSettings, members{"requests": geminiEmbedRequest})},
}

var googleStatuses = map[int]string{
	http.StatusUnauthorized:       "UNAUTHENTICATED",
	http.StatusForbidden:          "PERMISSION_DENIED",
	http.StatusNotFound:           "NOT_FOUND",
	http.StatusTooManyRequests:    "RESOURCE_EXHAUSTED",
	http.StatusBadGateway:         "UNAVAILABLE",
	http.StatusServiceUnavailable: "UNAVAILABLE",
}

func spellGoogleError(f Failure, _ http.Header) []byte {
	details := f.details()
	details["code"] = f.Status
	details["status"] = "INVALID_ARGUMENT"
	if status, ok := googleStatuses[f.Status]; ok {
		details["status"] = status
	}
	return encode(object{"error": details})
}

var capital = regexp.MustCompile(`[A-Z]`)

// snakeCase returns the other spelling that Google's servers take for a key.
func snakeCase(key string) string { return strings.ToLower(capital.ReplaceAllString(key, "_$0")) }

// eitherCase makes a layout know each of its keys in snake case too.
func eitherCase(layout *shape.Layout) *shape.Layout {
	for key, member := range shape.Frame(layout.Members).Members {
		if key != PolicyField {
			layout.Members[snakeCase(key)] = member
		}
	}
	return layout
}

func googleFrame(parts ...members) *shape.Layout { return eitherCase(shape.Frame(parts...)) }

var geminiRequest = googleFrame(commonSettings, members{
	"contents":          geminiContent,
	"systemInstruction": geminiContent,
	"tools":             geminiTool,
	"toolConfig": googleFrame(members{
		"functionCallingConfig": googleFrame(members{"mode": identifier, "allowedFunctionNames": identifier}),
	}),
	"safetySettings": {Each: identifier},
	"generationConfig": googleFrame(
		shape.All(shape.Number, "temperature topP topK candidateCount maxOutputTokens seed logprobs"),
		shape.All(shape.Schema, "responseSchema responseJsonSchema"),
		members{"stopSequences": shape.Prose, "responseMimeType": identifier, "thinkingConfig": {Each: identifier}},
	),
	"labels":            shape.Document,
	"continuationToken": opaque,
	"session_id":        identifier,
	"cachedContent":     shape.Refuse("content that is cached at the provider"),
})

var (
	geminiCountRequest = googleFrame(geminiRequest.Members, members{"generateContentRequest": geminiRequest})
	geminiEmbedRequest = googleFrame(commonSettings, members{
		"content":              geminiContent,
		"title":                shape.Prose,
		"taskType":             identifier,
		"outputDimensionality": shape.Number,
	})
)

// geminiTool has one key for each kind of tool, and an empty object under it turns that on.
var geminiTool = func() *shape.Layout {
	layout := googleFrame(members{
		"functionDeclarations": googleFrame(
			members{"name": identifier, "description": shape.Prose, "behavior": identifier},
			shape.All(shape.Schema, "parameters parametersJsonSchema response responseJsonSchema"),
		),
		"computerUse": shape.Document,
	})
	layout.Others = anyObject(providerTool)
	layout.Members["mcpServers"] = providerTool
	layout.Members["mcp_servers"] = providerTool
	return layout
}()

var geminiContent = switchOn("/role", item(members{"parts": geminiPart}), members{
	"model": replyItem(members{"parts": geminiPart}),
})

var (
	plainBlock = blockOf("")

	geminiPartMembers = members{
		"text":             shape.Text,
		"thought":          shape.Number,
		"thoughtSignature": opaque,
		"partMetadata":     shape.Document,
		"functionCall": toolItem(
			shape.Exchange{ID: "/id", Name: "/name", Args: "/args", InOrder: true},
			members{"name": identifier, "args": shape.Document},
		),
		"functionResponse": toolItem(
			shape.Exchange{
				ID: "/id", Answers: "/name", Result: "response", InOrder: true,
				Failed: "/response/error", ReadsAsError: readsAsError,
			},
			members{"name": identifier, "response": geminiResult, "parts": geminiResultPart},
		),
		"executableCode":      item(members{"code": shape.Prose, "language": identifier}),
		"codeExecutionResult": item(members{"output": shape.Prose, "outcome": identifier}),
		"toolCall":            providerTool,
		"toolResponse":        providerTool,
	}
	geminiPart       = unlessMedia(googleFrame(geminiPartMembers), plainBlock)
	geminiResultPart = unlessMedia(unknownPart, textFile)
)

// textFile stands for media in a function's response, where a part can only be a file.
func textFile(text string) string {
	return string(encode(object{"inlineData": object{"mimeType": "text/plain", "data": []byte(text)}}))
}

// unlessMedia refuses a part that holds media. Parts have no type: the key present decides.
func unlessMedia(layout *shape.Layout, notice noticeMaker) *shape.Layout {
	reasons := map[string]*shape.Layout{
		"/inlineData": inlineBinary, "/inline_data": inlineBinary, "/fileData": storedFile, "/file_data": storedFile,
	}
	return picking(func(at lookup) *shape.Layout {
		for _, pointer := range []string{"/inlineData", "/inline_data", "/fileData", "/file_data"} {
			if at(pointer) != "" {
				return notice.refusing(reasons[pointer], shape.MediaKind(at(pointer+"/mimeType")+at(pointer+"/mime_type")))
			}
		}
		return layout
	})
}

// geminiResult is always an object. By convention, a tool's own text or JSON is under one of a few keys.
var geminiResult = func() *shape.Layout {
	layout := picking(func(at lookup) *shape.Layout {
		for _, key := range []string{"output", "result", "content"} {
			switch at("/" + key) {
			case "":
			case shape.Container:
				return shape.Frame(members{key: shape.Document})
			default:
				return shape.Frame(members{key: shape.Text})
			}
		}
		return shape.Document
	})
	layout.Notice = func(text string) string { return string(encode(object{"error": text})) }
	return layout
}()

// In geminiConversation, signatures are not bound to the turns before them, and calls need theirs back.
var geminiConversation = &Conversation{
	Conversation: shape.Conversation{Head: []string{"tools", "systemInstruction", "system_instruction"}, Turns: "contents"},
	system:       "systemInstruction",
	addToSystem:  addPart,
	addToTurn:    addPart,
}

func addPart(turn []byte, sentence string) []byte {
	parts := rawjson.Get(turn, "parts")
	switch {
	case len(turn) > 0 && turn[0] == '"':
		parts = plainBlock.addBlock(nil, rawjson.Text(turn))
	case len(parts) > 0 && parts[0] == '{':
		parts = rawjson.Array([][]byte{parts})
	}
	return withMember(turn, "parts", plainBlock.addBlock(parts, sentence))
}
