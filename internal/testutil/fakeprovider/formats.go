package fakeprovider

import (
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"
)

// A reply writes its stream, and returns its whole form.
type reply struct {
	text   string
	calls  []Call
	cut    int
	events strings.Builder
	count  int
}

func (a *reply) send(data object) { fmt.Fprintf(&a.events, "data: %s\n\n", encode(data)) }

func (a *reply) named(kind string, data object) {
	fmt.Fprintf(&a.events, "event: %s\n", kind)
	data["type"] = kind
	a.send(data)
}

func (a *reply) pieces(text string) (pieces []string) {
	for piece := range slices.Chunk([]rune(text), a.cut) {
		pieces = append(pieces, string(piece))
	}
	return pieces
}

// interleave yields the calls' arguments in alternating pieces.
func (a *reply) interleave(yield func(call int, piece string) bool) {
	more := true
	for round := 0; more; round++ {
		more = false
		for i, call := range a.calls {
			if pieces := a.pieces(call.Args); round < len(pieces) {
				more = yield(i, pieces[round])
			}
		}
	}
}

func callID(i int) string { return fmt.Sprint("call_", i) }

func (a *reply) chat() object {
	envelope := func(kind string, choice object) object {
		choice["index"] = 0
		return object{"id": "c1", "object": kind, "model": "m", "created": 1, "choices": []object{choice}}
	}
	delta := func(d object) { a.send(envelope("chat.completion.chunk", object{"delta": d})) }
	message := object{"role": "assistant", "content": a.text}
	reason := "stop"
	delta(object{"role": "assistant", "content": ""})
	for _, piece := range a.pieces(a.text) {
		delta(object{"content": piece})
	}
	var calls []object
	for i, call := range a.calls {
		start := object{"id": callID(i), "type": "function", "function": object{"name": call.Name, "arguments": ""}}
		delta(object{"tool_calls": []object{with(start, "index", i)}})
		calls = append(calls, with(start, "function", object{"name": call.Name, "arguments": call.Args}))
		message["tool_calls"] = calls
		reason = "tool_calls"
	}
	for i, piece := range a.interleave {
		delta(object{"tool_calls": []object{{"index": i, "function": object{"arguments": piece}}}})
	}
	a.send(envelope("chat.completion.chunk", object{"delta": object{}, "finish_reason": reason}))
	a.events.WriteString("data: [DONE]\n\n")
	return envelope("chat.completion", object{"message": message, "finish_reason": reason})
}

func with(base object, key string, value any) object {
	base = maps.Clone(base)
	base[key] = value
	return base
}

func (a *reply) responses() object {
	event := func(kind string, index int, data object) {
		data["output_index"] = index
		data["item_id"] = fmt.Sprint("item_", index)
		data["sequence_number"] = a.count
		a.count++
		a.named("response."+kind, data)
	}
	whole := object{"id": "resp_1", "object": "response", "model": "m", "created_at": 1, "status": "completed", "output": []object{}}
	part := object{"type": "output_text", "text": a.text, "annotations": []object{}}
	output := []object{{"type": "message", "id": "item_0", "role": "assistant", "status": "completed", "content": []object{part}}}
	event("created", 0, object{"response": whole})
	event("output_item.added", 0, object{"item": with(output[0], "content", []object{})})
	event("content_part.added", 0, object{"content_index": 0, "part": with(part, "text", "")})
	for _, piece := range a.pieces(a.text) {
		event("output_text.delta", 0, object{"content_index": 0, "delta": piece, "logprobs": []object{}})
	}
	event("output_text.done", 0, object{"content_index": 0, "text": a.text, "logprobs": []object{}})
	event("content_part.done", 0, object{"content_index": 0, "part": part})
	event("output_item.done", 0, object{"item": output[0]})
	for i, call := range a.calls {
		output = append(output, object{
			"type": "function_call", "id": fmt.Sprint("item_", i+1),
			"call_id": callID(i), "name": call.Name, "arguments": call.Args,
		})
		event("output_item.added", i+1, object{"item": with(output[i+1], "arguments", "")})
	}
	for i, piece := range a.interleave {
		event("function_call_arguments.delta", i+1, object{"delta": piece})
	}
	for i, call := range a.calls {
		event("function_call_arguments.done", i+1, object{"arguments": call.Args})
		event("output_item.done", i+1, object{"item": output[i+1]})
	}
	whole["output"] = output
	event("completed", 0, object{"response": whole})
	return whole
}

func (a *reply) messages() object {
	usage := object{"input_tokens": 1, "output_tokens": 1}
	whole := object{"id": "msg_1", "type": "message", "role": "assistant", "model": "m", "content": []object{}, "usage": usage}
	a.named("message_start", object{"message": whole})
	content := []object{{"type": "text", "text": a.text}}
	reason := "end_turn"
	block := func(start object, kind, key, text string) {
		i := len(content) - 1
		a.named("content_block_start", object{"index": i, "content_block": start})
		for _, piece := range a.pieces(text) {
			a.named("content_block_delta", object{"index": i, "delta": object{"type": kind, key: piece}})
		}
		a.named("content_block_stop", object{"index": i})
	}
	block(with(content[0], "text", ""), "text_delta", "text", a.text)
	for i, call := range a.calls {
		use := object{"type": "tool_use", "id": callID(i), "name": call.Name, "input": json.RawMessage(call.Args)}
		content = append(content, use)
		reason = "tool_use"
		block(with(content[i+1], "input", object{}), "input_json_delta", "partial_json", call.Args)
	}
	a.named("message_delta", object{"delta": object{"stop_reason": reason}, "usage": usage})
	a.named("message_stop", object{})
	return with(with(whole, "content", content), "stop_reason", reason)
}

func (a *reply) agui() {
	a.send(object{"type": "RUN_STARTED", "threadId": "t", "runId": "r"})
	for _, piece := range a.pieces(a.text) {
		a.send(object{"type": "TEXT_MESSAGE_CHUNK", "messageId": "m", "delta": piece})
	}
	for i, call := range a.calls {
		a.send(object{"type": "TOOL_CALL_START", "toolCallId": callID(i), "toolCallName": call.Name})
	}
	for i, piece := range a.interleave {
		a.send(object{"type": "TOOL_CALL_ARGS", "toolCallId": callID(i), "delta": piece})
	}
	for i := range a.calls {
		a.send(object{"type": "TOOL_CALL_END", "toolCallId": callID(i)})
	}
	a.send(object{"type": "MESSAGES_SNAPSHOT", "messages": []object{{"id": "m", "role": "assistant", "content": a.text}}})
	a.send(object{"type": "RUN_FINISHED", "threadId": "t", "runId": "r"})
}
