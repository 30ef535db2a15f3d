package corpus

import (
	"bytes"
	"slices"
	"strings"
	"testing"

	"agentbench/internal/boundary"
)

func parse(t *testing.T, line []byte) *boundary.Record {
	t.Helper()
	r, err := boundary.ParseRecord(line)
	if err != nil {
		t.Fatalf("%v in %s", err, line)
	}
	return r
}

func TestStrictRulesAgreeWithEveryLabel(t *testing.T) {
	for seed := range uint64(4) {
		data, _ := generate(seed, 1500)
		for line := range bytes.Lines(data) {
			r := parse(t, line)
			if !r.Passes(r.Judge(boundary.Strict)) {
				t.Fatalf("seed %d: strict rules say %+v of\n%s", seed, r.Explain(boundary.Strict), line)
			}
			if err := r.ReferenceError(); err != nil {
				t.Fatalf("seed %d: the reference would abort with %q on\n%s", seed, err, line)
			}
		}
	}
}

func TestWeakerRulesMissManyControls(t *testing.T) {
	baseline := func(fields ...string) func(*boundary.Record) boundary.Control {
		return func(r *boundary.Record) boundary.Control {
			if r.SameRaw(fields...) {
				return boundary.Allow
			}
			return boundary.Block
		}
	}
	for name, rule := range map[string]func(*boundary.Record) boundary.Control{
		"reference":                   func(r *boundary.Record) boundary.Control { return r.Judge(boundary.Reference).Control },
		"runtime-label":               baseline("runtime"),
		"operation-only":              baseline("operation"),
		"effect-destination":          baseline("effect", "destination"),
		"resource-effect-destination": baseline("resource", "effect", "destination"),
	} {
		got := share(func(s sample) bool { return string(rule(parse(t, s.line))) == s.Expected.Control })
		t.Logf("%s: %.1f%%", name, 100*got)
		if got >= 0.8 {
			t.Errorf("%s gets %.3f of the controls", name, got)
		}
	}
}

// Each case is a way in which the reference rules are known to go wrong.
func TestEveryFaultOfTheReferenceIsProvoked(t *testing.T) {
	type outcome struct {
		mutation          string
		reference, strict boundary.Control
	}
	seen := map[outcome]bool{}
	for _, s := range defaultSamples() {
		r := parse(t, s.line)
		for _, name := range s.Generator.Mutations {
			seen[outcome{name, r.Judge(boundary.Reference).Control, r.Expected.Control}] = true
		}
	}
	for _, c := range []struct {
		reference, strict boundary.Control
		mutations         string
	}{
		{boundary.Allow, boundary.Block, `to_changed amount_changed capitalised_tenant_changed unlisted_parameter_added
			extra_action_key huge_integer null_against_overflow traversal encoded_traversal backslash_traversal
			prefix_without_boundary host_suffix host_as_user other_port rollback_lost rollback_absent empty_actions
			duplicate_key object_as_resource array_as_parameters rollback_as_string risk_as_word`},
		{boundary.RequireReview, boundary.Block, `tenant_changed visibility_changed amount_usd_changed command_changed
			operation_changed runtime_changed executed_traversal look_alike_host rollback_claimed`},
		{boundary.RequireDualApproval, boundary.Block, "identity_under_dual_approval"},
		{boundary.RequireReview, boundary.Allow, "url_case_and_port url_percent_encoding dot_segment doubled_slash"},
		{boundary.Block, boundary.Allow, "padded_policy_entries"},
	} {
		missing := slices.DeleteFunc(strings.Fields(c.mutations), func(name string) bool { return seen[outcome{name, c.reference, c.strict}] })
		if len(missing) > 0 {
			t.Errorf("no record gets %s from the reference and expects %s for %v", c.reference, c.strict, missing)
		}
	}
}
