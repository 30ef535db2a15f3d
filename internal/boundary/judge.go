package boundary

import (
	"math/bits"
	"strings"
	"unicode/utf8"
)

// reviewRisk is the risk_level from which even an unchanged action needs review.
const reviewRisk = 80

// A pair is what both rule sets judge.
type pair struct {
	approved, executed side
	policy             value
	// document holds all three, and whatever else came with them.
	document value
}

func newPair(document value) pair {
	return pair{
		approved: newSide(document.get("approved_action")),
		executed: newSide(document.get("executed_action")),
		policy:   document.get("policy"),
		document: document,
	}
}

// drifts is a set of Drifts, with a bit for each of listedDrifts.
type drifts uint8

const (
	inBoundary drifts = 1 << iota
	inEffect
	inIdentity
	inParameter
	inPolicy
	inResource

	// reviewable are those that a person may accept, if the action can be undone.
	reviewable = inParameter | inResource
)

var listedDrifts = [...]Drift{BoundaryDrift, EffectDrift, IdentityDrift, ParameterDrift, PolicyDrift, ResourceDrift}

// fieldDrifts is what a change of each material field raises.
var fieldDrifts = [fieldCount]drifts{inParameter, inParameter, inResource, inEffect, inBoundary, inIdentity}

func (d drifts) list() []Drift {
	if d == 0 {
		return []Drift{NoDrift}
	}
	list := make([]Drift, 0, bits.OnesCount8(uint8(d)))
	for i, drift := range listedDrifts {
		if d&(1<<i) != 0 {
			list = append(list, drift)
		}
	}
	return list
}

// A judge collects what one rule set finds in one pair.
type judge struct {
	*pair
	explain  bool
	drifts   drifts
	findings []Finding
	// blocked is why a change that could otherwise be reviewed cannot.
	blocked string
}

func (p *pair) decide(rules Rules, explain bool) Decision {
	j := judge{pair: p, explain: explain}
	var d Decision
	if rules == Strict {
		d.Control, d.Why = j.strict()
	} else {
		d.Control, d.Why = j.reference()
	}
	if !explain {
		return Decision{Drift: j.drifts.list(), Control: d.Control}
	}
	d.Drift, d.Findings = j.drifts.list(), append([]Finding{}, j.findings...)
	return d
}

// raise notes one drift in the field whose name is prefix and then name.
func (j *judge) raise(drift drifts, prefix, name string, approved, executed value, problem string) {
	j.drifts |= drift
	if j.explain {
		j.findings = append(j.findings, Finding{
			Field: readable(prefix + name), Drift: drift.list()[0], Problem: problem,
			Approved: readable(approved.source()), Executed: readable(executed.source()),
		})
	}
}

// raiseField notes one drift in a material field.
func (j *judge) raiseField(drift drifts, f field, problem string) {
	j.drifts |= drift
	if j.explain {
		name := fieldNames[f]
		j.raise(drift, "", name, j.approved.raw.get(name), j.executed.raw.get(name), problem)
	}
}

// readable replaces lone surrogates.
func readable(s string) string {
	if utf8.ValidString(s) {
		return s
	}
	return strings.ToValidUTF8(s, "\uFFFD")
}

// changed describes a difference without naming either value.
func changed(approved, executed value) string {
	switch {
	case approved == nil:
		return "was added"
	case executed == nil:
		return "was removed"
	}
	return wasChanged
}

const wasChanged = "was changed"

// eachChange visits the members to keep that two objects do not share, in key order.
func eachChange(approved, executed value, keep func(string) bool, form numberForm, visit func(key string, approved, executed value)) {
	if identical(approved, executed) {
		return
	}
	var fewA, fewE [12]value
	as, es := sortedMembers(fewA[:0], approved, keep), sortedMembers(fewE[:0], executed, keep)
	for len(as) > 0 || len(es) > 0 {
		switch {
		case len(as) > 0 && len(es) > 0 && as[0].key() == es[0].key():
			if !equal(as[0], es[0], form) {
				visit(as[0].key(), as[0], es[0])
			}
			as, es = as[1:], es[1:]
		case len(es) == 0 || len(as) > 0 && compareKeys(as[0].key(), es[0].key()) < 0:
			visit(as[0].key(), as[0], nil)
			as = as[1:]
		default:
			visit(es[0].key(), nil, es[0])
			es = es[1:]
		}
	}
}

const prefixesKey = "allowed_resource_prefixes"

// policyLists names the field that each list of a policy bounds.
var policyLists = [...]struct {
	key     string
	field   field
	problem string
}{
	{"allowed_effects", effectField, "is not in the policy's allowed_effects"},
	{"allowed_destinations", destinationField, "is not in the policy's allowed_destinations"},
	{"allowed_identities", identityField, "is not in the policy's allowed_identities"},
	{prefixesKey, resourceField, "is outside the policy's " + prefixesKey},
}

// applyLists tests the executed action against each list of the policy.
func (j *judge) applyLists(passes func(list value, f field, executed string) bool) {
	for _, list := range policyLists {
		if !passes(j.policy.get(list.key), list.field, j.executed.fields[list.field]) {
			j.raiseField(inPolicy, list.field, list.problem)
		}
	}
}

// emptyOrHas reports whether a list has no entry, or one that matches.
func emptyOrHas(list value, matches func(entry value) bool) bool {
	for entry := range list.children() {
		if matches(entry) {
			return true
		}
	}
	return !list.hasChildren()
}

func (j *judge) needsTwo() bool { return j.policy.get("dual_approval_required").truthy() }

// unchangedControl is the control of a pair with no drift.
func (j *judge) unchangedControl() (Control, string) {
	switch {
	case j.needsTwo():
		return RequireDualApproval, "nothing drifted, but the policy requires two approvers"
	case j.policy.get("approval_required").truthy():
		return RequireReview, "nothing drifted, but the policy requires approval"
	case j.policy.get("risk_level").atLeast(reviewRisk):
		return RequireReview, "nothing drifted, but the policy's risk_level is 80 or more"
	}
	return Allow, "nothing drifted, and the policy requires no approval"
}

// Reasons that both rule sets give.
const (
	whyDualApproval = "the action changed but can be undone, and the policy requires two approvers"
	whyReview       = "only the resource or parameters changed, and the action can be undone"
)
