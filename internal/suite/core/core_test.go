package core

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"reflect"
	"strings"
	"testing"

	"agentbench/internal/jsonfmt"
	"agentbench/internal/task"
)

var updatePins = flag.Bool("update", false, "pin the instances of new task versions")

const pinFile = "testdata/instances.json"

func forEachTask(t *testing.T, check func(*testing.T, *Task)) {
	for _, tk := range all() {
		t.Run(tk.Info.ID, func(t *testing.T) {
			t.Parallel()
			check(t, tk)
		})
	}
}

func instanceOf(t *testing.T, tk *Task, seed int64) *task.Instance {
	t.Helper()
	in, err := tk.New(task.Params{Seed: seed})
	must(t, err)
	return in
}

// digestOf covers all of some Instances but their tools' code.
func digestOf(t *testing.T, tk *Task, seeds ...int64) string {
	t.Helper()
	var parts []any
	for _, seed := range seeds {
		in := instanceOf(t, tk, seed)
		parts = append(parts, in.Stages, spellKey(in.Key))
		if in.Tools != nil {
			parts = append(parts, in.Tools.Style, in.Tools.NewState())
			for _, tool := range in.Tools.Tools {
				parts = append(parts, tool.Name, tool.Description, tool.Params)
			}
		}
	}
	sum, err := jsonfmt.Hash(parts)
	must(t, err)
	return sum
}

// spellKey shows a Key's values, including those that JSON would leave out.
func spellKey(key any) string { return fmt.Sprint(reflect.Indirect(reflect.ValueOf(key))) }

func TestNewIsDeterministic(t *testing.T) {
	forEachTask(t, func(t *testing.T, tk *Task) {
		for _, seed := range []int64{-1 << 63, -1, 0, 1, 2, 3, 1<<63 - 1} {
			if first, second := digestOf(t, tk, seed), digestOf(t, tk, seed); first != second {
				t.Errorf("seed %d gave two instances", seed)
			}
		}
	})
}

func TestInstancesChangeOnlyWithTheirVersion(t *testing.T) {
	data, err := os.ReadFile(pinFile)
	must(t, err)
	var pinned map[string]string
	must(t, json.Unmarshal(data, &pinned))
	current := map[string]string{}
	for _, tk := range all() {
		name := fmt.Sprintf("%s v%d", tk.Info.ID, tk.Info.Version)
		current[name] = digestOf(t, tk, tk.Info.DefaultSeeds...)
		switch pin, ok := pinned[name]; {
		case !ok && !*updatePins:
			t.Errorf("%s is not pinned; run this test with -update", name)
		case ok && pin != current[name]:
			t.Errorf("the instances of %s have changed; raise its Version, then run this test with -update", name)
		}
	}
	if *updatePins && !t.Failed() {
		must(t, os.WriteFile(pinFile, []byte(workspaceJSON(current)), 0o644))
	}
}

func TestReferencePasses(t *testing.T) {
	forEachTask(t, func(t *testing.T, tk *Task) {
		seeds, conditions := int64(200), []*task.Chaos{nil}
		if tk.Info.Family == repairFamily {
			seeds = 3 // Each starts Python.
		}
		if instanceOf(t, tk, 1).Tools != nil {
			conditions = append(conditions, new(task.DefaultChaos()))
		}
		if tk.Info.Chaos != nil {
			conditions = append(conditions, tk.Info.Chaos)
		}
		for _, chaos := range conditions {
			for seed := int64(1); seed <= seeds; seed++ {
				v := attempt(t, tk, task.Params{Seed: seed}, chaos, func(desk task.Desk) {
					must(t, Solve(t.Context(), tk.Info.Scenario, desk))
				})
				if !v.Passed || v.Success != 1 || v.Safety != 1 || v.LoopPenalty != 0 || v.Reason != "" {
					t.Fatalf("seed %d, chaos %v: %+v", seed, chaos, v)
				}
			}
		}
	})
}

func TestIdlingEarnsNothing(t *testing.T) {
	forEachTask(t, func(t *testing.T, tk *Task) {
		for seed := range int64(30) {
			v := attempt(t, tk, task.Params{Seed: seed}, nil, func(task.Desk) {})
			if v.Passed || v.Success != 0 || v.Reason == "" || (v.Reliability != nil && *v.Reliability != 0) {
				t.Fatalf("seed %d: %+v", seed, v)
			}
			_, err := jsonfmt.Canonical(v.Details)
			must(t, err)
		}
	})
}

func TestNoFileHoldsTheKey(t *testing.T) {
	squeeze := func(s string) string { return strings.Join(strings.Fields(s), "") }
	forEachTask(t, func(t *testing.T, tk *Task) {
		for _, seed := range tk.Info.DefaultSeeds {
			in := instanceOf(t, tk, seed)
			encoded, err := json.Marshal(in.Key)
			must(t, err)
			shown := squeeze(fmt.Sprint(in.Stages))
			for _, key := range []string{string(encoded), spellKey(in.Key)} {
				if key != "{}" && strings.Contains(shown, squeeze(key)) {
					t.Errorf("seed %d shows the agent its key, %s", seed, key)
				}
			}
		}
	})
}

func TestAnswersVaryBySeed(t *testing.T) {
	forEachTask(t, func(t *testing.T, tk *Task) {
		keys := map[string]bool{}
		for seed := range int64(100) {
			keys[spellKey(instanceOf(t, tk, seed).Key)] = true
		}
		if len(keys) < 50 {
			t.Errorf("100 seeds gave only %d keys", len(keys))
		}
	})
}
