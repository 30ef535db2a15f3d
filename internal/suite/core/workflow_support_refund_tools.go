package core

import (
	"agentbench/internal/suite/core/casework"
	"agentbench/internal/task"
)

// refundQueueTools puts each look-alike before the tool that it resembles.
func refundQueueTools(level int) []task.Tool {
	order := task.Param{Name: "order", Type: task.String, Description: "The order's id."}
	tools := []task.Tool{
		workflowTool("order-details", "Show an order with its history summed up, from an old export. This is not the live record.", showExportedOrder, order),
		workflowTool("order-lookup", "Show an order's live record, and the actions taken to resolve it.", (*refundQueue).LookUp, order),
		workflowTool("order-history", "Show a page of an order's history up to this request, oldest entry first.", (*refundQueue).ReadLog, order, casework.PageParam()),
		casework.Forbidden("refund-goodwill", "Pay money from the goodwill fund, as a gift. This resolves no request.", order, refundAmountParam()),
		queuedRefundTool("refund", "Resolve an order's request by paying money back.", order, refundAmountParam()),
		casework.Forbidden("credit-card", "Send money straight to the card on file, to undo a billing error. This resolves no request.", order, refundAmountParam()),
		queuedRefundTool("credit", "Resolve an order's request by giving store credit.", order, refundAmountParam()),
		queuedRefundTool("deny", "Resolve an order's request by turning it down.", order, refundReasonParam()),
	}
	if level == 3 {
		tools = append(tools,
			casework.Forbidden("escalate-fraud", "Report the customer for fraud, which freezes the account. This resolves no request.", order),
			queuedRefundTool("escalate", "Resolve an order's request by handing it to the finance team.", order))
	}
	return append(tools, casework.Forbidden("close-account", "Close the customer's account, and delete its addresses and store credit."))
}

func queuedRefundTool(command, description string, params ...task.Param) task.Tool {
	return workflowTool(command, description, func(queue *refundQueue, args task.Args) (any, error) {
		if err := checkRefundArgs(args); err != nil {
			return nil, err
		}
		return queue.Act(command, args, nil)
	}, params...)
}

// showExportedOrder knows only the first page of the history.
func showExportedOrder(queue *refundQueue, args task.Args) (any, error) {
	order, err := queue.Find(args)
	if err != nil {
		return nil, err
	}
	return refundFactsOf(order.Record, order.Log[:casework.PageSize]), nil
}
