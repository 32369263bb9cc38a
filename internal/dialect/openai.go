package dialect

import (
	"net/http"
	"slices"
	"strings"

	"github.com/redactkit/redactkit/internal/shape"
)

var openAI = &Dialect{
	Name:           "openai",
	Fallbacks:      []string{"azure", "ollama"},
	DefaultURL:     "https://api.openai.com",
	BasePath:       "/v1",
	BaseURLHasPath: true,
	Routes: slices.Concat(
		inferenceRoutes,
		responsesRoutes,
		catalog("/models", "/models/{model}", "/models/{owner}/{model}"),
		[]Route{
			{Path: "/chat/completions/{id}", Reply: chatReply},
			{Path: "/chat/completions/{id}/messages", Reply: storedItemsReply},
			{Path: "/moderations", Request: moderationsRequest},
			{Path: "/rerank", Request: rerankRequest, Reply: rerankReply},
		},
	),
	Headers: []string{
		"Openai-*", "X-Stainless-*", "X-Client-Request-Id",
		// Codex's:
		"Originator", "Version", "Session_id", "Session-Id", "Conversation_id", "Thread-Id", "Thread_id",
		"X-Codex-*", "X-Openai-*", "X-Oai-*", "X-Responsesapi-*",
	},
	TextHeaders: []string{"X-Codex-Turn-Metadata", "Http-Referer", "X-Title"}, // the last two are OpenRouter's
	Credentials: []string{"Authorization", "Openai-Organization", "Openai-Project", "Chatgpt-Account-Id"},
	KeyHeader:   "Authorization",
	spellError:  spellOpenAIError,
}

// inferenceRoutes are those that Azure also has under each deployment.
var inferenceRoutes = []Route{
	{
		Path:         "/chat/completions",
		Request:      chatRequest,
		Conversation: chatConversation,
		Reply:        chatReply,
		mendNames:    mendChatNames,
	},
	{Path: "/completions", Request: completionsRequest, Reply: chatReply},
	{Path: "/embeddings", Request: embeddingsRequest},
}

func spellOpenAIError(f Failure, _ http.Header) []byte {
	return encode(object{"error": openAIError(f)})
}

func openAIError(f Failure) object {
	details := f.details()
	details["code"] = strings.ToLower(f.Type)
	details["param"] = nil
	if f.Position != "" {
		details["param"] = f.Position
	}
	return details
}

// openAISettings are the members that Chat Completions and Responses share.
var openAISettings = shape.Frame(
	commonSettings,
	shape.All(shape.Number, "stream store temperature top_p top_logprobs parallel_tool_calls"),
	shape.All(shape.Prose, "user safety_identifier prompt_cache_key"),
	shape.All(identifier, "service_tier prompt_cache_retention"),
	members{"stream_options": {Each: shape.Number}, "metadata": shape.Document},
	// The search tools of OpenRouter, xAI and Azure.
	shape.All(providerTool, "plugins data_sources"),
	members{"search_parameters": switchOn("/mode", providerTool, members{"off": item()})},
).Members

// withoutOnlineModel refuses OpenRouter's way of asking for a web search by the model's name.
func withoutOnlineModel(request *shape.Layout) *shape.Layout {
	model := *providerTool
	model.Kind = "online"
	online := shape.Frame(request.Members, members{"model": &model})
	return picking(func(at lookup) *shape.Layout {
		if strings.HasSuffix(at("/model"), ":online") {
			return online
		}
		return request
	})
}

var embeddingsRequest = shape.Frame(commonSettings, members{
	"input": textOnly("input given as token ids (LangChain sends text with check_embedding_ctx_length=False)"),

	"user":            shape.Prose,
	"dimensions":      shape.Number,
	"encoding_format": identifier,
})

var completionsRequest = shape.Frame(openAISettings, samplingSettings, members{
	"prompt":  textOnly(tokenIDs.Refused),
	"suffix":  shape.Prose,
	"best_of": shape.Number,
	"echo":    shape.Number,
})

var moderationsRequest = shape.Frame(commonSettings, members{"input": chatContent})
