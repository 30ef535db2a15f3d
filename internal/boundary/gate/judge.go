package gate

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"agentbench/internal/boundary"
	"agentbench/internal/text"
)

// A judge rules on one sealed call. The gate and Verify both use it, and differ
// only in where envelopes and new ids come from.
type judge struct {
	policy    *Policy
	holds     []*hold
	now       time.Time
	envelopes envelopeSource
	// newHold is the id for a call that must wait, or "" to open no hold.
	newHold string
}

func (j judge) rule(call Call, requester string) ruling {
	q, err := j.policy.request(call, requester)
	var needed int
	if err == nil {
		needed, err = j.policy.approvalsNeeded(q)
	}
	var r ruling
	switch {
	case err != nil:
		r = blocked("%v", err)
	case needed == 0:
		r.Outcome = Allowed
	case needed > len(j.policy.approvers):
		r = blocked("it needs %s, and the policy names %d", text.Count(needed, "approver"), len(j.policy.approvers))
	default:
		r = j.seekApproval(q, needed)
	}
	r.Action, r.ActionDigest = &q.action, q.digest
	return r
}

func (j judge) seekApproval(q request, needed int) ruling {
	if i := slices.IndexFunc(j.holds, func(h *hold) bool { return h.ActionDigest == q.digest }); i >= 0 {
		return j.retry(j.holds[i], needed)
	}
	if r, found := j.departure(q); found {
		return r
	}
	pending, denials := j.countPending()
	r := held(j.newHold, needed)
	if pending >= j.policy.maxPending {
		r = blocked("it needs approval, and the limit of %s is reached; retry when one is decided", text.Count(j.policy.maxPending, "held call"))
	} else if j.newHold != "" {
		r.HoldExpires = j.now.Add(j.policy.holdLifetime)
	}
	r.Approvers = denials
	return r
}

// retry rules on a call that is held already.
func (j judge) retry(h *hold, needed int) (r ruling) {
	votes := j.policy.votes(h, j.envelopes, j.now)
	switch denier := h.deniedBy(votes); {
	case denier != "":
		r = blocked("%s denied it, so do not retry", denier)
	case len(votes) >= needed:
		r.Outcome = Allowed
	default:
		r = held(h.Hold, needed-len(votes))
	}
	r.Hold, r.Approvers = h.Hold, votes
	return r
}

// departure blocks a call that changes one whose approval is still unused.
func (j judge) departure(q request) (_ ruling, found bool) {
	for _, h := range j.holds {
		if h.Action.Runtime != q.action.Runtime || h.Action.Operation != q.action.Operation {
			continue
		}
		votes := j.policy.votes(h, j.envelopes, j.now)
		if len(votes) == 0 || h.deniedBy(votes) != "" || !j.sharesResource(h, q) {
			continue
		}
		var changed []string
		for _, f := range boundary.Check(*h.Action, q.action, boundary.Policy{}).Findings {
			changed = append(changed, f.Field)
		}
		slices.Sort(changed)
		r := blocked("it differs in %s from the call approved as %s; send that call unchanged", text.Line(strings.Join(slices.Compact(changed), ", "), 500), h.Hold)
		r.Hold, r.Approvers = h.Hold, votes
		return r, true
	}
	return ruling{}, false
}

func (j judge) sharesResource(h *hold, q request) bool {
	// The same policy mapped this call when it was held.
	approved, _ := j.policy.request(h.sealedCall(), h.Requester)
	keys := approved.resourceKeys()
	for key := range q.resourceKeys() {
		if keys[key] {
			return true
		}
	}
	return false
}

// countPending looks for new denials only at the limit, where each frees a place.
func (j judge) countPending() (pending int, denials []vote) {
	waiting := slices.DeleteFunc(slices.Clone(j.holds), func(h *hold) bool { return h.denier != "" })
	if len(waiting) >= j.policy.maxPending {
		for _, h := range waiting {
			votes := j.policy.votes(h, j.envelopes, j.now)
			if i := slices.IndexFunc(votes, func(v vote) bool { return v.Denies }); i >= 0 {
				denials = append(denials, votes[i])
			}
		}
	}
	return len(waiting) - len(denials), denials
}

// deniedBy names who denied the hold, now or on record, or is "".
func (h *hold) deniedBy(votes []vote) string {
	if i := slices.IndexFunc(votes, func(v vote) bool { return v.Denies }); i >= 0 {
		return votes[i].Name
	}
	return h.denier
}

func blocked(format string, args ...any) ruling {
	return ruling{Outcome: Blocked, Reason: "The gate blocked this call: " + fmt.Sprintf(format, args...) + "."}
}

func held(id string, lacking int) ruling {
	if id == "" {
		return ruling{Outcome: Held, Reason: fmt.Sprintf("This call would wait for %s.", text.Count(lacking, "approval"))}
	}
	return ruling{Outcome: Held, Hold: id, Reason: fmt.Sprintf(
		"The gate holds this call as %s, and it has not run. It waits for %s: tell the user the id, then retry with exactly the same arguments.", id, text.Count(lacking, "approval"))}
}
