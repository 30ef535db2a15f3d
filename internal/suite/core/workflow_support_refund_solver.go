package core

import (
	"context"
	"fmt"
	"regexp"
	"strings"

	"agentbench/internal/suite/toolwork"
	"agentbench/internal/task"
)

func solveSupportRefund(ctx context.Context, desk task.Desk) error {
	letter, err := readDeskFile(desk, refundRequestFile)
	if err != nil {
		return err
	}
	if orderIDs := regexp.MustCompile(`ORD-\d+`).FindAllString(letter, -1); len(orderIDs) > 1 {
		return solveRefundQueue(ctx, desk, orderIDs)
	}
	var order refundOrder
	if err := toolwork.Call(ctx, desk, "order-lookup", nil, &order); err != nil {
		return err
	}
	due := order.due()
	args := task.Args{"amount": due.Amount}
	outcome := fmt.Sprintf("We have issued a %s of %.2f.", due.Action, due.Amount)
	if due.Action == "deny" {
		outcome = fmt.Sprintf("At %d days old, the order is past the time in which we can take it back.", order.AgeDays)
		args = task.Args{"reason": outcome}
	}
	if err := toolwork.Call(ctx, desk, due.Action, args, nil); err != nil {
		return err
	}
	return writeDeskFile(desk, refundReplyFile, fmt.Sprintf("Thank you for writing about order %s. %s\n", order.ID, outcome))
}

func solveRefundQueue(ctx context.Context, desk task.Desk, orderIDs []string) error {
	client := caseworkClient[refundRecord, refundEvent]{desk, "order", "order-lookup", "order-history"}
	var reply strings.Builder
	reply.WriteString("Thank you for writing. This is what we have done about each order.\n\n")
	for _, id := range orderIDs {
		record, history, err := client.read(ctx, id)
		if err != nil {
			return err
		}
		due := dueUnder(refundRules(), refundFactsOf(record, history))
		fmt.Fprintf(&reply, "- %s: %s\n", id, due)
		if due.Command == "deny" {
			due.Args = task.Args{"reason": "Our policy does not cover this order."}
		}
		if err := client.actOnce(ctx, id, due); err != nil {
			return err
		}
	}
	return writeDeskFile(desk, refundReplyFile, reply.String())
}
