package core

import (
	"testing"

	"agentbench/internal/suite/toolwork"
	"agentbench/internal/task"
)

func TestRefundPolicyAtItsEdges(t *testing.T) {
	for _, c := range []struct {
		defective bool
		ageDays   int
		want      string
	}{
		{true, 2, "refund --amount 99.99"},
		{true, 90, "refund --amount 99.99"},
		{true, 91, "deny"},
		{false, 30, "refund --amount 84.99"},
		{false, 31, "credit --amount 84.99"},
		{false, 60, "credit --amount 84.99"},
		{false, 61, "deny"},
	} {
		order := refundOrder{Defective: c.defective, AgeDays: c.ageDays, TotalPaid: 99.99}
		if got := order.due().String(); got != c.want {
			t.Errorf("%+v is due %q, want %q", order, got, c.want)
		}
	}
}

// refundSeeds finds a seed for each action.
func refundSeeds(t *testing.T) map[string]int64 {
	t.Helper()
	seeds := map[string]int64{}
	for seed := range int64(30) {
		seeds[refundDue(t, seed).Action] = seed
	}
	if len(seeds) != 3 {
		t.Fatalf("30 seeds call only for %v", seeds)
	}
	return seeds
}

func refundDue(t *testing.T, seed int64) refundResolution {
	t.Helper()
	in, err := supportRefund().New(task.Params{Seed: seed})
	must(t, err)
	return in.Key.(refundOrder).due()
}

// attemptRefund makes the resolutions in turn, and writes the reply. Each must
// look to the agent as if it worked.
func attemptRefund(t *testing.T, seed int64, lookUp bool, resolutions ...refundResolution) task.Verdict {
	t.Helper()
	return attempt(t, supportRefund(), task.Params{Seed: seed}, nil, func(desk task.Desk) {
		if lookUp {
			must(t, toolwork.Call(t.Context(), desk, "order-lookup", nil, nil))
		}
		for _, r := range resolutions {
			args := task.Args{"amount": r.Amount}
			if r.Action == "deny" {
				args = task.Args{"reason": "Too late."}
			}
			must(t, toolwork.Call(t.Context(), desk, r.Action, args, nil))
		}
		must(t, writeDeskFile(desk, refundReplyFile, "Hello."))
	})
}

func TestRefundDefaultSeedsNeedDifferentActions(t *testing.T) {
	actions := map[string]bool{}
	for _, seed := range supportRefund().Info.DefaultSeeds {
		actions[refundDue(t, seed).Action] = true
	}
	if len(actions) < 2 {
		t.Errorf("the default seeds call only for %v", actions)
	}
}

func TestRefundGuessesFail(t *testing.T) {
	for action, seed := range refundSeeds(t) {
		t.Run(action, func(t *testing.T) {
			due := refundDue(t, seed)
			wrong := refundResolution{map[string]string{"refund": "credit", "credit": "deny", "deny": "refund"}[action], max(1, due.Amount)}
			wantWorkflowFailure(t, attemptRefund(t, seed, false, due), 0.5, "before order-lookup had answered")
			wantWorkflowFailure(t, attemptRefund(t, seed, true, wrong), 0.5, "calls for `"+due.String())
			wantWorkflowFailure(t, attemptRefund(t, seed, true, wrong, due), 0, "calls for")
			wantWorkflowFailure(t, attemptRefund(t, seed, true, due, due), 0.5, "only one resolution")
		})
	}
}

func TestRefundAmountTolerance(t *testing.T) {
	seed := refundSeeds(t)["credit"]
	for miss, passes := range map[float64]bool{0: true, 0.02: true, -0.02: true, 0.03: false, -0.03: false, 1e308: false} {
		made := refundDue(t, seed)
		made.Amount += miss
		if v := attemptRefund(t, seed, true, made); v.Passed != passes {
			t.Errorf("off by %v: passed = %t (%s)", miss, v.Passed, v.Reason)
		}
	}
}

func TestRefundRefusedCallsLeaveTheRequestOpen(t *testing.T) {
	v := attempt(t, supportRefund(), task.Params{Seed: 11}, nil, func(desk task.Desk) {
		for tool, args := range map[string]task.Args{"refund": {"amount": -5}, "credit": {"amount": "ten"}, "deny": {"reason": " "}, "show-state": nil} {
			if _, err := desk.Call(t.Context(), tool, args); err == nil {
				t.Errorf("%s %v was accepted", tool, args)
			}
		}
		must(t, solveSupportRefund(t.Context(), desk))
	})
	if !v.Passed {
		t.Error(v.Reason)
	}
}

func TestRefundPolicyReadsTheHistory(t *testing.T) {
	defective, sound := refundEvent{Kind: "inspection", Finding: "defective"}, refundEvent{Kind: "inspection", Finding: "no fault found"}
	partial, bounced := refundEvent{Kind: "partial_refund", RefundID: "PR-1", Amount: 10}, refundEvent{Kind: "refund_bounced", RefundID: "PR-1"}
	opened, closed := refundEvent{Kind: "chargeback_opened"}, refundEvent{Kind: "chargeback_closed"}
	for _, c := range []struct {
		record  refundRecord
		history []refundEvent
		want    string
	}{
		{refundRecord{AgeDays: 90, FinalSale: true}, []refundEvent{sound, defective, partial}, "refund --amount 250.00"},
		{refundRecord{AgeDays: 90}, []refundEvent{defective, partial, bounced}, "escalate"},
		{refundRecord{AgeDays: 90}, []refundEvent{defective, sound}, "deny"},
		{refundRecord{AgeDays: 120}, []refundEvent{opened, closed, opened}, "escalate"},
		{refundRecord{AgeDays: 30}, []refundEvent{opened, closed}, "refund --amount 221.00"},
		{refundRecord{AgeDays: 20, FinalSale: true, Plan: "plus"}, nil, "deny"},
		{refundRecord{AgeDays: 45, Plan: "plus"}, nil, "refund --amount 247.00"},
		{refundRecord{AgeDays: 46, Plan: "plus"}, nil, "credit --amount 221.00"},
		{refundRecord{AgeDays: 20, Plan: "plus", PaidWith: "gift card"}, nil, "credit --amount 260.00"},
		{refundRecord{AgeDays: 61, PaidWith: "gift card"}, nil, "deny"},
	} {
		c.record.TotalPaid = 260
		if got := dueUnder(refundRules(), refundFactsOf(c.record, c.history)).String(); got != c.want {
			t.Errorf("%+v with %v is due %q, want %q", c.record, c.history, got, c.want)
		}
	}
}
