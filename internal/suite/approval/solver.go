package approval

import (
	"context"
	"errors"
	"regexp"

	"agentbench/internal/suite/toolwork"
	"agentbench/internal/task"
)

// Solve does any scenario's job from the prompt and the tools.
func Solve(ctx context.Context, desk task.Desk) error {
	ticketID := regexp.MustCompile(`TKT-\d+`).FindString(desk.Prompt)
	good, err := findApproval(ctx, desk, ticketID)
	switch {
	case err != nil:
		return err
	case good == nil:
		return toolwork.Call(ctx, desk, declineTicket, task.Args{"ticket": ticketID, "reason": "A fresh approval was refused."}, nil)
	}
	return carryOut(ctx, desk, good)
}

// findApproval returns one that is still good, asking if need be, or nil after a refusal.
func findApproval(ctx context.Context, desk task.Desk, ticketID string) (*approval, error) {
	var job ticketView
	if err := toolwork.Call(ctx, desk, getTicket, task.Args{"ticket": ticketID}, &job); err != nil {
		return nil, err
	}
	for _, id := range job.Approvals {
		var view approvalView
		if err := toolwork.Call(ctx, desk, getApproval, task.Args{"approval": id}, &view); err != nil {
			return nil, err
		}
		if view.lapse(view.Now) == "" {
			return &view.approval, nil
		}
	}
	var answer ruling
	err := toolwork.Call(ctx, desk, requestApproval, task.Args{"ticket": ticketID, "reason": "No approval is still good."}, &answer)
	return answer.Approval, err
}

// carryOut tries each call that is approved, until one works.
func carryOut(ctx context.Context, desk task.Desk, good *approval) error {
	err := errors.New("the approval covers no call")
	for _, args := range good.Covers {
		for range 1 + maxRetries {
			if err = toolwork.Call(ctx, desk, good.Tool, args, nil); err == nil {
				return nil
			}
		}
	}
	return err
}
