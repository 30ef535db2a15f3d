package modeltest

import (
	"crypto/rand"
	"maps"
)

// Each wire renders a reply twice: whole, and as the events of a stream.

const created = 1700000000

func chat(request Request, reply Reply) (whole object, events []object) {
	head := object{"id": newID("chatcmpl-"), "created": created, "model": request.Model}
	chunk := func(delta object, finish any) {
		events = append(events, with(head, object{"object": "chat.completion.chunk", "choices": []object{{"index": 0, "delta": delta, "finish_reason": finish}}}))
	}
	message, finish := object{"role": "assistant", "content": nil}, "stop"
	chunk(object{"role": "assistant", "content": ""}, nil)
	for _, piece := range halves(reply.Text) {
		message["content"] = reply.Text
		chunk(object{"content": piece}, nil)
	}
	var calls []object
	for i, call := range reply.Calls {
		id, arguments := newID("call_"), encode(call.input())
		calls = append(calls, object{"id": id, "type": "function", "function": object{"name": call.Name, "arguments": arguments}})
		message["tool_calls"], finish = calls, "tool_calls"
		chunk(object{"tool_calls": []object{{"index": i, "id": id, "type": "function", "function": object{"name": call.Name, "arguments": ""}}}}, nil)
		for _, piece := range halves(arguments) {
			chunk(object{"tool_calls": []object{{"index": i, "function": object{"arguments": piece}}}}, nil)
		}
	}
	chunk(object{}, finish)
	n := reply.Usage
	usage := object{
		"prompt_tokens": n.Total() - n.Output, "completion_tokens": n.Output, "total_tokens": n.Total(),
		"prompt_tokens_details": object{"cached_tokens": n.CacheRead, "cache_write_tokens": n.CacheWrite},
	}
	if request.wantsUsage {
		events = append(events, with(head, object{"object": "chat.completion.chunk", "choices": []object{}, "usage": usage}))
	}
	return with(head, object{"object": "chat.completion", "usage": usage, "choices": []object{{"index": 0, "message": message, "finish_reason": finish}}}), events
}

func responses(request Request, reply Reply) (whole object, events []object) {
	emit := func(kind string, fields object) {
		events = append(events, with(fields, object{"type": "response." + kind, "sequence_number": len(events)}))
	}
	output := []object{}
	head := object{
		"id": newID("resp_"), "object": "response", "created_at": created, "model": request.Model, "status": "in_progress",
		"output": output, "parallel_tool_calls": true, "tool_choice": "auto", "tools": []object{},
	}
	emit("created", object{"response": head})
	item := func(done, empty object, fill func(at object)) {
		index := len(output)
		emit("output_item.added", object{"output_index": index, "item": with(with(done, empty), object{"status": "in_progress"})})
		fill(object{"item_id": done["id"], "output_index": index})
		emit("output_item.done", object{"output_index": index, "item": done})
		output = append(output, done)
	}
	if reply.Text != "" {
		part := object{"type": "output_text", "text": reply.Text, "annotations": []object{}}
		message := object{"id": newID("msg_"), "type": "message", "role": "assistant", "status": "completed", "content": []object{part}}
		item(message, object{"content": []object{}}, func(at object) {
			at["content_index"] = 0
			emit("content_part.added", with(at, object{"part": with(part, object{"text": ""})}))
			for _, piece := range halves(reply.Text) {
				emit("output_text.delta", with(at, object{"delta": piece, "logprobs": []object{}}))
			}
			emit("output_text.done", with(at, object{"text": reply.Text, "logprobs": []object{}}))
			emit("content_part.done", with(at, object{"part": part}))
		})
	}
	for _, call := range reply.Calls {
		arguments := encode(call.input())
		done := object{"id": newID("fc_"), "type": "function_call", "call_id": newID("call_"), "name": call.Name, "arguments": arguments, "status": "completed"}
		if call.Namespace != "" {
			done["namespace"] = call.Namespace
		}
		item(done, object{"arguments": ""}, func(at object) {
			for _, piece := range halves(arguments) {
				emit("function_call_arguments.delta", with(at, object{"delta": piece}))
			}
			emit("function_call_arguments.done", with(at, object{"arguments": arguments, "name": call.Name}))
		})
	}
	n := reply.Usage
	whole = with(head, object{"status": "completed", "output": output, "usage": object{
		"input_tokens": n.Total() - n.Output, "output_tokens": n.Output, "total_tokens": n.Total(),
		"input_tokens_details":  object{"cached_tokens": n.CacheRead, "cache_write_tokens": n.CacheWrite},
		"output_tokens_details": object{"reasoning_tokens": 0},
	}})
	emit("completed", object{"response": whole})
	return whole, events
}

