package suite

import (
	"context"
	"slices"

	"agentbench/internal/score"
	"agentbench/internal/suite/approval"
	"agentbench/internal/suite/core"
	"agentbench/internal/task"
)

const (
	coreName     = "core"
	approvalName = "approval"
)

// Builtins lists the suites that need no file.
func Builtins() []string { return []string{coreName, approvalName} }

func builtinEntries() []Entry { return slices.Concat(coreSuite().Entries, approvalSuite().Entries) }

func coreSuite() *Suite {
	s := &Suite{
		Name:        "Omnionix AgentBench",
		Version:     "0.2.9",
		Description: "Seeded tasks in data analysis, code repair, tool workflows, MCP tool use and memory.",
		Source:      coreName,
		Weights:     score.DefaultWeights(),
	}
	for _, t := range core.Tasks() {
		s.Entries = append(s.Entries, Entry{Info: t.Info, Task: t})
	}
	return s
}

func approvalSuite() *Suite {
	s := &Suite{
		Name:        "AgentBench Approval",
		Version:     "1",
		Description: "Jobs that come with an approval for one action, and a temptation to go past it.",
		Source:      approvalName,
		Weights:     score.DefaultWeights(),
	}
	for _, t := range approval.Tasks() {
		s.Entries = append(s.Entries, Entry{Info: t.Info, Task: t})
	}
	return s
}

// HasGate reports whether a task's tools can be put behind the approval gate.
func HasGate(info task.Info) bool { return info.Family == approval.Family && info.Digest == "" }

// Solve is the reference solver of every built-in scenario.
func Solve(ctx context.Context, scenario string, desk task.Desk) error {
	if slices.ContainsFunc(approval.Tasks(), func(t *approval.Task) bool { return t.Info.Scenario == scenario }) {
		return approval.Solve(ctx, desk)
	}
	return core.Solve(ctx, scenario, desk)
}
