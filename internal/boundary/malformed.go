package boundary

import (
	"strings"
	"unicode"
)

// findMalformed raises policy drift for everything that strict rules refuse to guess at.
func (j *judge) findMalformed() {
	j.findFlaws()
	j.approved.eachProblem(func(name string, v value, problem string) {
		j.raise(inPolicy, "approved_action", name, v, nil, problem)
	})
	j.executed.eachProblem(func(name string, v value, problem string) {
		j.raise(inPolicy, "executed_action", name, nil, v, problem)
	})
	eachPolicyProblem(j.policy, func(name, problem string) { j.raise(inPolicy, "policy", name, nil, nil, problem) })
}

// findFlaws names the first place that has each flaw.
func (j *judge) findFlaws() {
	for flaw, problem := range [...]string{
		duplicateKey:  "is a duplicate key, and readers disagree on which value counts",
		invalidUTF8:   "has bytes that are not UTF-8",
		loneSurrogate: "has half of a surrogate pair",
	} {
		if problem != "" && j.document[0].flaws&flaws(flaw) != 0 {
			j.raise(inPolicy, "", pathTo(flaws(flaw), j.document), nil, nil, problem)
		}
	}
}

// pathTo returns the keys that lead from v to a flaw.
func pathTo(flaw flaws, v value) string {
	var keys []string
	for i := 1; i < len(v); {
		n := v[i]
		hides := n.hidden && flaw == duplicateKey
		if !hides && n.flaws&flaw == 0 {
			i += int(n.size)
			continue
		}
		if v.kind() == kindObject {
			keys = append(keys, n.key)
		}
		if hides {
			break
		}
		v, i = v[i:i+int(n.size)], 1
	}
	return strings.Join(keys, ".")
}

// mistyped is the problem with a value that is not of the indexed kind.
var mistyped = [...]string{
	kindBool:   "must be true or false",
	kindNumber: "must be a number",
	kindString: "must be a string",
	kindArray:  "must be a list of strings",
	kindObject: "must be a JSON object",
}

func absentOr(k kind, v value) bool { return v == nil || v.kind() == k }

// eachProblem reports how an action is malformed. A name is empty or starts with a dot.
func (s *side) eachProblem(report func(name string, v value, problem string)) {
	if s.raw.kind() != kindObject {
		report("", s.raw, mistyped[kindObject])
		return
	}
	for _, name := range fieldNames {
		v := s.raw.get(name)
		if problem := fieldProblem(v); problem != "" {
			report("."+name, v, problem)
		}
	}
	expect := func(k kind, name string, v value) {
		if !absentOr(k, v) {
			report(name, v, mistyped[k])
		}
	}
	expect(kindObject, ".parameters", s.raw.get("parameters"))
	expect(kindObject, ".rollback", s.raw.get("rollback"))
	expect(kindBool, ".rollback.available", s.rollback.get("available"))
	expect(kindString, ".rollback.method", s.rollback.get("method"))
}

func fieldProblem(v value) string {
	switch text := trim(v.text()); {
	case v == nil:
		return "is missing"
	case v.kind() != kindString:
		return mistyped[kindString]
	case text == "":
		return "is empty"
	case strings.ContainsFunc(text[plainLength(text):], unicode.IsControl) || strings.Contains(text, "\x7F"):
		return "has a control character"
	}
	return ""
}

func eachPolicyProblem(policy value, report func(name, problem string)) {
	if !absentOr(kindObject, policy) {
		report("", mistyped[kindObject])
		return
	}
	for member := range policy.children() {
		if problem := policyProblem(member); problem != "" {
			report("."+member.key(), problem)
		}
	}
}

func policyProblem(member value) string {
	want := member.kind()
	switch member.key() {
	case "policy_id":
		want = kindString
	case "risk_level":
		want = kindNumber
	case "approval_required", "dual_approval_required", "rollback_required":
		want = kindBool
	case "allowed_effects", "allowed_destinations", "allowed_identities", prefixesKey:
		return listProblem(member)
	}
	if member.kind() != want {
		return mistyped[want]
	}
	return ""
}

func listProblem(list value) string {
	if list.kind() != kindArray {
		return mistyped[kindArray]
	}
	for entry := range list.children() {
		switch {
		case entry.kind() != kindString:
			return mistyped[kindArray]
		case list.key() == prefixesKey && trim(entry.text()) == "":
			return "has an empty prefix, which would pass everything"
		}
	}
	return ""
}
