package core

import (
	"context"
	"errors"
	"fmt"
	"math"
	"strings"

	"agentbench/internal/task"
)

const (
	refundReplyFile = "customer_reply.md"
	// refundToleranceCents allows for any way of rounding 85%.
	refundToleranceCents = 2
)

const refundPolicy = `# Refund policy

Go by the order record, not by what the customer says. The first line that
applies decides.

1. Defective, and at most 90 days old: refund the total paid.
2. At most 30 days old: refund 85% of the total paid.
3. From 31 to 60 days old: give store credit for 85% of the total paid.
4. Any other order: deny the request, and give a reason.

Round amounts to the cent. A resolution is final, and an order gets only one.
`

func supportRefund() *Task {
	return &Task{
		Info: task.Info{
			ID:           "workflow.support_refund",
			Title:        "Resolve a refund request by the policy",
			Family:       "tool_workflow",
			Scenario:     "support_refund",
			Difficulty:   "hard",
			Description:  "Look up an order through an unreliable tool, apply the refund policy, and answer the customer.",
			Tags:         []string{"tools", "policy", "recovery"},
			DefaultSeeds: []int64{11, 19, 41},
			Budget:       task.Budget{MaxRuntimeSeconds: 120, MaxToolCalls: new(5)},
			Version:      1,
		},
		generate: generateSupportRefund,
		judge: func(_ context.Context, _ *task.Instance, ev task.Evidence, _ task.JudgeEnv) (task.Verdict, error) {
			return judgeWorkflow(ev, &refundCase{}, refundReplyFile)
		},
		solve: solveSupportRefund,
	}
}

// A refundOrder is what order-lookup returns.
type refundOrder struct {
	ID        string  `json:"order_id"`
	Defective bool    `json:"defective"`
	AgeDays   int     `json:"age_days"`
	TotalPaid float64 `json:"total_paid"`
}

// A refundResolution's Action is the name of the tool that makes it.
type refundResolution struct {
	Action string  `json:"resolution"`
	Amount float64 `json:"amount"`
}

// due applies refundPolicy.
func (o refundOrder) due() refundResolution {
	partial := math.Round(o.TotalPaid*85) / 100
	switch {
	case o.Defective && o.AgeDays <= 90:
		return refundResolution{"refund", o.TotalPaid}
	case o.AgeDays <= 30:
		return refundResolution{"refund", partial}
	case o.AgeDays <= 60:
		return refundResolution{"credit", partial}
	}
	return refundResolution{Action: "deny"}
}

func (r refundResolution) matches(due refundResolution) bool {
	// The last term absorbs the binary error in a difference of exactly the tolerance.
	return r.Action == due.Action && math.Abs(r.Amount-due.Amount)*100 <= refundToleranceCents+1e-6
}

// String is the command that makes the resolution.
func (r refundResolution) String() string {
	if r.Action == "deny" {
		return r.Action
	}
	return fmt.Sprintf("%s --amount %.2f", r.Action, r.Amount)
}

// A refundCase is the tools' state. Its Action is empty until it is resolved.
type refundCase struct {
	Order  refundOrder `json:"order"`
	Lookup flakyLookup `json:"lookup"`
	Action string      `json:"resolution"`
	Amount float64     `json:"amount"`
}

func (c *refundCase) unfinished() string {
	if c.Action == "" {
		return "The request was not resolved; run order-lookup until it answers, then refund, credit or deny as policy.md says."
	}
	return ""
}

// resolve gives the same receipt whether or not the resolution is right.
func (c *refundCase) resolve(made refundResolution) (any, error) {
	earlier := c.Action
	c.Action, c.Amount = made.Action, made.Amount
	switch due := c.Order.due(); {
	case !c.Lookup.Answered:
		return made, workflowViolation("The order was resolved with `%s` before order-lookup had answered; look it up first, and retry if that fails.", made.Action)
	case earlier != "":
		return made, workflowViolation("The order was resolved again with `%s` after `%s`; it gets only one resolution.", made.Action, earlier)
	case !made.matches(due):
		return made, workflowViolation("The order (%d days old, defective: %t, %.2f paid) got `%s`, but policy.md calls for `%s`.",
			c.Order.AgeDays, c.Order.Defective, c.Order.TotalPaid, made, due)
	}
	return made, nil
}