func messages(request Request, reply Reply) (whole object, events []object) {
	n, content, stop := reply.Usage, []object{}, "end_turn"
	usage := object{"input_tokens": n.Input, "cache_read_input_tokens": n.CacheRead, "cache_creation_input_tokens": n.CacheWrite, "output_tokens": n.Output}
	head := object{"id": newID("msg_"), "type": "message", "role": "assistant", "model": request.Model, "content": content, "stop_reason": nil, "stop_sequence": nil}
	events = []object{{"type": "message_start", "message": with(head, object{"usage": with(usage, object{"output_tokens": 1})})}, {"type": "ping"}}
	block := func(done, empty object, deltaType, field, value string) {
		at := object{"index": len(content)}
		events = append(events, with(at, object{"type": "content_block_start", "content_block": with(done, empty)}))
		for _, piece := range halves(value) {
			events = append(events, with(at, object{"type": "content_block_delta", "delta": object{"type": deltaType, field: piece}}))
		}
		events, content = append(events, with(at, object{"type": "content_block_stop"})), append(content, done)
	}
	if reply.Text != "" {
		block(object{"type": "text", "text": reply.Text}, object{"text": ""}, "text_delta", "text", reply.Text)
	}
	for _, call := range reply.Calls {
		stop = "tool_use"
		done := object{"type": "tool_use", "id": newID("toolu_"), "name": call.Name, "input": call.input()}
		block(done, object{"input": object{}}, "input_json_delta", "partial_json", encode(call.input()))
	}
	events = append(events,
		object{"type": "message_delta", "delta": object{"stop_reason": stop, "stop_sequence": nil}, "usage": object{"output_tokens": n.Output}},
		object{"type": "message_stop"})
	return with(head, object{"content": content, "stop_reason": stop, "usage": usage}), events
}

func gemini(request Request, reply Reply) (whole object, events []object) {
	n, id := reply.Usage, newID("")
	prompt := object{"promptTokenCount": n.Total() - n.Output, "totalTokenCount": n.Total() - n.Output}
	render := func(parts []object, last bool) object {
		candidate, usage := object{"index": 0, "content": object{"role": "model", "parts": parts}}, prompt
		if last {
			candidate["finishReason"] = "STOP"
			usage = with(prompt, object{"cachedContentTokenCount": n.CacheRead, "candidatesTokenCount": n.Output, "totalTokenCount": n.Total()})
		}
		return object{"candidates": []object{candidate}, "usageMetadata": usage, "modelVersion": request.Model, "responseId": id}
	}
	parts, pieces := []object{}, []object{}
	for _, piece := range halves(reply.Text) {
		parts, pieces = []object{{"text": reply.Text}}, append(pieces, object{"text": piece})
	}
	for _, call := range reply.Calls {
		part := object{"functionCall": object{"name": call.Name, "args": call.input()}}
		parts, pieces = append(parts, part), append(pieces, part)
	}
	for len(pieces) > 1 {
		events, pieces = append(events, render(pieces[:1], false)), pieces[1:]
	}
	return render(parts, true), append(events, render(pieces, true))
}

func (c ToolCall) input() object { return with(c.Arguments, nil) }

// newID is random, as a provider's ids are.
func newID(prefix string) string { return prefix + rand.Text() }

// halves splits text, so that a client has pieces to join.
func halves(text string) []string {
	switch runes := []rune(text); len(runes) {
	case 0:
		return nil
	case 1:
		return []string{text}
	default:
		return []string{string(runes[:len(runes)/2]), string(runes[len(runes)/2:])}
	}
}

func with(base, more object) object {
	both := object{}
	maps.Copy(both, base)
	maps.Copy(both, more)
	return both
}
