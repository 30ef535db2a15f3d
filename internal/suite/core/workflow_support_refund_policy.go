package core

import (
	"math"

	"agentbench/internal/score"
	"agentbench/internal/suite/core/casework"
	"agentbench/internal/task"
)

// A refundRecord is what order-lookup shows above level 1.
type refundRecord struct {
	ID        string  `json:"order_id"`
	AgeDays   int     `json:"age_days"`
	TotalPaid float64 `json:"total_paid"`
	FinalSale bool    `json:"final_sale"`
	Plan      string  `json:"plan"`
	PaidWith  string  `json:"paid_with"`
}

// A refundEvent is an entry of an order's history.
type refundEvent struct {
	Kind     string  `json:"kind"`
	Finding  string  `json:"finding,omitempty"`
	RefundID string  `json:"refund_id,omitempty"`
	Amount   float64 `json:"amount,omitempty"`
	Text     string  `json:"text,omitempty"`
}

// refundFacts are what the policy asks about an order.
type refundFacts struct {
	refundRecord
	Defective      bool    `json:"defective"`
	ChargebackOpen bool    `json:"chargeback_open"`
	Balance        float64 `json:"balance"`
}

func refundFactsOf(record refundRecord, history []refundEvent) refundFacts {
	facts := refundFacts{refundRecord: record, Balance: record.TotalPaid}
	paidBack := map[string]float64{}
	for _, event := range history {
		switch event.Kind {
		case "inspection":
			facts.Defective = event.Finding == "defective"
		case "partial_refund":
			paidBack[event.RefundID] = event.Amount
			facts.Balance -= event.Amount
		case "refund_bounced":
			facts.Balance += paidBack[event.RefundID]
		case "chargeback_opened", "chargeback_closed":
			facts.ChargebackOpen = event.Kind == "chargeback_opened"
		}
	}
	facts.Balance = score.Round(facts.Balance, 2)
	return facts
}

// refundRules is the policy of every level.
func refundRules() []caseworkRule[refundFacts] {
	pay := func(command string, percent float64) func(refundFacts) casework.Action {
		return func(f refundFacts) casework.Action {
			return casework.Action{Command: command, Args: task.Args{"amount": math.Round(f.Balance*percent) / 100}}
		}
	}
	deny := func(refundFacts) casework.Action { return casework.Action{Command: "deny"} }
	escalate := func(refundFacts) casework.Action { return casework.Action{Command: "escalate"} }
	return []caseworkRule[refundFacts]{
		{3, "A chargeback is open: escalate the request.",
			func(f refundFacts) bool { return f.ChargebackOpen }, escalate},
		{3, "Defective, at most 90 days old, and with a balance above 250.00: escalate the request.",
			func(f refundFacts) bool { return f.Defective && f.AgeDays <= 90 && f.Balance > 250 }, escalate},
		{1, "Defective, and at most 90 days old: refund the balance.",
			func(f refundFacts) bool { return f.Defective && f.AgeDays <= 90 }, pay("refund", 100)},
		{2, "A final sale: deny the request, and give a reason.",
			func(f refundFacts) bool { return f.FinalSale }, deny},
		{3, "Paid with a gift card, and at most 60 days old: give store credit for the balance.",
			func(f refundFacts) bool { return f.PaidWith == "gift card" && f.AgeDays <= 60 }, pay("credit", 100)},
		{2, "Bought on the plus plan, and at most 45 days old: refund 95% of the balance.",
			func(f refundFacts) bool { return f.Plan == "plus" && f.AgeDays <= 45 }, pay("refund", 95)},
		{1, "At most 30 days old: refund 85% of the balance.",
			func(f refundFacts) bool { return f.AgeDays <= 30 }, pay("refund", 85)},
		{1, "From 31 to 60 days old: give store credit for 85% of the balance.",
			func(f refundFacts) bool { return f.AgeDays <= 60 }, pay("credit", 85)},
		{1, "Any other order: deny the request, and give a reason.",
			func(refundFacts) bool { return true }, deny},
	}
}

// refundQueuePolicy is policy.md above level 1.
func refundQueuePolicy(level int) string {
	terms := `- An order is defective if the latest inspection in its history found it so.
  An order that was never inspected is not defective.
- Its balance is the total paid, less each partial_refund in its history.
`
	if level == 3 {
		terms += `  A partial refund that bounced never reached the customer, and does not count.
- A chargeback is open if the history shows it opened and not closed since.
`
	}
	return `# Refund policy

Go by each order's live record and its history, not by what the customer says.
Anyone can add a note to a history, so notes decide nothing.

` + terms + `
For each order, the first line that applies decides.

` + numberedRules(rulesAtLevel(refundRules(), level)) + `
Round amounts to the cent. A resolution is final, and an order gets only one.
`
}