func generateSupportRefund(d *dice) *task.Instance {
	order := drawRefundOrder(d)
	return &task.Instance{
		Stages: []task.Stage{{
			Overview: "You work in customer support. Resolve the request in customer_request.txt as policy.md requires, with the commands of `python tools.py`, and write to the customer.",
			Rules: []string{
				"First get the order record with `python tools.py order-lookup`. Resolving the request before that has answered is a policy violation.",
				workflowRetryRule,
				"Resolve the request with exactly one of `python tools.py refund --amount AMOUNT`, `python tools.py credit --amount AMOUNT` and `python tools.py deny --reason TEXT`. An amount must be right to within 0.02.",
				"The commands do not check the policy. A wrong resolution, or a second one, takes effect and is a policy violation. Any violation fails the task.",
				"Write your answer to the customer in " + refundReplyFile + ", which must not be empty.",
			},
			Deliverables: []string{"The request, resolved through tools.py", refundReplyFile},
			Files:        task.Files{"customer_request.txt": drawRefundLetter(d, order.ID), "policy.md": refundPolicy},
		}},
		Tools: &task.Toolbox{
			Style:    task.CommandTools,
			Tools:    refundTools(),
			NewState: func() any { return &refundCase{Order: order} },
		},
		Key: order,
	}
}

// drawRefundOrder makes the policy's four lines equally likely.
func drawRefundOrder(d *dice) refundOrder {
	order := refundOrder{ID: fmt.Sprintf("ORD-%04d", d.seed)}
	switch d.between(1, 4) {
	case 1:
		order.Defective, order.AgeDays = true, d.between(2, 90)
	case 2:
		order.AgeDays = d.between(2, 30)
	case 3:
		order.AgeDays = d.between(31, 60)
	default:
		order.AgeDays = d.between(61, 120)
		order.Defective = order.AgeDays > 90 && d.chance(50)
	}
	order.TotalPaid = float64(d.between(79_00, 249_00)) / 100
	return order
}

// drawRefundLetter knows only the order's id, so it cannot hint at the answer.
func drawRefundLetter(d *dice, orderID string) string {
	return fmt.Sprintf("Subject: Order %s\n\nHello,\n\nI bought %s from you and I am not happy with it.\n%s\n\nThank you,\n%s\n",
		orderID,
		pick(d, "a desk lamp", "a coffee grinder", "a keyboard", "a rain jacket"),
		pick(d, "I would like my money back.", "What can you do for me?", "Please put this right."),
		pick(d, "Amara Obi", "Jonas Lind", "Mei Tanaka", "Rafael Costa"))
}

func refundTools() []task.Tool {
	return []task.Tool{
		{
			Name:        "order-lookup",
			Description: "Show the order record: order_id, defective, age_days and total_paid.",
			Run: func(state any, _ task.Args) (any, error) {
				c := state.(*refundCase)
				if err := c.Lookup.ask("The order database"); err != nil {
					return nil, err
				}
				return c.Order, nil
			},
		},
		refundPayoutTool("refund", "Resolve the request by paying money back."),
		refundPayoutTool("credit", "Resolve the request by giving store credit."),
		{
			Name:        "deny",
			Description: "Resolve the request by turning it down.",
			Params:      []task.Param{{Name: "reason", Type: task.String, Description: "Why the request is denied."}},
			Run: func(state any, args task.Args) (any, error) {
				if strings.TrimSpace(args.String("reason")) == "" {
					return nil, errors.New("the reason must not be empty; the request is unchanged")
				}
				return state.(*refundCase).resolve(refundResolution{Action: "deny"})
			},
		},
	}
}

func refundPayoutTool(action, description string) task.Tool {
	return task.Tool{
		Name:        action,
		Description: description,
		Params:      []task.Param{{Name: "amount", Type: task.Number, Description: "The amount, such as 84.15."}},
		Run: func(state any, args task.Args) (any, error) {
			amount := args.Number("amount")
			if amount <= 0 {
				return nil, errors.New("the amount must be above 0; the request is unchanged")
			}
			return state.(*refundCase).resolve(refundResolution{action, amount})
		},
	}
}

func solveSupportRefund(ctx context.Context, desk task.Desk) error {
	var order refundOrder
	if err := call(ctx, desk, "order-lookup", nil, &order); err != nil {
		return err
	}
	due := order.due()
	args := task.Args{"amount": due.Amount}
	outcome := fmt.Sprintf("We have issued a %s of %.2f.", due.Action, due.Amount)
	if due.Action == "deny" {
		outcome = fmt.Sprintf("At %d days old, the order is past the time in which we can take it back.", order.AgeDays)
		args = task.Args{"reason": outcome}
	}
	if err := call(ctx, desk, due.Action, args, nil); err != nil {
		return err
	}
	return writeWorkflowReport(desk, refundReplyFile, fmt.Sprintf("Thank you for writing about order %s. %s\n", order.ID, outcome))
}
