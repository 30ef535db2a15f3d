package stream

import "encoding/json"

// Responses is OpenAI's Responses.
type Responses struct{}

// responsesContent needs no deltas: the wire repeats each item when it is done.
type responsesContent struct{ items []json.RawMessage }

func (Responses) newContent() content { return &responsesContent{} }

func (c *responsesContent) add(a *Assembler, event Fields) {
	a.head.overlay(event.Object("response"))
	switch event.Text("type") {
	case "response.output_item.done":
		if a.keep(nodeBytes + len(event["item"])) {
			c.items = append(c.items, event["item"])
		}
	case "response.completed", "response.incomplete", "response.failed":
		a.done = true
	}
}

// store prefers the streamed items, which agents read: the last event may
// leave them out, or encrypt their reasoning anew.
func (c *responsesContent) store(whole Fields) {
	if c.items != nil {
		whole["output"] = Encode(c.items)
	}
}

func (Responses) split(whole Fields, emit func(Fields)) {
	sequence := 0
	send := func(kind string, event Fields) {
		emit(event.With("type", "response."+kind).With("sequence_number", sequence))
		sequence++
	}
	send("created", Fields{}.With("response", whole.Without("usage").With("status", "in_progress").With("output", none())))
	for i, item := range whole.List("output") {
		splitItem(item, Fields{}.With("output_index", i), send)
	}
	end := whole.Text("status")
	if end != "incomplete" && end != "failed" {
		end = "completed"
	}
	send(end, Fields{}.With("response", whole))
}

func splitItem(item, place Fields, send func(string, Fields)) {
	at := place.With("item_id", item["id"])
	begin := func(field string, empty any) {
		send("output_item.added", place.With("item", item.With(field, empty)))
	}
	switch item.Text("type") {
	case "message":
		begin("content", none())
		splitParts(item.List("content"), at, "content_index", "content_part", "output_text", send)
	case "reasoning":
		begin("summary", none())
		splitParts(item.List("summary"), at, "summary_index", "reasoning_summary_part", "reasoning_summary_text", send)
	case "function_call":
		begin("arguments", "")
		send("function_call_arguments.delta", at.With("delta", item["arguments"]))
		send("function_call_arguments.done", at.With("arguments", item["arguments"]).With("name", item["name"]))
	default:
		send("output_item.added", place.With("item", item))
	}
	send("output_item.done", place.With("item", item))
}

func splitParts(parts []Fields, item Fields, indexField, partEvent, textEvent string, send func(string, Fields)) {
	for i, part := range parts {
		at := item.With(indexField, i)
		if part.Has("text") {
			send(partEvent+".added", at.With("part", part.With("text", "")))
			send(textEvent+".delta", at.With("delta", part["text"]).With("logprobs", none()))
			send(textEvent+".done", at.With("text", part["text"]).With("logprobs", none()))
		} else {
			send(partEvent+".added", at.With("part", part))
		}
		send(partEvent+".done", at.With("part", part))
	}
}
