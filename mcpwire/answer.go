package mcpwire

import (
	"context"
	"errors"

	"github.com/redactkit/redactkit/internal/rawjson"
	"github.com/redactkit/redactkit/internal/token"
	"github.com/redactkit/redactkit/redact"
)

// elicitMethod is the name by which tool_egress knows the answers to a server's forms.
const elicitMethod = "elicitation/create"

var uriPaths = [][]string{{"uri"}, {"ref", "uri"}, {"notifications", "resourceSubscriptions"}}

// restoreURIs puts back the URIs in a request's params. One that the server did not offer
// needs tool_egress under the name "<server>.<method>", and otherwise denies the request.
func (f *filter) restoreURIs(ctx context.Context, x *exchange, params []byte) ([]byte, error) {
	restore := func(uri string) ([]byte, error) {
		if offered, ok := f.offers.offeredURI(uri); ok {
			return f.restoreOffer(ctx, x.session, offered)
		}
		call, err := f.release(ctx, x.session, x.method, "uri", uri)
		if err != nil {
			return nil, err
		}
		if x.method == "resources/read" {
			x.call = call
		}
		return rawjson.Get(call.Args, "uri"), nil
	}
	for _, path := range uriPaths {
		var err error
		if params, err = editStringsAt(params, path, restore); err != nil {
			return nil, err
		}
	}
	return params, nil
}

// restoreAnswersIn puts back what a person has picked or typed in a request's params.
func (f *filter) restoreAnswersIn(ctx context.Context, x *exchange, params []byte) ([]byte, error) {
	if !token.MayHoldBytes(params) {
		return params, nil
	}
	switch x.method {
	case "prompts/get":
		var err error
		if params, err = f.restoreAnswers(ctx, x.session, x.method, params, "arguments"); err != nil {
			return nil, err
		}
	case "completion/complete":
		return f.restoreAnswers(ctx, x.session, x.method, params, "context", "arguments")
	}
	responses, _ := rawjson.Parse(rawjson.Get(params, "inputResponses"))
	for _, response := range responses {
		answer, err := f.restoreForm(ctx, x.session, response.Value)
		if err != nil {
			return nil, err
		}
		params = rawjson.Replace(params, answer, "inputResponses", response.Key)
	}
	return params, nil
}

// restoreForm restores a client's result, if it answers a form. What an LLM has sampled keeps its tokens.
func (f *filter) restoreForm(ctx context.Context, s *redact.Session, result []byte) ([]byte, error) {
	if !token.MayHoldBytes(result) || rawjson.Get(result, "action") == nil {
		return result, nil
	}
	return f.restoreAnswers(ctx, s, elicitMethod, result, "content")
}

// restoreAnswers restores the strings at a path that the server offered, or that tool_egress
// gives to "<server>.<method>". The others keep their tokens.
func (f *filter) restoreAnswers(
	ctx context.Context, s *redact.Session, method string, document []byte, path ...string,
) ([]byte, error) {
	return editStringsAt(document, path, func(answer string) ([]byte, error) {
		if f.offers.isChoice(answer) {
			return f.restoreOffer(ctx, s, answer)
		}
		call, err := f.release(ctx, s, method, "value", answer)
		if _, isDenied := errors.AsType[*redact.EgressError](err); isDenied {
			return rawjson.Quote(answer), nil
		}
		if err != nil {
			return nil, err
		}
		return rawjson.Get(call.Args, "value"), nil
	})
}

// restoreOffer returns the JSON of a string that the server offered, as the server wrote it.
func (f *filter) restoreOffer(ctx context.Context, s *redact.Session, offer string) ([]byte, error) {
	server := redact.Recipient{ID: "server:" + f.Server, Scopes: []string{redact.AdminScope}}
	restored, err := s.RestoreJSON(ctx, rawjson.Quote(offer), server)
	return restored, f.forClient(err)
}

// release puts a text to tool_egress, as the one argument of a call.
func (f *filter) release(ctx context.Context, s *redact.Session, method, key, text string) (*redact.ToolCall, error) {
	call := f.newCall(method, rawjson.Object{{Key: key, Value: rawjson.Quote(text)}}.Bytes())
	return call, f.forClient(s.BeforeCall(ctx, call))
}

func editStringsAt(document []byte, path []string, change func(string) ([]byte, error)) ([]byte, error) {
	if !token.MayHoldBytes(document) {
		return document, nil
	}
	value := rawjson.Get(document, path...)
	if value == nil {
		return document, nil
	}
	value, err := editStrings(value, change)
	if err != nil {
		return nil, err
	}
	return rawjson.Replace(document, value, path...), nil
}
