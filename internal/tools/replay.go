package tools

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"

	"agentbench/internal/jsonfmt"
	"agentbench/internal/task"
)

// CheckLog makes the logged calls again. They must end as the log says, and lead to state.
func CheckLog(box *task.Toolbox, opts Options, log []task.ToolCall, state json.RawMessage) error {
	s := NewSession(box, opts)
	if i := s.replay(log); i >= 0 {
		return fmt.Errorf("call %d of the tool log cannot have ended as it says", i+1)
	}
	_, replayed, err := s.Finish()
	if err != nil {
		return err
	}
	want, _ := jsonfmt.Canonical(replayed)
	if got, _ := jsonfmt.Canonical(state); !bytes.Equal(got, want) {
		return errors.New("the tools' state does not follow from their log")
	}
	return nil
}

// replay repeats logged calls on a new Session. Tools and injected faults are
// deterministic, so each should end as it did before; replay returns the index
// of the first that did not, or -1.
func (s *Session) replay(calls []task.ToolCall) (firstChanged int) {
	firstChanged = -1
	for i, call := range calls {
		s.log.add(call)
		if call.Status == task.Invalid || s.log.full() {
			continue
		}
		again := s.perform(task.ToolCall{Tool: call.Tool, Arguments: call.Arguments})
		if firstChanged < 0 && (again.Status != call.Status || again.Fault != call.Fault) {
			firstChanged = i
		}
	}
	return firstChanged
}
