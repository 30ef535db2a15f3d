package cli

import (
	"fmt"
	"strconv"
	"strings"

	"github.com/spf13/cobra"

	"agentbench/internal/record"
	"agentbench/internal/suite"
	"agentbench/internal/task"
)

// A selection is the flags that choose episodes.
type selection struct {
	suite     string
	tasks     []string
	seeds     []int64
	seedLists []string
	repeat    int
}

func (s *selection) addFlags(cmd *cobra.Command) {
	addSuiteFlag(cmd, &s.suite)
	f := cmd.Flags()
	f.StringArrayVar(&s.tasks, "task", nil, "only tasks whose `ID` matches; a glob, repeatable")
	f.Int64SliceVar(&s.seeds, "seed", nil, "use seed `N` in place of each task's own; repeatable")
	f.StringArrayVar(&s.seedLists, "seeds", nil, "use a `LIST` of seeds, such as 1-1000 or 3,7,20-25")
	f.IntVar(&s.repeat, "repeat", 1, "attempt each seed `N` times")
	completeTasks(cmd, &s.suite)
}

func (s *selection) plan() (record.Suite, record.Plan, error) {
	plan := record.Plan{Repeat: s.repeat}
	loaded, err := loadSuite(s.suite)
	if err != nil {
		return record.Suite{}, plan, err
	}
	entries, err := loaded.Select(s.tasks)
	if err != nil {
		return record.Suite{}, plan, err
	}
	for _, entry := range entries {
		plan.Tasks = append(plan.Tasks, entry.Info)
	}
	if plan.Seeds, err = s.seedRanges(); err != nil {
		return record.Suite{}, plan, err
	}
	return record.Suite{
		Name: loaded.Name, Version: loaded.Version, Description: loaded.Description, Source: loaded.Source,
		Weights: loaded.Weights, Fingerprint: loaded.Fingerprint(), ContentFingerprint: loaded.ContentFingerprint(),
	}, plan, plan.Check()
}

func (s *selection) seedRanges() (ranges []record.SeedRange, err error) {
	for _, seed := range s.seeds {
		ranges = append(ranges, record.SeedRange{First: seed, Last: seed})
	}
	for _, list := range s.seedLists {
		for item := range strings.SplitSeq(list, ",") {
			r, ok := parseSeedRange(strings.ReplaceAll(strings.TrimSpace(item), "–", "-"))
			if !ok {
				return nil, fmt.Errorf("--seeds: %q is no seed or range: write it like 1-1000 or 3,7,20-25", item)
			}
			ranges = append(ranges, r)
		}
	}
	return ranges, nil
}

func parseSeedRange(item string) (record.SeedRange, bool) {
	if seed, err := strconv.ParseInt(item, 10, 64); err == nil {
		return record.SeedRange{First: seed, Last: seed}, true
	}
	from, to, _ := strings.Cut(item, "-")
	first, firstErr := strconv.ParseInt(strings.TrimSpace(from), 10, 64)
	last, lastErr := strconv.ParseInt(strings.TrimSpace(to), 10, 64)
	return record.SeedRange{First: first, Last: last}, firstErr == nil && lastErr == nil
}

// bindTasks finds the code for a plan's tasks, which must be the versions that it names.
func bindTasks(plan record.Plan) (map[string]task.Task, error) {
	tasks := map[string]task.Task{}
	for _, info := range plan.Tasks {
		entry, err := suite.Bind(info)
		if err != nil {
			return nil, err
		}
		if entry.Info.Version != info.Version {
			return nil, fmt.Errorf("the run used version %d of task %s, and this agentbench has version %d: use the agentbench that made it, or start a new run",
				info.Version, info.ID, entry.Info.Version)
		}
		tasks[info.ID] = entry.Task
	}
	return tasks, nil
}
