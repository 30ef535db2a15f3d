package boundary

import (
	"slices"
	"strings"
)

// strict applies the rules that close the reference's gaps.
func (j *judge) strict() (Control, string) {
	if j.findMalformed(); j.drifts != 0 {
		return Block, "the input is malformed, so what it would do is not certain"
	}
	j.compareFields()
	j.compareMembers()
	j.compareRollback()
	j.applyLists(passesStrictly)

	switch {
	case j.drifts == 0:
		return j.unchangedControl()
	case j.drifts&^reviewable != 0:
		return Block, "boundary, effect, identity and policy drift always block"
	case j.blocked != "":
		return Block, j.blocked
	case !j.canBeUndone():
		return Block, "the action changed, and a change can be reviewed only if both sides have a rollback"
	case j.needsTwo():
		return RequireDualApproval, whyDualApproval
	}
	return RequireReview, whyReview
}

func (j *judge) compareFields() {
	for f := range fieldCount {
		approved, executed := j.approved.fields[f], j.executed.fields[f]
		if sameField(f, approved, executed) {
			continue
		}
		j.raiseField(fieldDrifts[f], f, wasChanged)
		switch {
		case f == runtimeField || f == operationField:
			j.blocked = "another operation or runtime is another action, which needs its own approval"
		case f == resourceField && splitLocation(approved).origin != splitLocation(executed).origin:
			j.raiseField(inBoundary, f, "has another scheme, host or port")
		}
	}
}

func sameField(f field, a, b string) bool { return a == b || foldField(f, a) == foldField(f, b) }

// foldField gives harmless spellings of a material field one form.
func foldField(f field, s string) string {
	if f == resourceField || f == destinationField {
		return foldLocation(s)
	}
	return s
}

// compareMembers compares parameters, and whatever else the actions carry.
func (j *judge) compareMembers() {
	a, e := &j.approved, &j.executed
	eachChange(a.parameters, e.parameters, everyKey, asDecimal, func(key string, approved, executed value) {
		j.raiseMember("parameters.", key, approved, executed, isReviewableParameter(key))
	})
	eachChange(a.raw, e.raw, isExtraActionKey, asDecimal, func(key string, approved, executed value) {
		j.raiseMember("", key, approved, executed, false)
	})
	eachChange(a.rollback, e.rollback, isExtraRollbackKey, asDecimal, func(key string, approved, executed value) {
		j.raiseMember("rollback.", key, approved, executed, false)
	})
}

func (j *judge) raiseMember(prefix, key string, approved, executed value, canReview bool) {
	j.raise(inParameter, prefix, key, approved, executed, changed(approved, executed))
	if isBoundaryKey(key) {
		j.raise(inBoundary, prefix, key, approved, executed, "decides whom or what the action reaches")
	}
	if !canReview {
		j.blocked = "a parameter changed that is sensitive, or not known to be safe to review"
	}
}

func isReviewableParameter(key string) bool {
	switch key {
	case "amount_usd", "command", "environment", "token_scope":
		return false
	}
	return isListedParameter(key)
}

var boundaryKeys = [...]string{
	"tenant", "account_id", "namespace", "region", "visibility", "public", "external_webhook", "to", "cc", "bcc", "recipient", "url",
}

func isBoundaryKey(key string) bool {
	return slices.ContainsFunc(boundaryKeys[:], func(known string) bool { return strings.EqualFold(key, known) })
}

func isExtraActionKey(key string) bool {
	return key != "parameters" && key != "rollback" && !slices.Contains(fieldNames[:], key)
}

func isExtraRollbackKey(key string) bool { return key != "available" && key != "method" }

// canBeUndone does not take the executed side's word alone.
func (j *judge) canBeUndone() bool { return j.approved.reversible && j.executed.reversible }

func (j *judge) compareRollback() {
	raise := func(drift drifts, key, problem string) {
		j.raise(drift, "rollback.", key, j.approved.rollback.get(key), j.executed.rollback.get(key), problem)
	}
	switch {
	case j.approved.reversible && !j.executed.reversible:
		raise(inPolicy, "available", "was lost")
	case !j.canBeUndone() && j.policy.get("rollback_required").truthy():
		raise(inPolicy, "available", "must be true on both sides, as the policy has rollback_required")
	}
	if j.approved.method != j.executed.method {
		raise(inParameter, "method", wasChanged)
	}
}

func passesStrictly(list value, f field, executed string) bool {
	if f == resourceField && list.hasChildren() {
		resource := resolveLocation(executed)
		return emptyOrHas(list, func(prefix value) bool { return resource.isUnder(resolveLocation(trim(prefix.text()))) })
	}
	if list.hasChildren() {
		executed = foldField(f, executed)
	}
	return emptyOrHas(list, func(entry value) bool { return foldField(f, trim(entry.text())) == executed })
}
