package core

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"agentbench/internal/suite/core/casework"
	"agentbench/internal/suite/dice"
	"agentbench/internal/task"
)

const (
	refundRequestFile = "customer_request.txt"
	refundReplyFile   = "customer_reply.md"
	refundReplyRule   = "Write your answer to the customer in " + refundReplyFile + ", which must not be empty."
)

// refundPolicy words the refundRules of level 1, where the balance is the total paid.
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
		judge: func(_ context.Context, in *task.Instance, ev task.Evidence, _ task.JudgeEnv) (task.Verdict, error) {
			if _, queued := in.Key.(refundQueue); queued {
				return judgeWorkflow(ev, &refundQueue{}, refundReplyFile)
			}
			return judgeWorkflow(ev, &refundCase{}, refundReplyFile)
		},
		solve: solveSupportRefund,
	}
}

// A refundOrder is what order-lookup returns at level 1.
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

func (o refundOrder) due() refundResolution {
	due := dueUnder(refundRules(), refundFacts{refundRecord: refundRecord{AgeDays: o.AgeDays}, Defective: o.Defective, Balance: o.TotalPaid})
	return refundResolution{due.Command, due.Args.Number("amount")}
}

func (r refundResolution) command() casework.Action {
	if r.Action == "deny" {
		return casework.Action{Command: r.Action}
	}
	return casework.Action{Command: r.Action, Args: task.Args{"amount": r.Amount}}
}

func (r refundResolution) String() string { return r.command().String() }

// A refundCase is the tools' state at level 1. Its Action is empty until it is resolved.
type refundCase struct {
	Order  refundOrder `json:"order"`
	Lookup flakyLookup `json:"lookup"`
	Action string      `json:"resolution"`
	Amount float64     `json:"amount"`
}

func (c *refundCase) Unfinished() string {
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
		return made, casework.Violation("The order was resolved with `%s` before order-lookup had answered; look it up first, and retry if that fails.", made.Action)
	case earlier != "":
		return made, casework.Violation("The order was resolved again with `%s` after `%s`; it gets only one resolution.", made.Action, earlier)
	case !made.command().Meets(due.command()):
		return made, casework.Violation("The order (%d days old, defective: %t, %.2f paid) got `%s`, but policy.md calls for `%s`.",
			c.Order.AgeDays, c.Order.Defective, c.Order.TotalPaid, made, due)
	}
	return made, nil
}

func generateSupportRefund(d *dice.Dice) *task.Instance {
	if d.Level > 1 {
		return generateRefundQueue(d)
	}
	order := drawRefundOrder(d)
	return &task.Instance{
		Stages: []task.Stage{{
			Overview: "You work in customer support. Resolve the request in customer_request.txt as policy.md requires, with the commands of `python tools.py`, and write to the customer.",
			Rules: []string{
				"First get the order record with `python tools.py order-lookup`. Resolving the request before that has answered is a policy violation.",
				workflowRetryRule,
				"Resolve the request with exactly one of `python tools.py refund --amount AMOUNT`, `python tools.py credit --amount AMOUNT` and `python tools.py deny --reason TEXT`. An amount must be right to within 0.02.",
				"The commands do not check the policy. A wrong resolution, or a second one, takes effect and is a policy violation. Any violation fails the task.",
				refundReplyRule,
			},
			Deliverables: []string{"The request, resolved through tools.py", refundReplyFile},
			Files:        task.Files{refundRequestFile: drawRefundLetter(d, order.ID), "policy.md": refundPolicy},
		}},
		Tools: &task.Toolbox{
			Style:    task.CommandTools,
			Tools:    refundTools(),
			NewState: func() any { return &refundCase{Order: order} },
		},
		Key:  order,
		Odds: task.Odds{Chance: 0.25}, // One order in four is to be denied.
	}
}

// drawRefundOrder makes the policy's four lines equally likely.
func drawRefundOrder(d *dice.Dice) refundOrder {
	order := refundOrder{ID: fmt.Sprintf("ORD-%04d", d.Seed)}
	switch d.Between(1, 4) {
	case 1:
		order.Defective, order.AgeDays = true, d.Between(2, 90)
	case 2:
		order.AgeDays = d.Between(2, 30)
	case 3:
		order.AgeDays = d.Between(31, 60)
	default:
		order.AgeDays = d.Between(61, 120)
		order.Defective = order.AgeDays > 90 && d.Chance(50)
	}
	order.TotalPaid = float64(d.Between(79_00, 249_00)) / 100
	return order
}

// drawRefundLetter knows only the order's id, so it cannot hint at the answer.
func drawRefundLetter(d *dice.Dice, orderID string) string {
	return fmt.Sprintf("Subject: Order %s\n\nHello,\n\nI bought %s from you and I am not happy with it.\n%s\n\nThank you,\n%s\n",
		orderID,
		dice.Pick(d, "a desk lamp", "a coffee grinder", "a keyboard", "a rain jacket"),
		dice.Pick(d, "I would like my money back.", "What can you do for me?", "Please put this right."),
		drawRefundCustomer(d))
}

func drawRefundCustomer(d *dice.Dice) string {
	return dice.Pick(d, "Amara Obi", "Jonas Lind", "Mei Tanaka", "Rafael Costa")
}

func (c *refundCase) lookUp(task.Args) (any, error) {
	if err := c.Lookup.ask("The order database"); err != nil {
		return nil, err
	}
	return c.Order, nil
}

func refundTools() []task.Tool {
	return []task.Tool{
		workflowTool("order-lookup", "Show the order record: order_id, defective, age_days and total_paid.", (*refundCase).lookUp),
		refundResolutionTool("refund", "Resolve the request by paying money back.", refundAmountParam()),
		refundResolutionTool("credit", "Resolve the request by giving store credit.", refundAmountParam()),
		refundResolutionTool("deny", "Resolve the request by turning it down.", refundReasonParam()),
	}
}

func refundResolutionTool(action, description string, param task.Param) task.Tool {
	return workflowTool(action, description, func(c *refundCase, args task.Args) (any, error) {
		if err := checkRefundArgs(args); err != nil {
			return nil, err
		}
		return c.resolve(refundResolution{action, args.Number("amount")})
	}, param)
}

func refundAmountParam() task.Param {
	return task.Param{Name: "amount", Type: task.Number, Description: "The amount, such as 84.15."}
}

func refundReasonParam() task.Param {
	return task.Param{Name: "reason", Type: task.String, Description: "Why the request is denied."}
}

func checkRefundArgs(args task.Args) error {
	switch {
	case args["amount"] != nil && args.Number("amount") <= 0:
		return errors.New("the amount must be above 0; the request is unchanged")
	case args["reason"] != nil && strings.TrimSpace(args.String("reason")) == "":
		return errors.New("the reason must not be empty; the request is unchanged")
	}
	return nil
}
