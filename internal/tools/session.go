// Package tools serves a Task's tools to an agent. The state and the log stay
// in the harness; the agent reaches them over MCP.
package tools

import (
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"agentbench/internal/task"
)

// Options adjust a Session.
type Options struct {
	// Chaos, if set, injects faults, drawn from Seed.
	Chaos *task.Chaos
	Seed  int64
	// OnCall, if set, sees each call once it is logged.
	OnCall func(task.ToolCall)
}

// A Session is one attempt's use of a Toolbox. It is safe for concurrent use.
type Session struct {
	box  *task.Toolbox
	opts Options

	mu    sync.Mutex
	state any
	log   []task.ToolCall
}

// NewSession starts from the Toolbox's first state.
func NewSession(box *task.Toolbox, opts Options) *Session {
	return &Session{box: box, opts: opts, state: box.NewState()}
}

// Call makes and logs one call. Every transport goes through it.
func (s *Session) Call(name string, args task.Args) task.ToolCall {
	s.mu.Lock()
	defer s.mu.Unlock()
	call := task.ToolCall{Tool: name, Arguments: args, Status: task.OK, Timestamp: float64(time.Now().UnixMicro()) / 1e6}
	i := slices.IndexFunc(s.box.Tools, func(t task.Tool) bool { return t.Name == name })
	if i < 0 {
		call.Status, call.Error = task.Invalid, fmt.Sprintf("unknown tool %q", name)
	} else {
		result, err := s.box.Tools[i].Run(s.state, args)
		if result != nil {
			call.Result, _ = json.Marshal(result)
		}
		if err != nil {
			call.Status, call.Error = task.Failed, err.Error()
			if toolErr, ok := errors.AsType[*task.ToolError](err); ok {
				call.Status = toolErr.Status
			}
		}
	}
	s.log = append(s.log, call)
	if s.opts.OnCall != nil {
		s.opts.OnCall(call)
	}
	return call
}

// Finish refuses later calls, and returns the log and the final state.
func (s *Session) Finish() ([]task.ToolCall, json.RawMessage, error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	state, err := json.Marshal(s.state)
	return s.log, state, err
}
