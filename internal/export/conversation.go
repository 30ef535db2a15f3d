package export

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
)

// Who speaks in a turn.
const (
	fromSystem = "system"
	fromUser   = "user"
	fromAgent  = "agent"
)

// A conversation is what was said and done in an episode, in all its stages.
type conversation struct {
	turns   []*turn
	callIDs map[string]bool
	// callsKnown says that the agent or the harness logged tool calls, so that none means none.
	callsKnown bool
	// partial says that the agent was stopped in mid-turn, or that its trace was cut.
	partial bool
}

// A turn of the agent's is its thoughts, then its words, then at most one call:
// the evidence does not say which calls were made together.
type turn struct {
	source          string
	thoughts, lines []string
	call            *call
}

type call struct {
	id, name  string
	arguments map[string]any
	// result is nil if none was seen.
	result *string
	extra  map[string]any
}

func (t *turn) message() string { return strings.Join(t.lines, "\n") }

func (c *conversation) last() *turn {
	if len(c.turns) == 0 {
		return &turn{}
	}
	return c.turns[len(c.turns)-1]
}

func (c *conversation) begin(source string, lines ...string) *turn {
	c.turns = append(c.turns, &turn{source: source, lines: lines})
	return c.last()
}

// prompt takes no account of an agent's echo.
func (c *conversation) prompt(text string) {
	if last := c.last(); text != "" && (last.source != fromUser || last.message() != text) {
		c.begin(fromUser, text)
	}
}

// agentTurn is the one under way, or a new one.
func (c *conversation) agentTurn() *turn {
	if last := c.last(); last.source == fromAgent && last.call == nil {
		return last
	}
	return c.begin(fromAgent)
}

func (c *conversation) think(text string) {
	t := c.agentTurn()
	if t.lines != nil {
		t = c.begin(fromAgent)
	}
	t.thoughts = append(t.thoughts, text)
}

func (c *conversation) say(text string) {
	t := c.agentTurn()
	t.lines = append(t.lines, text)
}

// act gives the call an id of its own if it has none, or a used one, as some models' calls do.
func (c *conversation) act(made *call) {
	if c.callIDs == nil {
		c.callIDs = map[string]bool{"": true}
	}
	for n := len(c.callIDs); c.callIDs[made.id]; n++ {
		made.id = fmt.Sprintf("call_%d", n)
	}
	c.callIDs[made.id], c.callsKnown = true, true
	c.agentTurn().call = made
}

// argumentsOf makes of any input the object that ATIF requires.
func argumentsOf(input json.RawMessage) map[string]any {
	var value any
	decoder := json.NewDecoder(bytes.NewReader(input))
	decoder.UseNumber()
	if decoder.Decode(&value) != nil || value == nil {
		return map[string]any{}
	}
	if !portable(value, 0) {
		value = string(input)
	}
	if object, isObject := value.(map[string]any); isObject {
		return object
	}
	return map[string]any{"input": value}
}

// portable refuses the depths and the numbers that other readers of JSON fail on.
func portable(value any, depth int) bool {
	const deepest = 50
	var inner []any
	switch v := value.(type) {
	case json.Number:
		_, err := v.Float64()
		return err == nil
	case []any:
		inner = v
	case map[string]any:
		for _, member := range v {
			inner = append(inner, member)
		}
	}
	for _, item := range inner {
		if depth == deepest || !portable(item, depth+1) {
			return false
		}
	}
	return true
}

// textOf is a JSON string's content, and any other value as it was written. It is nil for none.
func textOf(value json.RawMessage) *string {
	var text *string
	if len(value) > 0 && json.Unmarshal(value, &text) != nil {
		return new(string(value))
	}
	return text
}
