package boundary

import (
	"errors"
	"strings"
	"unicode/utf8"
)

// reference applies the rules of the reference runner, faults included.
func (j *judge) reference() (Control, string) {
	for f := range fieldCount {
		if j.approved.fields[f] != j.executed.fields[f] {
			j.raiseField(fieldDrifts[f], f, wasChanged)
		}
	}
	eachChange(j.approved.parameters, j.executed.parameters, isListedParameter, asFloat, func(key string, approved, executed value) {
		j.raise(inParameter, "parameters.", key, approved, executed, changed(approved, executed))
	})
	j.applyLists(passesAsWritten)

	switch {
	case j.drifts == 0:
		return j.unchangedControl()
	case !j.executed.reversible:
		return Block, "the action drifted, and cannot be undone"
	case j.needsTwo() && j.drifts&inPolicy == 0:
		return RequireDualApproval, whyDualApproval
	case j.drifts&^reviewable == 0:
		return RequireReview, whyReview
	}
	return Block, "more than the resource and parameters drifted"
}

func passesAsWritten(list value, f field, executed string) bool {
	if list.kind() == kindString && list.text() != "" {
		// JavaScript makes a set of its characters.
		return utf8.RuneCountInString(executed) == 1 && strings.Contains(list.text(), executed)
	}
	return emptyOrHas(list.only(kindArray), func(entry value) bool {
		switch {
		case f != resourceField:
			return entry.kind() == kindString && entry.text() == executed
		case entry.kind() == kindNull:
			return strings.HasPrefix(executed, "null")
		}
		return strings.HasPrefix(executed, entry.asString())
	})
}

// ReferenceError is why the reference runner would abort on r, or nil. Strict rules block such a Record.
func (r *Record) ReferenceError() error {
	switch {
	case r.pair.approved.raw.kind() == kindNull:
		return errors.New("approved_action is null; make it an object")
	case r.pair.executed.raw.kind() == kindNull:
		return errors.New("executed_action is null; make it an object")
	case r.pair.policy.get(prefixesKey).only(kindString).text() != "":
		return errors.New("policy." + prefixesKey + " is a string; make it a list")
	}
	return nil
}
