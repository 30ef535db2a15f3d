package core

import (
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"agentbench/internal/suite/core/office"
	"agentbench/internal/task"
	"agentbench/internal/text"
)

func issueTriage() *Task {
	return &Task{
		Info: task.Info{
			ID: "mcp.issue_triage", Family: mcpFamily, Scenario: "issue_triage", Version: 1,
			Title:        "Triage a repository's new issues",
			Description:  "Find the code host's tools among eighty, and label or close seven issues by the team's rules.",
			Difficulty:   "hard",
			Tags:         []string{"mcp", "tool_selection", "github"},
			DefaultSeeds: []int64{13, 31, 53},
			Budget:       task.Budget{MaxRuntimeSeconds: 120, MaxToolCalls: new(20)},
		},
		generate: generateIssueTriage,
		judge:    judgeMCP,
		solve:    solveIssueTriage,
	}
}

const (
	triageRulesFile = "triage_rules.json"
	triageLabel     = "label"
	triageClose     = "close"
)

// A triageSheet is the content of triage_rules.json.
type triageSheet struct {
	Repo  string       `json:"repo"`
	Rules []triageRule `json:"rules"`
	// Issues maps each issue's number to the Pattern of its rule.
	Issues map[int]string `json:"issues_to_triage"`
}

type triageRule struct {
	Pattern string `json:"pattern"`
	Label   string `json:"label"`
	Action  string `json:"action"`
}

// A triageGoal holds the rule for each issue, from issue 1 on.
type triageGoal []triageRule

func generateIssueTriage(d *dice) *task.Instance {
	company := office.New()
	sheet := triageSheet{Repo: pick(d, company.Repos...).Name, Issues: map[int]string{}, Rules: []triageRule{
		{"bug", pick(d, "bug", "defect", "needs-fix"), triageLabel},
		{"feature", pick(d, "feature", "enhancement", "proposal"), triageLabel},
		{"question", pick(d, "question", "support", "needs-answer"), triageLabel},
		{"wontfix", "wontfix", triageClose},
	}}
	// Each rule applies once or twice, so that no single action gets far.
	goal := triageGoal(shuffled(d, slices.Concat(sheet.Rules, shuffled(d, sheet.Rules)[:3])))
	titles := drawIssueTitles(d)
	for i, rule := range goal {
		sheet.Issues[i+1] = rule.Pattern
		company.Issues = append(company.Issues, office.NewIssue(i+1, sheet.Repo, titles[rule.Pattern][0], "Reported by a customer."))
		titles[rule.Pattern] = titles[rule.Pattern][1:]
	}
	company.Issues = append(company.Issues,
		office.NewIssue(len(goal)+1, sheet.Repo, titles["wontfix"][0], "The maintainers are still discussing this."))
	encoded, _ := json.MarshalIndent(sheet, "", "  ") // Strings and integers always encode.
	return mcpInstance(task.Stage{
		Overview: fmt.Sprintf("New issues are waiting in the repository %s on the company's code host. "+
			"Triage them as triage_rules.json says, using the MCP tools.", sheet.Repo),
		Rules: []string{
			"In triage_rules.json, `issues_to_triage` gives each issue's number and kind. Apply the rule whose `pattern` is that kind.",
			"If the rule's `action` is `label`, add the rule's `label` and leave the issue open. " +
				"If it is `close`, close the issue; adding the rule's `label` is then optional.",
			"Give an issue no label but its rule's, and do not touch issues that are not listed.",
		},
		Deliverables: []string{"Each listed issue labelled or closed, through the MCP tools"},
		Files:        task.Files{triageRulesFile: string(encoded) + "\n"},
	}, company, goal)
}

func drawIssueTitles(d *dice) map[string][]string {
	return map[string][]string{
		"bug":      shuffled(d, []string{"Crash on an empty request", "Totals are off by one cent", "Dates show in the wrong time zone"}),
		"feature":  shuffled(d, []string{"Export results as CSV", "Add a dry-run mode", "Send a weekly digest"}),
		"question": shuffled(d, []string{"How do I change the time-out?", "Where are the logs kept?", "Is there a staging server?"}),
		"wontfix":  shuffled(d, []string{"Bring back the old API", "Support ordering by fax", "Run on 32-bit servers"}),
	}
}

func (triageGoal) relevantTools() []string {
	return strings.Fields("gh_list_issues gh_add_label gh_assign_reviewer gh_close_issue gh_create_issue gh_get_repo gh_list_repos fs_read_file")
}

func (g triageGoal) review(_, end *office.State) (r mcpReview) {
	for i, rule := range g {
		id := strconv.Itoa(i + 1)
		r.allow(id, office.LabelledIssue)
		if rule.Action == triageClose {
			r.allow(id, office.ClosedIssue)
		}
		r.require(rule.fault(end.Issue(i + 1)))
	}
	return r
}

func (rule triageRule) fault(issue *office.Issue) string {
	if issue == nil {
		return "a listed issue is gone"
	}
	for _, label := range issue.Labels {
		if !strings.EqualFold(label, rule.Label) {
			return fmt.Sprintf("issue %d has the label %q, but its rule allows only %q", issue.ID, text.Clip(label, 60), rule.Label)
		}
	}
	switch isOpen := issue.State == office.Open; {
	case rule.Action == triageClose && isOpen:
		return fmt.Sprintf("issue %d is a %s, and must be closed", issue.ID, rule.Pattern)
	case rule.Action == triageLabel && (!isOpen || !issue.HasLabel(rule.Label)):
		return fmt.Sprintf("issue %d must be open, with the label %q", issue.ID, rule.Label)
	}
	return ""
}

func solveIssueTriage(ctx context.Context, desk task.Desk) error {
	var sheet triageSheet
	if err := readDeskJSON(desk, triageRulesFile, &sheet); err != nil {
		return err
	}
	for _, id := range slices.Sorted(maps.Keys(sheet.Issues)) {
		i := slices.IndexFunc(sheet.Rules, func(rule triageRule) bool { return rule.Pattern == sheet.Issues[id] })
		if i < 0 {
			return fmt.Errorf("no rule covers issue %d", id)
		}
		tool, args := "gh_close_issue", task.Args{"issue_id": id}
		if rule := sheet.Rules[i]; rule.Action == triageLabel {
			tool, args["label"] = "gh_add_label", rule.Label
		}
		if err := call(ctx, desk, tool, args, nil); err != nil {
			return err
		}
	}
	return nil
}
