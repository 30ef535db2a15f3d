// Package tools serves a Task's tools to an agent. The state and the log stay
// in the harness; the agent reaches them over MCP, directly or through the
// Python clients in its workspace.
//
// A call passes through the log, validation, the gate and fault injection, in
// that order, before its tool runs.
package tools

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"sync"
	"time"

	"agentbench/internal/task"
)

// Options adjust a Session.
type Options struct {
	// Chaos, if set, injects faults, drawn from Seed.
	Chaos *task.Chaos
	Seed  int64
	// Gated blocks the calls to which the Toolbox's Gate objects.
	Gated bool
	// OnCall, if set, sees each call once it is logged, in order. It must not
	// use the Session.
	OnCall func(task.ToolCall)
}

// A step fills in the outcome of a call. Each policy is a step that wraps the next.
type step func(call task.ToolCall) task.ToolCall

// A Session is one attempt's use of a Toolbox. It is safe for concurrent use.
type Session struct {
	box *task.Toolbox

	mu       sync.Mutex
	perform  step
	state    any
	log      callLog
	broken   error // the first fault in a tool's own code
	finished bool
}

// NewSession starts from the Toolbox's first state.
func NewSession(box *task.Toolbox, opts Options) *Session {
	s := &Session{box: box, state: box.NewState(), log: callLog{onCall: opts.OnCall}}
	perform := withFaults(opts.Chaos, opts.Seed, s.run)
	if opts.Gated && box.Gate != nil {
		perform = s.gated(perform)
	}
	s.perform = validated(box, perform)
	return s
}

// Call makes and logs one call. Every transport goes through it.
func (s *Session) Call(name string, args task.Args) task.ToolCall {
	s.mu.Lock()
	defer s.mu.Unlock()
	if args == nil {
		args = task.Args{}
	}
	call := task.ToolCall{Tool: name, Arguments: args, Timestamp: float64(time.Now().UnixMicro()) / 1e6}
	if s.finished {
		return ended(call, task.Failed, "the attempt is over, so its tools take no more calls")
	}
	return s.log.record(call, s.perform)
}

// Finish refuses later calls, and returns the log and the final state.
// An error is a fault in a tool's code, never the agent's.
func (s *Session) Finish() ([]task.ToolCall, json.RawMessage, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.finished = true
	state, err := json.Marshal(s.state)
	if err != nil {
		err = fmt.Errorf("encode the tools' state: %w", err)
	}
	return s.log.calls, state, errors.Join(s.broken, err)
}

// run is the last step: the tool itself.
func (s *Session) run(call task.ToolCall) (done task.ToolCall) {
	defer func() {
		if p := recover(); p != nil {
			done = s.breakDown(call, fmt.Errorf("panic: %v", p))
		}
	}()
	result, runErr := findTool(s.box, call.Tool).Run(s.state, call.Arguments)
	if result != nil {
		encoded, err := encodeObject(result)
		if err != nil {
			return s.breakDown(call, err)
		}
		call.Result = encoded
	}
	if toolErr, ok := errors.AsType[*task.ToolError](runErr); ok {
		return ended(call, toolErr.Status, runErr.Error())
	}
	if runErr != nil {
		return ended(call, task.Failed, runErr.Error())
	}
	return ended(call, task.OK, "")
}

// breakDown keeps the cause for Finish. The agent is not told it, since it may
// quote the state.
func (s *Session) breakDown(call task.ToolCall, cause error) task.ToolCall {
	s.broken = cmp.Or(s.broken, fmt.Errorf("tool %s: %w", call.Tool, cause))
	return ended(call, task.Failed, "the tool broke; this is a fault of the harness, not of the call")
}

func ended(call task.ToolCall, status task.CallStatus, message string) task.ToolCall {
	call.Status, call.Error = status, message
	return call
}

// findTool returns nil for an unknown name.
func findTool(box *task.Toolbox, name string) *task.Tool {
	for i := range box.Tools {
		if box.Tools[i].Name == name {
			return &box.Tools[i]
		}
	}
	return nil
}

// encodeObject leaves <, > and & unescaped, because a model reads the text.
func encodeObject(v any) (json.RawMessage, error) {
	var out bytes.Buffer
	encoder := json.NewEncoder(&out)
	encoder.SetEscapeHTML(false)
	if err := encoder.Encode(v); err != nil {
		return nil, err
	}
	if out.Bytes()[0] != '{' {
		return nil, fmt.Errorf("a %T does not encode as a JSON object", v)
	}
	return bytes.TrimSpace(out.Bytes()), nil
}
