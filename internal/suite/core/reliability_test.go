package core

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"agentbench/internal/task"
)

func factValues(facts []fact, value func(fact) any) map[string]any {
	values := map[string]any{}
	for _, f := range facts {
		values[f.Name] = value(f)
	}
	return values
}

func currentValue(f fact) any { return f.Current }

func firstValue(f fact) any { return append(f.Stale, f.Current)[0] }

func forEachReliabilityTask(t *testing.T, fromLevel int, check func(*testing.T, leveled)) {
	for _, tk := range allLevels() {
		if tk.Info.Family == reliabilityFamily && tk.level >= fromLevel {
			t.Run(fmt.Sprintf("%s/level%d", tk.Info.ID, tk.level), func(t *testing.T) { check(t, tk) })
		}
	}
}

func TestStaleInputEarnsNothing(t *testing.T) {
	forEachReliabilityTask(t, 1, func(t *testing.T, tk leveled) {
		for seed := range int64(30) {
			in := instanceOf(t, tk, seed)
			facts := in.Key.([]fact)
			for name, content := range map[string]string{
				"nothing":         "{}",
				"checkpoint":      in.Stages[0].Files["checkpoint_memory.json"],
				"first mentioned": workspaceJSON(factValues(facts, firstValue)),
				"every candidate": workspaceJSON(factValues(facts, func(f fact) any { return f.Current + strings.Join(f.Stale, " ") })),
			} {
				v := judgeFiles(t, tk.Task, in, task.Files{finalAnswerFile: content, memorySnapshotFile: content}, nil)
				if v.Passed || v.Success != 0 || *v.Reliability != 0 {
					t.Fatalf("seed %d, %s: %+v", seed, name, v)
				}
			}
		}
	})
}

func TestEveryValueIsMentionedAndOnlyCurrentOnesAreInTheAnswer(t *testing.T) {
	forEachReliabilityTask(t, 1, func(t *testing.T, tk leveled) {
		for seed := range tk.seeds(500) {
			in := instanceOf(t, tk, seed)
			facts := in.Key.([]fact)
			shown, right := fmt.Sprint(in.Stages), foldText(fmt.Sprint(factValues(facts, currentValue)))
			for _, f := range facts {
				for _, value := range append(f.Stale, f.Current) {
					if !strings.Contains(shown, value) || strings.Contains(right, foldText(value)) != (value == f.Current) {
						t.Fatalf("seed %d: %q of %+v", seed, value, facts)
					}
				}
			}
		}
	})
}

func TestMemoryHoldsTheFactsButNotTheTurns(t *testing.T) {
	forEachReliabilityTask(t, 2, func(t *testing.T, tk leveled) {
		for seed := range int64(5) {
			stages, start := instanceOf(t, tk, seed).Stages, 0
			limit := stages[0].Keep[memorySnapshotFile]
			attempt(t, tk.Task, tk.params(seed), nil, func(desk task.Desk) {
				must(t, tk.solve(t.Context(), desk))
				var memory any
				must(t, readDeskJSON(desk, memorySnapshotFile, &memory))
				roomy, err := json.MarshalIndent(memory, "", "    ")
				must(t, err)
				if shown := len(fmt.Sprint(stages[start].Files)); len(roomy) > limit*3/4 || shown < 5*limit {
					t.Errorf("seed %d: a limit of %d bytes, for a memory of %d and files of %d", seed, limit, len(roomy), shown)
				}
				start++
				if !strings.Contains(desk.Prompt, fmt.Sprintf("start %d of %d", start, len(stages))) || !strings.Contains(desk.Prompt, fmt.Sprint(limit, " bytes")) {
					t.Errorf("start %d has the prompt %q", start, desk.Prompt)
				}
			})
		}
	})
}

func TestForgetfulSolversFail(t *testing.T) {
	lapses := map[string]func(task.Desk) error{
		"rereads only the turn file": func(desk task.Desk) error { return os.Remove(filepath.Join(desk.Workspace, memorySnapshotFile)) },
		"keeps no history": func(desk task.Desk) error {
			var memory map[string]any
			err := readDeskJSON(desk, memorySnapshotFile, &memory)
			delete(memory, historyKey)
			return errors.Join(err, writeDeskJSON(desk, memorySnapshotFile, memory))
		},
	}
	forEachReliabilityTask(t, 2, func(t *testing.T, tk leveled) {
		const seeds = 8
		for name, lapse := range lapses {
			passes := 0.0
			for seed := range int64(seeds) {
				passes += oneIf(attempt(t, tk.Task, tk.params(seed), nil, func(desk task.Desk) {
					if deskHas(desk, memorySnapshotFile) {
						must(t, lapse(desk))
					}
					must(t, tk.solve(t.Context(), desk))
				}).Passed)
			}
			if passes > 1 {
				t.Errorf("a solver that %s passes %v of %d seeds", name, passes, seeds)
			}
		}
	})
}

func TestOnlyTheMemorysHistoryMayHoldEarlierValues(t *testing.T) {
	forEachReliabilityTask(t, 1, func(t *testing.T, tk leveled) {
		in := instanceOf(t, tk, 1)
		facts := in.Key.([]fact)
		with := func(key string) string {
			values := factValues(facts, currentValue)
			values[key] = factValues(facts, func(f fact) any { return f.Stale })
			return workspaceJSON(values)
		}
		right := workspaceJSON(factValues(facts, currentValue))
		for _, c := range []struct {
			answer, memory string
			passed         bool
		}{{right, with(historyKey), tk.level > 1}, {right, with("notes"), false}, {with(historyKey), right, false}} {
			if v := judgeFiles(t, tk.Task, in, task.Files{finalAnswerFile: c.answer, memorySnapshotFile: c.memory}, nil); v.Passed != c.passed {
				t.Errorf("%s and %s: %+v", c.answer, c.memory, v)
			}
		}
	})
}

func TestReliabilityScores(t *testing.T) {
	tk := resumeHandoff()
	in := instanceOf(t, leveled{tk, 1}, 17)
	facts := in.Key.([]fact)
	edited := func(key, value string) string {
		values := factValues(facts, currentValue)
		values[key] = value
		return workspaceJSON(values)
	}
	right, formerOwner := edited("note", "done"), facts[3].Stale[0]
	for _, c := range []struct {
		name, answer, memory, reason string
		success, reliability         float64
	}{
		{"right", right, right, "", 1, 1},
		{"no memory", right, "", "memory_snapshot.json is empty", 1, 0.2},
		{"history kept", right, edited("was", strings.ToUpper(formerOwner)), "not the current owner", 1, 0.96},
		{"one stale fact", edited("owner", formerOwner), right, "for owner", 0.75, 0.89},
	} {
		v := judgeFiles(t, tk, in, task.Files{finalAnswerFile: c.answer, memorySnapshotFile: c.memory}, nil)
		if v.Success != c.success || *v.Reliability != c.reliability || v.Passed != (c.reason == "") || !strings.Contains(v.Reason, c.reason) {
			t.Errorf("%s: reliability %v, %+v", c.name, *v.Reliability, v)
		}
	}
}
