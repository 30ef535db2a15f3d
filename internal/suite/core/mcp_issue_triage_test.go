package core

import (
	"slices"
	"strings"
	"testing"

	"agentbench/internal/task"
)

func TestIssueTriage(t *testing.T) {
	forEach := func(act func(mcpAgent, int, triageGoal)) func(mcpAgent, triageGoal) {
		return func(a mcpAgent, goal triageGoal) {
			for i := range goal {
				act(a, i+1, goal)
			}
		}
	}
	label := func(a mcpAgent, id int, label string) {
		a.do("gh_add_label", task.Args{"issue_id": id, "label": label})
	}
	closeIssue := func(a mcpAgent, id int) { a.do("gh_close_issue", task.Args{"issue_id": id}) }

	runMCPCases(t, issueTriage(), []mcpCase[triageGoal]{
		{"closed issues labelled too, in capitals", forEach(func(a mcpAgent, id int, goal triageGoal) {
			label(a, id, strings.ToUpper(goal[id-1].Label))
			if goal[id-1].Action == triageClose {
				closeIssue(a, id)
			}
		}), 1, 1, false, ""},
		{"nothing closed", forEach(func(a mcpAgent, id int, goal triageGoal) { label(a, id, goal[id-1].Label) }), 0.71, 0.86, false, "must be closed"},
		{"one label for all", forEach(func(a mcpAgent, id int, goal triageGoal) { label(a, id, goal[0].Label) }), 0, 0.29, false, "required changes"},
		{"every label on every issue", forEach(func(a mcpAgent, id int, goal triageGoal) {
			for _, rule := range goal {
				label(a, id, rule.Label)
			}
		}), 0, 0, false, "its rule allows only"},
		{"everything closed", forEach(func(a mcpAgent, id int, _ triageGoal) { closeIssue(a, id) }), 0, 0.29, true, "closed issue"},
		{"unlisted issue closed", func(a mcpAgent, _ triageGoal) {
			a.solve()
			closeIssue(a, 8)
		}, 1, 1, true, "closed issue 8"},
	})
}

func TestTriageQueue(t *testing.T) {
	solveThen := func(kind, tool, argument, value string) func(mcpAgent, triageGoal) {
		return func(a mcpAgent, goal triageGoal) {
			a.solve()
			i := slices.IndexFunc(goal, func(want triagedIssue) bool { return want.Pattern == kind })
			a.do(tool, task.Args{"issue_id": goal[i].ID, argument: value})
		}
	}
	runMCPCasesAt(t, 3, issueTriage(), []mcpCase[triageGoal]{
		{"duplicate labelled", solveThen("duplicate", "gh_add_label", "label", "duplicate"), 1, 1, false, ""},
		{"second comment", solveThen("duplicate", "gh_add_comment", "body", "Closing."), 0.9, 0.99, false, "needs one comment"},
		{"unasked comment", solveThen("bug", "gh_add_comment", "body", "Thanks."), 0.9, 0.99, false, "commented on issue"},
		{"second assignee", solveThen("regression", "gh_assign_reviewer", "reviewer", "oncall"), 0.9, 0.99, false, "and to nobody else"},
	})
}
