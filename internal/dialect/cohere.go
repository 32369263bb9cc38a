package dialect

import (
	"net/http"

	"github.com/redactkit/redactkit/internal/shape"
)

// cohere has only reranking. Compatible servers offer the same at /v1/rerank, which is among OpenAI's routes.
var cohere = &Dialect{
	Name:        "cohere",
	Fallbacks:   []string{"openai"},
	DefaultURL:  "https://api.cohere.com",
	Routes:      []Route{{Path: "/v2/rerank", Request: rerankRequest, Reply: rerankReply}},
	Credentials: []string{"Authorization"},
	KeyHeader:   "Authorization",
	spellError: func(f Failure, _ http.Header) []byte {
		return encode(object{"message": f.Message, "error": f.details()})
	},
}

var rerankRequest = shape.Frame(
	commonSettings,
	shape.All(shape.Number, "top_n return_documents max_tokens_per_doc max_chunks_per_doc priority"),
	shape.All(anyObject(unknownPart), "query documents"),
	members{"rank_fields": shape.Prose},
)

var rerankReply = &Reply{restoreBody: func(r *restorer, body []byte) []byte {
	return editAt(body, r.echoed, "results", "data")
}}
