package providers

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"errors"
	"net/http"
	"regexp"
	"strings"
	"time"

	"github.com/anthropics/anthropic-sdk-go"
	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/aws/protocol/eventstream" //nolint:staticcheck // any encoder of AWS's own will do
	v4 "github.com/aws/aws-sdk-go-v2/aws/signer/v4"
	"github.com/aws/aws-sdk-go-v2/service/bedrockruntime"
	"github.com/aws/aws-sdk-go-v2/service/bedrockruntime/document"
	"github.com/aws/aws-sdk-go-v2/service/bedrockruntime/types"

	"github.com/redactkit/redactkit/internal/testutil/must"
)

const (
	region = "eu-west-3"
	// modelARN has a slash and colons, which the path escapes and the signature covers.
	modelARN = "arn:aws:bedrock:eu-west-3:123456789012:inference-profile/eu.anthropic.m-v1:0"
)

var (
	awsKeys        = aws.Credentials{AccessKeyID: "MADEUPKEYID", SecretAccessKey: "made-up-secret"}
	awsCredentials = aws.CredentialsProviderFunc(func(context.Context) (aws.Credentials, error) { return awsKeys, nil })
	signedHeaders  = regexp.MustCompile(`SignedHeaders=([^,]+)`)
)

// checkAWSSignature signs the request again, as it arrived.
func checkAWSSignature(r *request) error {
	names := signedHeaders.FindStringSubmatch(r.Header.Get("Authorization"))
	when, err := time.Parse("20060102T150405Z", r.Header.Get("X-Amz-Date"))
	if names == nil || err != nil {
		return errors.New("the request is not signed")
	}
	again := must.Get(http.NewRequest(r.Method, "https://"+r.Host+r.RequestURI, bytes.NewReader(r.raw)))
	for name := range strings.SplitSeq(names[1], ";") {
		if values := r.Header.Values(name); values != nil && name != "content-length" {
			again.Header[http.CanonicalHeaderKey(name)] = values
		}
	}
	hash := sha256.Sum256(r.raw)
	must.Do(v4.NewSigner().SignHTTP(r.Context(), awsKeys, again, hex.EncodeToString(hash[:]), "bedrock", region, when))
	return checkHeader(r, "Authorization", again.Header.Get("Authorization"))
}

func writeFrame(out *bytes.Buffer, messageType, name string, payload any) {
	message := eventstream.Message{Payload: encode(payload)}
	message.Headers.Set(":message-type", eventstream.StringValue(messageType))
	message.Headers.Set(":"+messageType+"-type", eventstream.StringValue(name))
	message.Headers.Set(":content-type", eventstream.StringValue("application/json"))
	must.Do(eventstream.NewEncoder().Encode(out, message))
}

func endFrames(a answer, out *bytes.Buffer) (contentType string) {
	if a.breaks {
		writeFrame(out, "exception", "modelStreamErrorException", object{"message": overloaded})
	}
	return "application/vnd.amazon.eventstream"
}

var invokeFormat = format{
	paths:   regexp.MustCompile(`^/model/[^/]+/invoke(-with-response-stream)?$`),
	streams: regexp.MustCompile(`-stream$`),
	check:   func(m *mock, r *request) error { return errors.Join(checkAWSSignature(r), checkMessages(m, r)) },
	whole:   wholeMessage,
	stream: func(a answer, out *bytes.Buffer) string {
		for _, event := range messageEvents(a) {
			writeFrame(out, "event", "chunk", object{"bytes": encode(event)})
		}
		return endFrames(a, out)
	},
}

var converseFormat = format{
	paths:   regexp.MustCompile(`^/model/[^/]+/converse(-stream)?$`),
	streams: regexp.MustCompile(`-stream$`),
	check: func(m *mock, r *request) error {
		for i, message := range list(r.body["messages"]) {
			for _, block := range list(at(message, "content")) {
				reasoning := at(block, "reasoningContent", "reasoningText")
				if reasoning == nil {
					continue
				}
				if err := m.checkThinking(r, i, at(reasoning, "text"), at(reasoning, "signature")); err != nil {
					return err
				}
			}
		}
		return checkAWSSignature(r)
	},
	whole: func(a answer) any {
		var content []object
		if a.signature != "" {
			reasoning := object{"reasoningText": object{"text": a.reasoning, "signature": a.signature}}
			content = append(content, object{"reasoningContent": reasoning})
		}
		content = append(content, object{"text": a.text})
		for _, c := range a.calls {
			content = append(content, object{"toolUse": object{"toolUseId": c.id, "name": c.name, "input": json.RawMessage(c.args)}})
		}
		return object{"output": object{"message": object{"role": "assistant", "content": content}}, "stopReason": "end_turn"}
	},
	stream: streamConverse,
}

func streamConverse(a answer, out *bytes.Buffer) string {
	index := 0
	send := func(name, key string, value any) {
		writeFrame(out, "event", name, object{"contentBlockIndex": index, key: value})
	}
	end := func() {
		send("contentBlockStop", "p", "padding")
		index++
	}
	if a.signature != "" {
		for _, piece := range pieces(a.reasoning) {
			send("contentBlockDelta", "delta", object{"reasoningContent": object{"text": piece}})
		}
		send("contentBlockDelta", "delta", object{"reasoningContent": object{"signature": a.signature}})
		end()
	}
	for _, piece := range pieces(a.text) {
		send("contentBlockDelta", "delta", object{"text": piece})
	}
	if a.breaks {
		return endFrames(a, out)
	}
	end()
	for _, c := range a.calls {
		send("contentBlockStart", "start", object{"toolUse": object{"toolUseId": c.id, "name": c.name}})
		for _, piece := range pieces(c.args) {
			send("contentBlockDelta", "delta", object{"toolUse": object{"input": piece}})
		}
		end()
	}
	writeFrame(out, "event", "messageStop", object{"stopReason": "end_turn"})
	return endFrames(a, out)
}

