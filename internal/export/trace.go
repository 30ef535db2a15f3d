package export

import (
	"bytes"
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strings"
)

// An event is a line of an ACP trace, of whichever type.
type event struct {
	Type, Text                string
	ID                        string `json:"tool_call_id"`
	Name, Kind, Title, Status string
	Content                   json.RawMessage
	RawInput                  json.RawMessage `json:"raw_input"`
	RawOutput                 json.RawMessage `json:"raw_output"`
	Reason                    string
	Dropped                   int
}

// addTrace adds a stage that an ACP agent worked on.
func (c *conversation) addTrace(prompt string, trace []byte) {
	var events []event
	for line := range bytes.Lines(trace) {
		var e event
		if json.Unmarshal(line, &e) != nil {
			c.partial = true
			continue
		}
		events = append(events, e)
	}
	if !slices.ContainsFunc(events, func(e event) bool { return e.Type == "user_message" }) {
		c.prompt(prompt)
	}
	c.callsKnown = true
	for _, e := range events {
		c.addEvent(e)
	}
}

func (c *conversation) addEvent(e event) {
	switch e.Type {
	case "user_message":
		c.prompt(e.Text)
	case "agent_thought":
		c.think(e.Text)
	case "agent_message":
		c.say(e.Text)
	case "tool_call":
		c.act(&call{
			id: e.ID, name: cmp.Or(e.Name, e.Kind), arguments: argumentsOf(e.RawInput), result: e.result(),
			extra: map[string]any{"title": e.Title, "status": e.Status},
		})
	case "agent_timeout":
		c.partial = true
		c.begin(fromSystem, "The agent was stopped: "+e.Reason)
	case "truncated":
		c.partial = true
		c.begin(fromSystem, fmt.Sprintf("The trace was full. Events left out: %d", e.Dropped))
	}
}

// result is a call's text, or else its raw output, or else its other content, such as a diff.
func (e event) result() *string {
	var items []struct{ Content struct{ Text string } }
	_ = json.Unmarshal(e.Content, &items)
	var texts []string
	for _, item := range items {
		if item.Content.Text != "" {
			texts = append(texts, item.Content.Text)
		}
	}
	switch {
	case texts != nil:
		return new(strings.Join(texts, "\n"))
	case e.RawOutput == nil && len(items) > 0:
		return textOf(e.Content)
	}
	return textOf(e.RawOutput)
}
