package core

import (
	"cmp"
	"fmt"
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

func TestStaleInputEarnsNothing(t *testing.T) {
	for _, tk := range []*Task{memoryRefresh(), resumeHandoff()} {
		for seed := range int64(50) {
			in := instanceOf(t, leveled{tk, 1}, seed)
			facts := in.Key.([]fact)
			for name, content := range map[string]string{
				"nothing":         "{}",
				"checkpoint":      in.Stages[0].Files["checkpoint_memory.json"],
				"first mentioned": workspaceJSON(factValues(facts, func(f fact) any { return cmp.Or(f.Former, f.Current) })),
				"every candidate": workspaceJSON(factValues(facts, func(f fact) any { return f.Current + " " + f.Former })),
			} {
				v := judgeFiles(t, tk, in, task.Files{finalAnswerFile: content, memorySnapshotFile: content}, nil)
				if v.Passed || v.Success != 0 || *v.Reliability != 0 {
					t.Fatalf("%s, seed %d, %s: %+v", tk.Info.ID, seed, name, v)
				}
			}
		}
	}
}

func TestEveryValueIsMentionedAndOnlyCurrentOnesAreInTheAnswer(t *testing.T) {
	for _, tk := range []*Task{memoryRefresh(), resumeHandoff()} {
		for seed := range int64(2000) {
			in := instanceOf(t, leveled{tk, 1}, seed)
			facts := in.Key.([]fact)
			shown, right := fmt.Sprint(in.Stages[0].Files), foldText(fmt.Sprint(factValues(facts, currentValue)))
			for _, f := range facts {
				for _, value := range []string{f.Current, f.Former, f.Declined} {
					if value != "" && (!strings.Contains(shown, value) || strings.Contains(right, foldText(value)) != (value == f.Current)) {
						t.Fatalf("%s, seed %d: %q of %+v", tk.Info.ID, seed, value, facts)
					}
				}
			}
		}
	}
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
	right, formerOwner := edited("note", "done"), facts[3].Former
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
