package stream

import (
	"bytes"
	"slices"
	"strings"
)

// Chat is OpenAI's Chat Completions.
type Chat struct{}

// chatContent merges deltas by shape, not by name, so that the fields that
// providers add, such as reasoning_content, are kept too.
type chatContent struct{ choices any }

func (Chat) newContent() content { return &chatContent{choices: []any{}} }

func (c *chatContent) add(a *Assembler, event Fields) {
	a.head.overlay(event)
	if !a.done && bytes.Contains(event["choices"], []byte(`"finish_reason"`)) {
		a.done = slices.ContainsFunc(event.List("choices"), func(choice Fields) bool { return choice.Text("finish_reason") != "" })
	}
	if !a.Truncated() {
		c.choices = merge(a, "choices", c.choices, decode[[]any](event["choices"]))
	}
}

// A rope is a string that arrives in pieces.
type rope struct{ strings.Builder }

func (r *rope) MarshalText() ([]byte, error) { return []byte(r.String()), nil }

func merge(a *Assembler, name string, sum, delta any) any {
	if sum == nil && delta != nil && !a.keep(nodeBytes) {
		return nil
	}
	switch d := delta.(type) {
	case nil:
		return sum
	case string:
		return mergeText(a, name, sum, d)
	case map[string]any:
		fields, ok := sum.(map[string]any)
		if !ok {
			fields = map[string]any{}
		}
		for key, value := range d {
			fields[key] = merge(a, key, fields[key], value)
		}
		return fields
	case []any:
		items, _ := sum.([]any)
		for _, item := range d {
			at := position(items, item)
			if at < 0 {
				at, items = len(items), append(items, nil)
			}
			items[at] = merge(a, name, items[at], item)
		}
		if items == nil {
			return []any{}
		}
		return items
	}
	return delta
}

func mergeText(a *Assembler, name string, sum any, piece string) any {
	switch name {
	case "role", "id", "type", "name", "format", "finish_reason", "native_finish_reason":
		// Some providers repeat these in every delta, and some send them empty.
		if piece == "" {
			return sum
		}
		return piece
	}
	text, ok := sum.(*rope)
	if !ok {
		text = &rope{}
	}
	if a.keep(len(piece)) {
		text.WriteString(piece)
	}
	return text
}

// position finds the item that a delta continues, or returns -1.
func position(items []any, delta any) int {
	d, _ := delta.(map[string]any)
	index, indexed := d["index"].(float64)
	if !indexed {
		if _, choice := d["delta"]; choice {
			return len(items) - 1
		}
		return -1
	}
	for at, item := range slices.Backward(items) {
		fields, _ := item.(map[string]any)
		differs := func(name string) bool {
			before, _ := fields[name].(string)
			now, _ := d[name].(string)
			return before != "" && now != "" && before != now
		}
		if fields["index"] == index && !differs("id") && !differs("type") {
			return at
		}
	}
	return -1
}

func (c *chatContent) store(whole Fields) {
	choices := decode[[]Fields](Encode(c.choices))
	for i, choice := range choices {
		message := choice.Object("delta")
		if calls := message.List("tool_calls"); calls != nil {
			for _, call := range calls {
				delete(call, "index")
			}
			message = message.With("tool_calls", calls)
		}
		choices[i] = choice.Without("delta").With("message", message)
	}
	whole["choices"], whole["object"] = Encode(choices), Encode("chat.completion")
}

func (Chat) split(whole Fields, emit func(Fields)) {
	head := whole.Without("usage").With("object", "chat.completion.chunk")
	for _, choice := range whole.List("choices") {
		delta := choice.Object("message")
		if calls := delta.List("tool_calls"); calls != nil {
			for i, call := range calls {
				calls[i] = call.With("index", i)
			}
			delta = delta.With("tool_calls", calls)
		}
		emit(head.With("choices", []Fields{Fields{"index": choice["index"], "finish_reason": nil}.With("delta", delta)}))
		emit(head.With("choices", []Fields{choice.Without("message").With("delta", Fields{})}))
	}
	if whole.Has("usage") {
		emit(head.With("choices", none()).With("usage", whole["usage"]))
	}
}
