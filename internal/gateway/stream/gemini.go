package stream

import (
	"encoding/json"
	"maps"
	"slices"
)

// Gemini is Google's generateContent.
type Gemini struct{}

// geminiContent keeps parts as they came, since agents send them back so.
type geminiContent struct{ candidates map[int64]*candidate }

type candidate struct {
	head  Fields
	parts []json.RawMessage
}

func (Gemini) newContent() content { return &geminiContent{map[int64]*candidate{}} }

func (c *geminiContent) add(a *Assembler, event Fields) {
	a.head.overlay(event.Without("candidates"))
	a.done = a.done || event.Object("promptFeedback").Has("blockReason")
	for _, delta := range event.List("candidates") {
		a.done = a.done || delta.Has("finishReason")
		index := delta.Count("index")
		if c.candidates[index] == nil {
			c.candidates[index] = &candidate{head: Fields{}}
		}
		sum := c.candidates[index]
		sum.head.overlay(delta.Without("content"))
		for _, part := range decode[[]json.RawMessage](delta.Object("content")["parts"]) {
			if a.keep(nodeBytes + len(part)) {
				sum.parts = append(sum.parts, part)
			}
		}
	}
}

func (c *geminiContent) store(whole Fields) {
	var candidates []Fields
	for _, index := range slices.Sorted(maps.Keys(c.candidates)) {
		candidates = append(candidates, withParts(c.candidates[index].head, c.candidates[index].parts))
	}
	if candidates != nil {
		whole["candidates"] = Encode(candidates)
	}
}

func withParts(head Fields, parts []json.RawMessage) Fields {
	if len(parts) == 0 {
		return head
	}
	return head.With("content", Fields{}.With("role", "model").With("parts", parts))
}

// split gives each part an event: agents take an event that begins with a thought as all thought.
func (Gemini) split(whole Fields, emit func(Fields)) {
	if len(whole.List("candidates")) == 0 {
		emit(whole)
	}
	for _, c := range whole.List("candidates") {
		parts := decode[[]json.RawMessage](c.Object("content")["parts"])
		for ; len(parts) > 1; parts = parts[1:] {
			early := withParts(Fields{}.With("index", c.Count("index")), parts[:1])
			emit(whole.Without("usageMetadata").With("candidates", []Fields{early}))
		}
		emit(whole.With("candidates", []Fields{withParts(c, parts)}))
	}
}
