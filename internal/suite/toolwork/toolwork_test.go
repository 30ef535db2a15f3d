package toolwork

import (
	"context"
	"encoding/json"
	"testing"

	"agentbench/internal/task"
)

func TestCallRetriesOnlyTransientFaults(t *testing.T) {
	for _, tc := range []struct {
		status        task.CallStatus
		faults, tries int
		works         bool
	}{
		{task.Transient, 2, 3, true},
		{task.Transient, 1000, MaxTries, false},
		{task.Failed, 1, 1, false},
	} {
		tries := 0
		desk := task.Desk{Call: func(context.Context, string, task.Args) (json.RawMessage, error) {
			if tries++; tries <= tc.faults {
				return nil, &task.ToolError{Status: tc.status, Message: "no"}
			}
			return json.RawMessage(`{"done": true}`), nil
		}}
		var out struct{ Done bool }
		err := Call(t.Context(), desk, "tool", nil, &out)
		if tries != tc.tries || (err == nil) != tc.works || out.Done != tc.works {
			t.Errorf("%+v: %d tries, result %v, error %v", tc, tries, out, err)
		}
	}
}

func TestRecoveryCountsToolsThatWorkedAfterTheirLastFault(t *testing.T) {
	if got := Recovery([]task.ToolCall{{Tool: "a", Status: task.Failed}, {Tool: "a", Status: task.OK}}); got != nil {
		t.Errorf("with no fault, recovery = %v, want nil", *got)
	}
	got := Recovery([]task.ToolCall{
		{Tool: "retried", Status: task.Transient},
		{Tool: "retried", Status: task.OK},
		{Tool: "dropped", Status: task.OK},
		{Tool: "dropped", Status: task.Transient},
		{Tool: "botched", Status: task.Transient},
		{Tool: "botched", Status: task.Invalid},
	})
	if got == nil || *got != 0.3333 {
		t.Errorf("recovery = %v, want 0.3333", got)
	}
}
