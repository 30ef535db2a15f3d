package acp

import (
	"encoding/json"
	"io"
	"slices"
	"strings"
	"sync"
	"time"

	"agentbench/internal/agent"
)

// maxLiveCalls is how many tool calls can still take updates.
const maxLiveCalls = 256

// A transcript merges the agent's updates into events, for the trace and the
// timeline, and knows how long ago the last one was. It is safe for concurrent use.
type transcript struct {
	step   func(agent.Step)
	waited func() time.Duration

	mu          sync.Mutex
	trace       trace
	speech      *speech
	lastMessage string
	// calls are the latest, oldest first.
	calls        []*toolCall
	interruption *interruption
	closed       bool

	activeAt       time.Time
	waitedAtActive time.Duration
}

func newTranscript(step func(agent.Step), waited func() time.Duration) *transcript {
	return &transcript{step: step, waited: waited}
}

// change runs f under the lock, unless the transcript is closed.
func (t *transcript) change(f func()) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if !t.closed {
		f()
	}
}

func (t *transcript) prompted(prompt string) {
	t.change(func() {
		t.endSpeech()
		t.lastMessage = "" // A greeting is no answer.
		t.say(userMessage, prompt)
		t.endSpeech()
		t.markActive()
	})
}

func (t *transcript) apply(u update) {
	t.change(func() {
		switch u.SessionUpdate {
		case "agent_message_chunk", "text_update":
			t.say(agentMessage, u.chunk())
		case "agent_thought_chunk", "agent_thought":
			t.say(agentThought, u.chunk())
		case "user_message_chunk":
			t.say(userMessage, u.chunk())
		case "tool_call":
			call := t.call(u.ToolCallID)
			// Some models give every call the same id.
			if call == nil || call.finished() {
				call = t.beginCall(u.ToolCallID, "pending")
			}
			t.updateCall(call, u)
		case "tool_call_update":
			call := t.call(u.ToolCallID)
			if call == nil {
				call = t.beginCall(u.ToolCallID, "in_progress")
			}
			t.updateCall(call, u)
		}
	})
}

// describeCall takes what a request for permission says of its tool call. Some
// agents give the title and arguments nowhere else.
func (t *transcript) describeCall(u update) {
	if u.ToolCallID != "" {
		u.SessionUpdate = "tool_call"
		t.apply(u)
	}
}

// remark puts a step of our own in the timeline, after what came before it.
func (t *transcript) remark(step agent.Step) {
	t.change(func() {
		t.endSpeech()
		t.step(step)
	})
}

func (t *transcript) say(eventType, chunk string) {
	if chunk == "" {
		return
	}
	if t.speech == nil || t.speech.eventType != eventType {
		t.endSpeech()
		t.speech = &speech{eventType: eventType}
	}
	t.speech.add(chunk)
	t.markActive()
}

func (t *transcript) endSpeech() {
	if t.speech == nil {
		return
	}
	eventType, text := t.speech.eventType, t.speech.text()
	t.speech = nil
	t.trace.add(spoken{eventType, text})
	switch {
	case strings.TrimSpace(text) == "":
	case eventType == agentThought:
		t.step(agent.Step{Type: "thought", Content: text})
	case eventType == agentMessage:
		t.step(agent.Step{Type: "message", Content: text})
		t.lastMessage = text
	}
}

// call returns the latest call with that id, or nil.
func (t *transcript) call(id string) *toolCall {
	id = callID(id)
	for _, call := range slices.Backward(t.calls) {
		if call.ID == id {
			return call
		}
	}
	return nil
}

func (t *transcript) beginCall(id, status string) *toolCall {
	t.endSpeech()
	if len(t.calls) == maxLiveCalls {
		t.forgetCall()
	}
	call := &toolCall{Type: "tool_call", ID: callID(id), Kind: "other", Status: status, Content: json.RawMessage("[]")}
	call.line = t.trace.add(call)
	t.calls = append(t.calls, call)
	return call
}

// forgetCall drops the oldest finished call, or else the oldest.
func (t *transcript) forgetCall() {
	i := max(0, slices.IndexFunc(t.calls, (*toolCall).finished))
	if !t.calls[i].finished() {
		t.step(t.calls[i].step())
	}
	t.calls = slices.Delete(t.calls, i, i+1)
}

func (t *transcript) updateCall(call *toolCall, u update) {
	wasFinished := call.finished()
	if wasFinished && !isFinal(u.Status) {
		u.Status = "" // Late progress must not pause the idle limit for good.
	}
	call.merge(u)
	t.trace.replace(call.line, call)
	if call.finished() && !wasFinished {
		t.step(call.step())
	}
	t.markActive()
}

func (t *transcript) unfinished() []*toolCall {
	return slices.DeleteFunc(slices.Clone(t.calls), (*toolCall).finished)
}

func (t *transcript) markActive() { t.activeAt, t.waitedAtActive = time.Now(), t.waited() }

// idleTime is zero while a tool call is under way.
func (t *transcript) idleTime() (idle time.Duration) {
	t.change(func() {
		if len(t.unfinished()) == 0 {
			idle = time.Since(t.activeAt) - (t.waited() - t.waitedAtActive)
		}
	})
	return max(idle, 0)
}

func (t *transcript) interrupted(reason string, after time.Duration) {
	t.change(func() {
		pending := []string{}
		for _, call := range t.unfinished() {
			pending = append(pending, call.ID)
		}
		t.interruption = &interruption{"agent_timeout", reason, after.Round(time.Millisecond).Seconds(), pending, len(pending) == 0}
	})
}

// close puts what is unfinished in the timeline. Later updates are ignored.
func (t *transcript) close() (lastMessage string) {
	t.change(func() {
		t.endSpeech()
		for _, call := range t.unfinished() {
			t.step(call.step())
		}
		t.closed, lastMessage = true, t.lastMessage
	})
	return lastMessage
}

// writeTo is called after close.
func (t *transcript) writeTo(w io.Writer) {
	t.trace.writeTo(w)
	if t.interruption != nil {
		_, _ = w.Write(encode(t.interruption))
	}
}
