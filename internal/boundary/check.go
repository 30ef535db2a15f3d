package boundary

import (
	"fmt"
	"math"
	"strconv"
	"strings"
	"unicode/utf8"
)

// Check judges a pair by strict rules, with Findings and Why.
func Check(approved, executed Action, p Policy) Decision {
	pair := newPair(compose("", kindObject, approved.tree("approved_action"), executed.tree("executed_action"), p.tree()))
	return pair.decide(Strict, true)
}

// Digest is "sha256:" and a hash of the whole Action. It fails for a malformed one.
//
// Digests are equal when strict rules see no difference either way round, with
// one exception: numbers count as written, because many servers tell 1 from
// 1.0, and round 9007199254740993.0 but not 9007199254740993.
func (a Action) Digest() (string, error) {
	tree := a.tree("approved_action")
	j := judge{pair: &pair{approved: newSide(tree), document: tree}, explain: true}
	j.findFlaws()
	j.approved.eachProblem(func(name string, _ value, problem string) {
		j.raise(inPolicy, "", strings.TrimPrefix(name, "."), nil, nil, problem)
	})
	if j.drifts != 0 {
		return "", fmt.Errorf("malformed action: %s %s", j.findings[0].Field, j.findings[0].Problem)
	}
	// The heading keeps a digest from ever being a fingerprint.
	b := []byte("agentbench action 1\n")
	for f := range fieldCount {
		b = appendString(b, foldField(f, j.approved.fields[f]))
	}
	return hash(j.approved.appendRollback(appendObject(b, j.approved.parameters, everyKey, value.text))), nil
}

// tree returns a as if it had been parsed. Writing it as JSON first would mend
// invalid UTF-8, and let Parameters add members of its own.
func (a Action) tree(key string) value {
	var members []value
	for f, text := range [fieldCount]string{a.Runtime, a.Operation, a.Resource, a.Effect, a.Destination, a.Identity} {
		members = append(members, stringValue(fieldNames[f], text))
	}
	if len(a.Parameters) > 0 {
		parameters, err := parse(string(a.Parameters), 0, nil)
		if err != nil {
			parameters = stringValue("", string(a.Parameters))
		}
		parameters[0].key = "parameters"
		members = append(members, parameters)
	}
	rollback := compose("rollback", kindObject, boolValue("available", a.Rollback.Available), stringValue("method", a.Rollback.Method))
	return compose(key, kindObject, append(members, rollback)...)
}

func (p Policy) tree() value {
	risk := value{{key: "risk_level", kind: kindNumber, size: 1, text: strconv.FormatFloat(p.RiskLevel, 'g', -1, 64)}}
	if math.IsNaN(p.RiskLevel) {
		risk[0].kind = kindNull
	}
	return compose("policy", kindObject,
		listValue("allowed_effects", p.AllowedEffects),
		listValue("allowed_destinations", p.AllowedDestinations),
		listValue("allowed_identities", p.AllowedIdentities),
		listValue(prefixesKey, p.AllowedResourcePrefixes),
		boolValue("approval_required", p.ApprovalRequired),
		boolValue("dual_approval_required", p.DualApprovalRequired),
		boolValue("rollback_required", p.RollbackRequired),
		risk)
}

func stringValue(key, text string) value {
	v := value{{key: key, kind: kindString, size: 1, text: text}}
	if !utf8.ValidString(text) {
		v[0].flaws = invalidUTF8
	}
	return v
}

func boolValue(key string, b bool) value {
	return value{{key: key, kind: kindBool, size: 1, text: strconv.FormatBool(b)}}
}

func listValue(key string, entries []string) value {
	values := make([]value, len(entries))
	for i, entry := range entries {
		values[i] = stringValue("", entry)
	}
	return compose(key, kindArray, values...)
}

// compose makes an array or an object that has no source.
func compose(key string, k kind, children ...value) value {
	v := value{{key: key, kind: k}}
	for _, child := range children {
		v = append(v, child...)
		v[0].flaws |= child[0].flaws
	}
	v[0].size = int32(len(v))
	return v
}
