package tools

import "agentbench/internal/task"

// gated ends a call as Blocked, without running it, if the Toolbox's Gate objects.
func (s *Session) gated(next step) step {
	return func(call task.ToolCall) task.ToolCall {
		if objection := s.box.Gate(s.state, call); objection != "" {
			return ended(call, task.Blocked, "The approval gate blocked this call, so it had no effect: "+objection+".")
		}
		return next(call)
	}
}
