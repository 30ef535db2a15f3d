package export

import (
	"encoding/json"
	"strings"

	"agentbench/internal/record"
)

// A loggedCall is an entry of record.ToolLogFile.
type loggedCall struct {
	Tool, Status, Error string
	Arguments, Result   json.RawMessage
	Timestamp           float64
}

// addTimeline adds a stage from the lines that the agent printed, and the
// harness's log of its tools. A printed call is only text: it has no id, no
// arguments, and no result that can be told from other output.
func (c *conversation) addTimeline(prompt string, trajectory, toolLog []byte) {
	var steps []record.Step
	var calls []loggedCall
	if json.Unmarshal(trajectory, &steps) != nil {
		c.partial = true
	}
	if json.Unmarshal(toolLog, &calls) == nil {
		c.callsKnown = true
	}
	if prompt != "" {
		c.begin(fromUser, prompt)
	}
	for _, step := range steps {
		for len(calls) > 0 && calls[0].Timestamp < step.Timestamp {
			c.addLogged(calls[0])
			calls = calls[1:]
		}
		c.addStep(step)
	}
	for _, logged := range calls {
		c.addLogged(logged)
	}
}

func (c *conversation) addStep(step record.Step) {
	switch step.Type {
	case "start", "finish":
	case "thought":
		c.think(step.Content)
	case "tool_call", "error":
		c.say("[" + strings.ToUpper(step.Type) + "] " + step.Content)
	default:
		c.say(step.Content)
	}
}

func (c *conversation) addLogged(logged loggedCall) {
	made := &call{name: logged.Tool, arguments: argumentsOf(logged.Arguments), result: textOf(logged.Result), extra: map[string]any{"status": logged.Status}}
	if logged.Error != "" {
		made.result = &logged.Error
	}
	c.act(made)
}

// addFinalMessage leaves out one that is the agent's output, which the timeline has.
func (c *conversation) addFinalMessage(message string) {
	message = strings.TrimSpace(message)
	lastLine := strings.TrimSpace(message[strings.LastIndexByte(message, '\n')+1:])
	if last := c.last(); message != "" && (last.source != fromAgent || !strings.HasSuffix(last.message(), lastLine)) {
		c.begin(fromAgent, message)
	}
}
