package acp

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strings"
	"testing"
	"time"

	"agentbench/internal/agent"
)

func TestEvents(t *testing.T) {
	play(t, "merge", func(t *testing.T) {
		r := new(trial).run(t, func(p *peer) {
			p.begin()
			p.update("agent_thought_chunk", `"content":{"type":"text","text":"Let me "}`)
			p.update("agent_thought", `"text":"look."`)
			p.update("tool_call", `"toolCallId":"a","title":"Read","kind":"read","rawInput":{"path":"a\u003cb","n":12345678901234567890}`)
			p.say("Read")
			p.update("plan", `"entries":[]`)
			p.update("agent_message_chunk", `"content":{"type":"image","data":"AAAA"}`)
			p.update("text_update", `"text":"ing."`)
			p.update("tool_call_update", `"toolCallId":"a","title":"Read a","content":[{"type":"content","content":{"type":"text","text":"hi"}}]`)
			p.update("tool_call", `"toolCallId":"b","status":"completed","content":[{"type":"diff","path":"f"}]`)
			p.update("tool_call_update", `"toolCallId":"a","status":"completed","title":null,"content":null`)
			p.say("Done.")
			p.end()
		})
		r.wantTrace(t,
			`{"type":"agent_thought","text":"Let me look."}`,
			`{"type":"tool_call","tool_call_id":"a","kind":"read","title":"Read a","status":"completed","content":[{"content":{"text":"hi","type":"text"},"type":"content"}],"raw_input":{"n":12345678901234567890,"path":"a<b"}}`,
			`{"type":"agent_message","text":"Reading."}`,
			`{"type":"tool_call","tool_call_id":"b","kind":"other","title":"","status":"completed","content":[{"path":"f","type":"diff"}]}`,
			`{"type":"agent_message","text":"Done."}`)
		same(t, "the timeline", r.timeline(), "thought: Let me look.; message: Reading.; tool_call: other; tool_call: Read a; message: Done.")
		same(t, "the call's step", string(encode(r.steps[3].Metadata)),
			`{"arguments":{"n":12345678901234567890,"path":"a<b"},"kind":"read","result":"hi","status":"completed","tool_call_id":"a"}`+"\n")
		same(t, "the final message", r.final.String(), "Done.")
	})
	play(t, "calls that stray from the rules", func(t *testing.T) {
		r := new(trial).run(t, func(p *peer) {
			p.begin()
			p.update("tool_call", `"toolCallId":"same","title":"first"`)
			p.update("tool_call", `"toolCallId":"same","status":"failed","kind":7,"content":"text"`)
			p.update("tool_call", `"toolCallId":"same","title":"second","status":"completed"`)
			p.ask("1", "session/request_permission", `{"toolCall":{"toolCallId":"asked","title":"third"},"options":[]}`)
			p.update("tool_call_update", `"toolCallId":"asked","status":"completed"`)
			p.update("tool_call_update", `"toolCallId":"unseen","name":"fourth"`)
			p.end()
		})
		r.wantTrace(t,
			`{"type":"tool_call","tool_call_id":"same","kind":"other","title":"first","status":"failed","content":[{"type":"content","content":{"type":"text","text":"text"}}]}`,
			`{"type":"tool_call","tool_call_id":"same","kind":"other","title":"second","status":"completed","content":[]}`,
			`{"type":"tool_call","tool_call_id":"asked","kind":"other","title":"third","status":"completed","content":[]}`,
			`{"type":"tool_call","tool_call_id":"unseen","name":"fourth","kind":"other","title":"","status":"in_progress","content":[]}`)
		same(t, "the timeline", r.timeline(), "tool_call: first; tool_call: second; tool_call: third; tool_call: fourth")
	})
	play(t, "a greeting is no final message", func(t *testing.T) {
		r := new(trial).run(t, func(p *peer) { p.say("Welcome"); p.begin(); p.end() })
		same(t, "the final message", r.final.String(), "")
	})
}

func TestTranscriptIsBounded(t *testing.T) {
	var last agent.Step
	record := newTranscript(func(step agent.Step) { last = step }, func() time.Duration { return 0 })
	words := strings.Repeat("word ", maxFieldBytes/4)
	output := json.RawMessage(`"` + words + `"`)
	for i := range maxLiveCalls + 10 {
		record.apply(update{SessionUpdate: "tool_call", ToolCallID: fmt.Sprint(words[:maxLabelBytes], i), Title: words, RawOutput: output})
	}
	same(t, "the calls held", len(record.calls), maxLiveCalls)
	if size := len(encode(last)); last.Type != "tool_call" || size > 2*maxStepFieldBytes {
		t.Errorf("a %q step has %d bytes", last.Type, size)
	}
	for range 2 * maxTextBytes / len(words) {
		record.apply(update{SessionUpdate: "text_update", Text: words})
	}
	if message := record.close(); len(message) > maxTextBytes+len("…") || !strings.HasSuffix(message, "word …") {
		t.Errorf("the last message has %d bytes", len(message))
	}

	var trace bytes.Buffer
	record.writeTo(&trace)
	if trace.Len() > maxTraceBytes+100 {
		t.Errorf("the trace has %d bytes", trace.Len())
	}
	var lastType string
	for line := range bytes.Lines(trace.Bytes()) {
		if lastType = decodeLoosely[struct{ Type string }](line).Type; lastType == "" {
			t.Fatalf("no event: %.200s", line)
		}
	}
	same(t, "the last event", lastType, "truncated")
}

func TestClipLeavesNoPartOfASecret(t *testing.T) {
	same(t, "a secret", clip(`{"key":"sk-0123456789"}`, 15), `{"key":"…`)
	same(t, "one long word", clip(strings.Repeat("é", longestSecret), longestSecret+3), strings.Repeat("é", longestSecret/2+1)+"…")
}