// bedrockClient reads no file and no environment.
func bedrockClient(to target) *bedrockruntime.Client {
	return bedrockruntime.New(bedrockruntime.Options{
		Region: region, BaseEndpoint: &to.url, Credentials: awsCredentials, HTTPClient: to.client, RetryMaxAttempts: 1,
	})
}

func newInvokeChat(to target) chat {
	client := bedrockClient(to)
	return messagesChatWith(func(ctx context.Context, params anthropic.MessageNewParams, into *anthropic.Message) error {
		body := encode(object{"anthropic_version": "bedrock-2023-05-31", "system": params.System, "messages": params.Messages})
		if !to.streams {
			out, err := client.InvokeModel(ctx, &bedrockruntime.InvokeModelInput{ModelId: new(modelARN), Body: body})
			if err != nil {
				return err
			}
			return json.Unmarshal(out.Body, into)
		}
		input := &bedrockruntime.InvokeModelWithResponseStreamInput{ModelId: new(modelARN), Body: body}
		out, err := client.InvokeModelWithResponseStream(ctx, input)
		if err != nil {
			return err
		}
		for chunk := range out.GetStream().Events() {
			var event anthropic.MessageStreamEventUnion
			must.Do(json.Unmarshal(chunk.(*types.ResponseStreamMemberChunk).Value.Bytes, &event))
			must.Do(into.Accumulate(event))
		}
		return errors.Join(out.GetStream().Err(), out.GetStream().Close())
	})
}

func newConverseChat(to target) chat {
	client := bedrockClient(to)
	input := &bedrockruntime.ConverseInput{
		ModelId: new(modelARN),
		System:  []types.SystemContentBlock{&types.SystemContentBlockMemberText{Value: systemPrompt}},
	}
	var open []*string
	return func(ctx context.Context, text string) (r reply, _ error) {
		asked := types.Message{Role: types.ConversationRoleUser}
		for _, id := range open {
			asked.Content = append(asked.Content, &types.ContentBlockMemberToolResult{Value: types.ToolResultBlock{
				ToolUseId: id, Content: []types.ToolResultContentBlock{&types.ToolResultContentBlockMemberText{Value: text}},
			}})
		}
		if open == nil {
			asked.Content = append(asked.Content, &types.ContentBlockMemberText{Value: text})
		}
		open = nil
		input.Messages = append(input.Messages, asked)
		content, err := converse(ctx, client, input, to.streams)
		for _, block := range content {
			switch block := block.(type) {
			case *types.ContentBlockMemberText:
				r.text += block.Value
			case *types.ContentBlockMemberToolUse:
				open = append(open, block.Value.ToolUseId)
				r.args = append(r.args, string(must.Get(block.Value.Input.MarshalSmithyDocument())))
			}
		}
		input.Messages = append(input.Messages, types.Message{Role: types.ConversationRoleAssistant, Content: content})
		return r, err
	}
}

func converse(
	ctx context.Context, client *bedrockruntime.Client, input *bedrockruntime.ConverseInput, streams bool,
) ([]types.ContentBlock, error) {
	if !streams {
		out, err := client.Converse(ctx, input)
		if err != nil {
			return nil, err
		}
		return out.Output.(*types.ConverseOutputMemberMessage).Value.Content, nil
	}
	out, err := client.ConverseStream(ctx, &bedrockruntime.ConverseStreamInput{
		ModelId: input.ModelId, System: input.System, Messages: input.Messages,
	})
	if err != nil {
		return nil, err
	}
	var content []types.ContentBlock
	var block streamedBlock
	for event := range out.GetStream().Events() {
		switch event := event.(type) {
		case *types.ConverseStreamOutputMemberContentBlockStart:
			block.tool = &event.Value.Start.(*types.ContentBlockStartMemberToolUse).Value
		case *types.ConverseStreamOutputMemberContentBlockDelta:
			block.add(event.Value.Delta)
		case *types.ConverseStreamOutputMemberContentBlockStop:
			content = append(content, block.whole())
			block = streamedBlock{}
		}
	}
	if block.text != "" {
		content = append(content, block.whole())
	}
	return content, errors.Join(out.GetStream().Err(), out.GetStream().Close())
}

type streamedBlock struct {
	text, signature string
	tool            *types.ToolUseBlockStart
}

func (b *streamedBlock) add(delta types.ContentBlockDelta) {
	switch delta := delta.(type) {
	case *types.ContentBlockDeltaMemberText:
		b.text += delta.Value
	case *types.ContentBlockDeltaMemberToolUse:
		b.text += *delta.Value.Input
	case *types.ContentBlockDeltaMemberReasoningContent:
		switch reasoning := delta.Value.(type) {
		case *types.ReasoningContentBlockDeltaMemberText:
			b.text += reasoning.Value
		case *types.ReasoningContentBlockDeltaMemberSignature:
			b.signature = reasoning.Value
		}
	}
}

func (b streamedBlock) whole() types.ContentBlock {
	switch {
	case b.tool != nil:
		var input object
		must.Do(json.Unmarshal([]byte(b.text), &input))
		use := types.ToolUseBlock{ToolUseId: b.tool.ToolUseId, Name: b.tool.Name, Input: document.NewLazyDocument(input)}
		return &types.ContentBlockMemberToolUse{Value: use}
	case b.signature != "":
		return &types.ContentBlockMemberReasoningContent{Value: &types.ReasoningContentBlockMemberReasoningText{
			Value: types.ReasoningTextBlock{Text: &b.text, Signature: &b.signature},
		}}
	}
	return &types.ContentBlockMemberText{Value: b.text}
}
