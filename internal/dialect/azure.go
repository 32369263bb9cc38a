package dialect

import "slices"

// azure has OpenAI's bodies and streams, at paths of its own.
var azure = &Dialect{
	Name:      "azure",
	Fallbacks: []string{"openai"},
	Routes: slices.Concat(
		under(inferenceRoutes, "/openai/deployments/{deployment}", "/openai/v1"),
		under(responsesRoutes, "/openai", "/openai/v1"),
		catalog("/openai/models", "/openai/v1/models"),
	),
	Headers:      []string{"X-Ms-Client-Request-Id", "X-Ms-Useragent"},
	Credentials:  []string{"Authorization", "Api-Key"},
	KeyHeader:    "Api-Key",
	Instructions: true,
	spellError:   spellOpenAIError,
}
