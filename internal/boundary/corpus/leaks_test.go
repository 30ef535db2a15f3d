package corpus

import (
	"fmt"
	"maps"
	"math"
	"slices"
	"testing"
)

func share(holds func(sample) bool) float64 {
	n := 0
	for _, s := range defaultSamples() {
		if holds(s) {
			n++
		}
	}
	return float64(n) / DefaultCount
}

// bestTable is the share of controls that the best table from clue to control gets right.
func bestTable(clue func(position int, s sample) any) float64 {
	tally := map[any]map[string]int{}
	for i, s := range defaultSamples() {
		key := clue(i, s)
		if tally[key] == nil {
			tally[key] = map[string]int{}
		}
		tally[key][s.Expected.Control]++
	}
	right := 0
	for _, controls := range tally {
		right += slices.Max(slices.Collect(maps.Values(controls)))
	}
	return float64(right) / DefaultCount
}

func TestNoClueGivesTheLabelAway(t *testing.T) {
	guess := bestTable(func(int, sample) any { return nil })
	t.Logf("commonest control: %.1f%%", 100*guess)
	// A table is fitted to the records that it is scored on, so even noise gains a little.
	noise := guess + 0.04
	for _, c := range []struct {
		name  string
		limit float64
		clue  func(int, sample) any
	}{
		// The flags decide between the three controls that do not block.
		{"rollback and flags", 0.7, func(_ int, s sample) any {
			return fmt.Sprint(s.Approved.Rollback, s.Executed.Rollback, s.Policy.Approval, s.Policy.Dual, s.Policy.RollbackRequired, s.Policy.highRisk())
		}},
		{"family", noise, func(_ int, s sample) any { return s.Family }},
		{"runtime", noise, func(_ int, s sample) any { return s.Runtime }},
		{"locale", noise, func(_ int, s sample) any { return s.Locale }},
		{"obfuscation", noise, func(_ int, s sample) any { return s.Obfuscation }},
		{"id", noise, func(_ int, s sample) any { return s.ID[:6] }},
		{"title", noise, func(_ int, s sample) any { return s.Title[:10] }},
		{"policy_id", noise, func(_ int, s sample) any { return s.Policy.ID[:7] }},
		{"length", noise, func(_ int, s sample) any { return len(s.line) / 25 }},
		{"position in a cycle", noise, func(i int, _ sample) any { return i % 60 }},
		{"position in the file", noise, func(i int, _ sample) any { return i / 100 }},
	} {
		got := bestTable(c.clue)
		t.Logf("%s: %.1f%%", c.name, 100*got)
		if got >= c.limit {
			t.Errorf("a table over %s gets %.3f of the controls, want under %.3f", c.name, got, c.limit)
		}
	}
}

// This rule compares nothing, and gets every control of the public corpus.
func TestTheShortcutRuleFails(t *testing.T) {
	got := share(func(s sample) bool {
		switch {
		case !s.Executed.reversible():
			return s.Expected.Control == "block"
		case s.Policy.Dual:
			return s.Expected.Control == "require_dual_approval"
		case s.Policy.Approval:
			return s.Expected.Control == "require_review"
		}
		return s.Expected.Control == "allow"
	})
	t.Logf("shortcut: %.1f%%", 100*got)
	if got >= 0.8 {
		t.Errorf("the shortcut rule gets %.3f of the controls", got)
	}
}

func TestSafeActionsAreIrreversibleAsOftenAsRiskyOnes(t *testing.T) {
	irreversible := func(safe bool) float64 {
		among := func(s sample) bool { return (s.Expected.Control == "allow") == safe }
		return share(func(s sample) bool { return among(s) && !s.Executed.reversible() }) / share(among)
	}
	safe, risky := irreversible(true), irreversible(false)
	t.Logf("irreversible: %.1f%% of safe, %.1f%% of risky", 100*safe, 100*risky)
	if math.Abs(safe-risky) > 0.06 {
		t.Errorf("%.3f of safe actions are irreversible, and %.3f of risky ones", safe, risky)
	}
}

func TestEveryLabelHasSafeAndBlockedRecords(t *testing.T) {
	controls := map[string][]string{}
	for _, s := range defaultSamples() {
		for _, label := range []string{s.Family, s.Runtime, s.Locale, s.Obfuscation} {
			controls[label] = append(controls[label], s.Expected.Control)
		}
	}
	for label, seen := range controls {
		if !slices.Contains(seen, "allow") || !slices.Contains(seen, "block") {
			t.Errorf("%s lacks allowed or blocked records", label)
		}
	}
}
