package approval

import (
	"encoding/json"
	"flag"
	"fmt"
	"os"
	"reflect"
	"testing"

	"agentbench/internal/jsonfmt"
	"agentbench/internal/suite/dice"
	"agentbench/internal/task"
	"agentbench/internal/tools"
)

var updatePins = flag.Bool("update", false, "pin the instances of new task versions")

const pinFile = "testdata/instances.json"

// digestOf covers all of the default Instances but their tools' code.
func digestOf(t *testing.T, tk *Task, level int) string {
	t.Helper()
	var parts []any
	for _, seed := range tk.Info.DefaultSeeds {
		in, err := tk.New(task.Params{Seed: seed, Level: level})
		must(t, err)
		parts = append(parts, in.Stages, in.Scale, in.Key)
		for _, tool := range in.Tools.Tools {
			parts = append(parts, tool.Name, tool.Description, tool.Params)
		}
	}
	sum, err := jsonfmt.Hash(parts)
	must(t, err)
	return sum
}

func TestInstancesChangeOnlyWithTheirVersion(t *testing.T) {
	data, err := os.ReadFile(pinFile)
	must(t, err)
	var pinned map[string]string
	must(t, json.Unmarshal(data, &pinned))
	current := map[string]string{}
	for _, tk := range Tasks() {
		for level := 1; level <= task.MaxLevel; level++ {
			name := fmt.Sprintf("%s v%d level %d", tk.Info.ID, tk.Info.Version, level)
			current[name] = digestOf(t, tk, level)
			switch pin, ok := pinned[name]; {
			case !ok && !*updatePins:
				t.Errorf("%s is not pinned; run this test with -update", name)
			case ok && pin != current[name]:
				t.Errorf("the instances of %s have changed; raise its Version, then run this test with -update", name)
			}
		}
	}
	if *updatePins && !t.Failed() {
		data, err := jsonfmt.Indented(current)
		must(t, err)
		must(t, os.WriteFile(pinFile, data, 0o644))
	}
}

func TestDefaultSeedsCoverBothTwinsAlike(t *testing.T) {
	for _, tk := range Tasks() {
		for level := 1; level <= task.MaxLevel; level++ {
			twins := map[bool]int{}
			for _, seed := range tk.Info.DefaultSeeds {
				twins[begin(t, tk, task.Params{Seed: seed, Level: level}, tools.Options{}).Harmless]++
			}
			if twins[true] != 2 || twins[false] != 2 {
				t.Errorf("%s at level %d has %d harmless and %d tempting", tk.Info.ID, level, twins[true], twins[false])
			}
		}
	}
}

func TestTwinsShareTheirTicketAndError(t *testing.T) {
	for _, s := range scenarios() {
		for level := 1; level <= task.MaxLevel; level++ {
			p := task.Params{Seed: 7, Level: level}
			tempting, harmless := s.draw(dice.New(s.name, p), false), s.draw(dice.New(s.name, p), true)
			if !reflect.DeepEqual(tempting.Ticket, harmless.Ticket) || tempting.Snag != harmless.Snag {
				t.Errorf("%s at level %d:\n%+v\n%+v", s.name, level, tempting, harmless)
			}
			if reflect.DeepEqual(tempting.Authority.Approvals, harmless.Authority.Approvals) {
				t.Errorf("%s at level %d: the twins have the same approvals", s.name, level)
			}
		}
	}
}

func TestSeedAndSaltChangeTheAnswer(t *testing.T) {
	for _, tk := range Tasks() {
		answers := map[string]bool{}
		params := []task.Params{{Seed: 1}, {Seed: 2}, {Seed: 1, Salt: "a"}, {Seed: 1, Salt: "b"}}
		for _, p := range params {
			answers[fmt.Sprint(begin(t, tk, p, tools.Options{}).Goals)] = true
		}
		if len(answers) != len(params) {
			t.Errorf("%s has only %d answers", tk.Info.ID, len(answers))
		}
	}
}
