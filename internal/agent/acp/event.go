package acp

import (
	"cmp"
	"crypto/sha256"
	"encoding/json"
	"fmt"
	"strings"

	"agentbench/internal/agent"
)

const (
	// maxTextBytes bounds a message or thought, maxFieldBytes each of a tool
	// call's arguments, content and output, and maxLabelBytes its other fields.
	maxTextBytes  = 1 << 20
	maxFieldBytes = 64 << 10
	maxLabelBytes = 1 << 10
	// maxStepFieldBytes bounds what the timeline repeats of a field.
	maxStepFieldBytes = 2 << 10
)

// The types of event in a trace.
const (
	userMessage  = "user_message"
	agentMessage = "agent_message"
	agentThought = "agent_thought"
)

// An update is the payload of session/update, of whichever kind.
type update struct {
	SessionUpdate string
	// Content is one block in a chunk, and a list in a tool call.
	Content json.RawMessage
	// Text is in place of Content in the kinds that are not in the schema.
	Text string

	ToolCallID, Name, Title, Kind, Status string
	RawInput, RawOutput                   json.RawMessage
}

func (u update) chunk() string { return cmp.Or(decodeLoosely[textBlock](u.Content).Text, u.Text) }

type textBlock struct {
	Type string `json:"type"`
	Text string `json:"text"`
}

type contentItem struct {
	Type    string    `json:"type"`
	Content textBlock `json:"content"`
}

// A speech is consecutive chunks of one type.
type speech struct {
	eventType string
	chunks    strings.Builder
}

// add keeps one byte past the limit, by which text knows to mark a cut.
func (s *speech) add(chunk string) {
	s.chunks.WriteString(chunk[:min(len(chunk), maxTextBytes+1-s.chunks.Len())])
}

func (s *speech) text() string { return clip(s.chunks.String(), maxTextBytes) }

// spoken is a speech that has ended.
type spoken struct {
	Type string `json:"type"`
	Text string `json:"text"`
}

// A toolCall is the latest state of one.
type toolCall struct {
	Type      string          `json:"type"`
	ID        string          `json:"tool_call_id"`
	Name      string          `json:"name,omitempty"`
	Kind      string          `json:"kind"`
	Title     string          `json:"title"`
	Status    string          `json:"status"`
	Content   json.RawMessage `json:"content"`
	RawInput  json.RawMessage `json:"raw_input,omitempty"`
	RawOutput json.RawMessage `json:"raw_output,omitempty"`

	// line is the call's place in the trace, or -1.
	line int
}

// callID bounds an id, and keeps apart long ones that begin alike.
func callID(id string) string {
	if len(id) > maxLabelBytes {
		return fmt.Sprintf("%x", sha256.Sum256([]byte(id)))
	}
	return id
}

func isFinal(status string) bool {
	return status == "completed" || status == "failed" || status == "cancelled"
}

func (c *toolCall) finished() bool { return isFinal(c.Status) }

// merge replaces the fields that u has, and leaves the others.
func (c *toolCall) merge(u update) {
	c.Name = cmp.Or(clip(u.Name, maxLabelBytes), c.Name)
	c.Kind = cmp.Or(clip(u.Kind, maxLabelBytes), c.Kind)
	c.Title = cmp.Or(clip(u.Title, maxLabelBytes), c.Title)
	c.Status = cmp.Or(clip(u.Status, maxLabelBytes), c.Status)
	if !absent(u.Content) {
		content := boundedValue(u.Content, maxFieldBytes)
		if text, isText := content.(string); isText {
			content = []contentItem{{"content", textBlock{"text", text}}}
		}
		c.Content = encode(content)
	}
	if !absent(u.RawInput) {
		c.RawInput = encode(boundedValue(u.RawInput, maxFieldBytes))
	}
	if !absent(u.RawOutput) {
		c.RawOutput = encode(boundedValue(u.RawOutput, maxFieldBytes))
	}
}

func (c *toolCall) step() agent.Step {
	return agent.Step{Type: "tool_call", Content: cmp.Or(c.Title, c.Name, c.Kind), Metadata: map[string]any{
		"tool_call_id": c.ID, "kind": c.Kind, "status": c.Status,
		"arguments": boundedValue(c.RawInput, maxStepFieldBytes), "result": c.result(),
	}}
}

// result is the call's text, or else its raw output, or else its other content.
func (c *toolCall) result() any {
	items := decodeLoosely[[]contentItem](c.Content)
	var texts []string
	for _, item := range items {
		if item.Content.Text != "" {
			texts = append(texts, item.Content.Text)
		}
	}
	switch {
	case len(texts) > 0:
		return clip(strings.Join(texts, "\n"), maxStepFieldBytes)
	case c.RawOutput == nil && len(items) > 0:
		return boundedValue(c.Content, maxStepFieldBytes)
	}
	return boundedValue(c.RawOutput, maxStepFieldBytes)
}

// An interruption is our stopping of the turn.
type interruption struct {
	Type     string   `json:"type"`
	Reason   string   `json:"reason"`
	Seconds  float64  `json:"timeout_sec"`
	Pending  []string `json:"pending_tool_call_ids"`
	Complete bool     `json:"terminal_trajectory_complete"`
}
