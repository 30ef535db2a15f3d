package stream

import (
	"encoding/json"
	"strings"
)

// Messages is Anthropic's Messages.
type Messages struct{}

type messagesContent struct {
	blocks  []*block
	byIndex map[int64]*block
	usage   Fields
}

type block struct {
	start     Fields
	texts     map[string]*strings.Builder
	citations []json.RawMessage
}

func (Messages) newContent() content {
	return &messagesContent{byIndex: map[int64]*block{}, usage: Fields{}}
}

func (c *messagesContent) add(a *Assembler, event Fields) {
	switch event.Text("type") {
	case "message_start":
		a.head.overlay(event.Object("message"))
		c.usage.overlay(a.head.Object("usage"))
	case "content_block_start":
		if a.keep(nodeBytes + len(event["content_block"])) {
			b := &block{start: event.Object("content_block"), texts: map[string]*strings.Builder{}}
			c.blocks, c.byIndex[event.Count("index")] = append(c.blocks, b), b
		}
	case "content_block_delta":
		if b := c.byIndex[event.Count("index")]; b != nil {
			b.add(a, event.Object("delta"))
		}
	case "message_delta":
		// Counts are cumulative: a later one replaces an earlier one.
		a.head.overlay(event.Object("delta"))
		c.usage.overlay(event.Object("usage"))
	case "message_stop":
		a.done = true
	}
}

func (b *block) add(a *Assembler, delta Fields) {
	for name, value := range delta {
		switch {
		case name == "type" || !a.keep(len(value)):
		case name == "citation":
			b.citations = append(b.citations, value)
		default:
			if b.texts[name] == nil {
				b.texts[name] = &strings.Builder{}
				b.texts[name].WriteString(b.start.Text(name))
			}
			b.texts[name].WriteString(delta.Text(name))
		}
	}
}

func (c *messagesContent) store(whole Fields) {
	blocks := none()
	for _, b := range c.blocks {
		joined := b.start
		for name, text := range b.texts {
			// Arguments that were cut short are no JSON, and stay as partial_json.
			if input := json.RawMessage(text.String()); name == "partial_json" && json.Valid(input) {
				joined = joined.With("input", input)
			} else if text.Len() > 0 {
				joined = joined.With(name, text.String())
			}
		}
		if b.citations != nil {
			joined = joined.With("citations", b.citations)
		}
		blocks = append(blocks, joined)
	}
	whole["content"] = Encode(blocks)
	if len(c.usage) > 0 {
		whole["usage"] = Encode(c.usage)
	}
}

func (Messages) split(whole Fields, emit func(Fields)) {
	emit(typed("message_start").With("message", whole.With("content", none()).With("stop_reason", nil).With("stop_sequence", nil)))
	for i, b := range whole.List("content") {
		start, deltas := splitBlock(b)
		emit(typed("content_block_start").With("index", i).With("content_block", start))
		for _, delta := range deltas {
			emit(typed("content_block_delta").With("index", i).With("delta", delta))
		}
		emit(typed("content_block_stop").With("index", i))
	}
	end := Fields{"stop_reason": whole["stop_reason"], "stop_sequence": whole["stop_sequence"]}
	emit(typed("message_delta").With("delta", end).With("usage", whole["usage"]))
	emit(typed("message_stop"))
}

func splitBlock(b Fields) (start Fields, deltas []Fields) {
	start = b.Without("partial_json")
	for _, name := range []string{"text", "thinking", "signature"} {
		if b.Text(name) != "" {
			start, deltas = start.With(name, ""), append(deltas, typed(name+"_delta").With(name, b[name]))
		}
	}
	if b.Has("input") {
		arguments := string(b["input"])
		if b.Has("partial_json") {
			arguments = b.Text("partial_json")
		}
		start, deltas = start.With("input", Fields{}), append(deltas, typed("input_json_delta").With("partial_json", arguments))
	}
	return start, deltas
}
