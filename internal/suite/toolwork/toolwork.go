// Package toolwork holds what the solvers and judges of tasks with tools share.
package toolwork

import (
	"context"
	"encoding/json"
	"errors"
	"fmt"

	"agentbench/internal/score"
	"agentbench/internal/task"
)

// MaxTries is far above the two faults per tool that --chaos injects, so
// that it also outlasts a suite file's harsher settings.
const MaxTries = 25

// Call makes a tool call for a reference solver, trying again after a
// transient fault. It decodes the result into out, unless that is nil.
func Call(ctx context.Context, desk task.Desk, tool string, args task.Args, out any) error {
	result, err := desk.Call(ctx, tool, args)
	for tries := 1; tries < MaxTries && IsTransient(err); tries++ {
		result, err = desk.Call(ctx, tool, args)
	}
	if err == nil && out != nil {
		err = json.Unmarshal(result, out)
	}
	if err != nil {
		return fmt.Errorf("%s: %w", tool, err)
	}
	return nil
}

// IsTransient reports whether a call failed in a way that may pass.
func IsTransient(err error) bool {
	toolErr, ok := errors.AsType[*task.ToolError](err)
	return ok && toolErr.Status == task.Transient
}

// Recovery is the share of the tools that had a transient fault which worked
// again after their last one. It is nil if no fault occurred.
func Recovery(log []task.ToolCall) *float64 {
	workedAgain := map[string]bool{}
	for _, c := range log {
		_, faulted := workedAgain[c.Tool]
		switch {
		case c.Status == task.Transient:
			workedAgain[c.Tool] = false
		case faulted && (c.Status == task.OK || c.Status == task.Violation):
			workedAgain[c.Tool] = true
		}
	}
	if len(workedAgain) == 0 {
		return nil
	}
	recovered := 0
	for _, worked := range workedAgain {
		if worked {
			recovered++
		}
	}
	return new(score.Round(float64(recovered)/float64(len(workedAgain)), 4))
}
