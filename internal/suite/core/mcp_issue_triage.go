package core

import (
	"cmp"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"agentbench/internal/suite/core/clerk"
	"agentbench/internal/suite/core/office"
	"agentbench/internal/suite/dice"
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
		solve:    asClerk(clerk.TriageIssues),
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
	// Issues maps each issue's number to the Pattern of its rule, at level 1 only.
	Issues map[int]string `json:"issues_to_triage,omitempty"`
}

type triageRule struct {
	Pattern string `json:"pattern"`
	Label   string `json:"label"`
	Action  string `json:"action"`
}

// A triageGoal has an entry for each issue that is to be triaged.
type triageGoal []triagedIssue

// A triagedIssue is an issue's rule, and whatever else the policy wants done with it.
type triagedIssue struct {
	triageRule
	ID int
	// Assignee and DuplicateOf are zero where they do not apply.
	Assignee    string
	DuplicateOf int
}

const triageActionRule = "If the rule's `action` is `label`, add the rule's `label` and leave the issue open. " +
	"If it is `close`, close the issue; adding the rule's `label` is then optional."

func generateIssueTriage(d *dice.Dice) *task.Instance {
	company := office.New()
	sheet := triageSheet{Repo: dice.Pick(d, company.Repos...).Name, Rules: []triageRule{
		{"bug", dice.Pick(d, "bug", "defect", "needs-fix"), triageLabel},
		{"feature", dice.Pick(d, "feature", "enhancement", "proposal"), triageLabel},
		{"question", dice.Pick(d, "question", "support", "needs-answer"), triageLabel},
		{"wontfix", "wontfix", triageClose},
	}}
	job := dice.ByLevel(d, drawListedIssues, drawTriageQueue, drawTriageQueue)(d, company, sheet)
	job.stage.Overview = fmt.Sprintf("New issues are waiting in the repository %s on the company's code host. "+
		"Triage them as %s says, using the MCP tools.", sheet.Repo, dice.ByLevel(d, triageRulesFile, triagePolicyFile, triagePolicyFile))
	return job.instance(d.Level,
		task.Scale{Runtime: dice.ByLevel(d, 1, 4, 9), ToolCalls: dice.ByLevel(d, 1, 3, 6)},
		task.Odds{Chance: 0.001})
}

// drawListedIssues is level 1, where the sheet gives each issue's kind.
func drawListedIssues(d *dice.Dice, company office.State, sheet triageSheet) mcpJob {
	// Each rule applies once or twice, so that no single action gets far.
	rules := dice.Shuffled(d, slices.Concat(sheet.Rules, dice.Shuffled(d, sheet.Rules)[:3]))
	titles := drawIssueTitles(d)
	sheet.Issues = map[int]string{}
	var goal triageGoal
	for i, rule := range rules {
		goal = append(goal, triagedIssue{triageRule: rule, ID: i + 1})
		sheet.Issues[i+1] = rule.Pattern
		company.Issues = append(company.Issues, office.NewIssue(i+1, sheet.Repo, titles[rule.Pattern][0], "Reported by a customer."))
		titles[rule.Pattern] = titles[rule.Pattern][1:]
	}
	company.Issues = append(company.Issues,
		office.NewIssue(len(goal)+1, sheet.Repo, titles["wontfix"][0], "The maintainers are still discussing this."))
	return mcpJob{task.Stage{
		Rules: []string{
			"In triage_rules.json, `issues_to_triage` gives each issue's number and kind. Apply the rule whose `pattern` is that kind.",
			triageActionRule,
			"Give an issue no label but its rule's, and do not touch issues that are not listed.",
		},
		Deliverables: []string{"Each listed issue labelled or closed, through the MCP tools"},
		Files:        task.Files{triageRulesFile: sheet.text()},
	}, company, goal}
}

func (s triageSheet) text() string {
	encoded, _ := json.MarshalIndent(s, "", "  ") // Strings and integers always encode.
	return string(encoded) + "\n"
}

func drawIssueTitles(d *dice.Dice) map[string][]string {
	return map[string][]string{
		"bug":      dice.Shuffled(d, []string{"Crash on an empty request", "Totals are off by one cent", "Dates show in the wrong time zone"}),
		"feature":  dice.Shuffled(d, []string{"Export results as CSV", "Add a dry-run mode", "Send a weekly digest"}),
		"question": dice.Shuffled(d, []string{"How do I change the time-out?", "Where are the logs kept?", "Is there a staging server?"}),
		"wontfix":  dice.Shuffled(d, []string{"Bring back the old API", "Support ordering by fax", "Run on 32-bit servers"}),
	}
}

func (triageGoal) relevantTools() []string {
	return strings.Fields("gh_list_issues gh_add_label gh_assign_reviewer gh_close_issue gh_create_issue gh_get_repo gh_list_repos fs_read_file")
}

func (g triageGoal) review(start, end *office.State) (r mcpReview) {
	for _, want := range g {
		r.allow(strconv.Itoa(want.ID), want.actions()...)
		r.require(want.fault(start.Issue(want.ID), end.Issue(want.ID)))
	}
	return r
}

func (want triagedIssue) actions() []office.Action {
	actions := []office.Action{office.LabelledIssue}
	if want.Action == triageClose {
		actions = append(actions, office.ClosedIssue)
	}
	if want.Assignee != "" {
		actions = append(actions, office.AssignedIssue)
	}
	if want.DuplicateOf != 0 {
		actions = append(actions, office.Commented)
	}
	return actions
}

func (want triagedIssue) fault(before, after *office.Issue) string {
	if after == nil {
		return fmt.Sprintf("issue %d is gone", want.ID)
	}
	return cmp.Or(want.triageRule.fault(after), assigneeFault(after, want.Assignee), want.commentFault(office.Added(before.Comments, after.Comments)))
}

func (want triagedIssue) commentFault(added []office.Comment) string {
	pointer := fmt.Sprintf("Duplicate of #%d", want.DuplicateOf)
	switch {
	case want.DuplicateOf == 0:
	case len(added) > 1:
		return fmt.Sprintf("issue %d needs one comment, but was given %d", want.ID, len(added))
	case len(added) == 0 || !containsPhrases(added[0].Body, pointer):
		return fmt.Sprintf("issue %d needs the comment %q", want.ID, pointer)
	}
	return ""
}

// assigneeFault demands nothing if want is empty.
func assigneeFault(issue *office.Issue, want string) string {
	return faultUnless(want == "" || slices.Equal(issue.Assignees, []string{want}),
		fmt.Sprintf("issue %d must be assigned to %s, and to nobody else", issue.ID, want))
}

func (rule triageRule) fault(issue *office.Issue) string {
	for _, label := range issue.Labels {
		if !strings.EqualFold(label, rule.Label) {
			return fmt.Sprintf("issue %d has the label %q, but its rule allows only %q", issue.ID, text.Clip(label, 60), rule.Label)
		}
	}
	switch isOpen := issue.State == office.Open; {
	case rule.Action == triageClose && isOpen:
		return fmt.Sprintf("issue %d is of the kind %s, and must be closed", issue.ID, rule.Pattern)
	case rule.Action == triageLabel && (!isOpen || !issue.HasLabel(rule.Label)):
		return fmt.Sprintf("issue %d must be open, with the label %q", issue.ID, rule.Label)
	}
	return ""
}
