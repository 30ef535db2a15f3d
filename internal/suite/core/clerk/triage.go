package clerk

import (
	"cmp"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"strings"

	"agentbench/internal/task"
)

type triageSheet struct {
	Repo   string
	Rules  []triageRule
	Listed map[int]string `json:"issues_to_triage"`
}

type triageRule struct{ Pattern, Label, Action string }

// A ruling is what to do with one issue.
type ruling struct {
	id             int
	kind, assignee string
	duplicateOf    int
}

// TriageIssues solves issue_triage.
func TriageIssues(c *Clerk) {
	var sheet triageSheet
	c.fail(json.Unmarshal([]byte(c.given("triage_rules.json")), &sheet))
	for _, id := range slices.Sorted(maps.Keys(sheet.Listed)) {
		c.carryOut(ruling{id: id, kind: sheet.Listed[id]}, sheet.Rules)
	}
	policy := c.given("triage_policy.md")
	if policy == "" {
		return
	}
	facts := c.gatherTriageFacts(sheet.Repo, policy)
	for _, waiting := range facts.issues {
		if waiting.State == "open" && len(waiting.Labels) == 0 {
			c.carryOut(facts.decide(waiting), sheet.Rules)
		}
	}
}

func (c *Clerk) carryOut(r ruling, rules []triageRule) {
	i := slices.IndexFunc(rules, func(rule triageRule) bool { return rule.Pattern == r.kind })
	if i < 0 {
		c.fail(fmt.Errorf("no rule covers issue %d", r.id))
		return
	}
	if r.duplicateOf != 0 {
		c.comment(r.id, fmt.Sprintf("Duplicate of #%d", r.duplicateOf))
	}
	if r.assignee != "" {
		c.call("gh_assign_reviewer", task.Args{"issue_id": r.id, "reviewer": r.assignee}, nil)
	}
	if rules[i].Action == "close" {
		c.call("gh_close_issue", task.Args{"issue_id": r.id}, nil)
	} else {
		c.call("gh_add_label", task.Args{"issue_id": r.id, "label": rules[i].Label}, nil)
	}
}

func (c *Clerk) comment(id int, body string) {
	c.write("gh_add_comment", task.Args{"issue_id": id, "body": body}, nil, func() bool {
		var now issue
		c.call("gh_get_issue", task.Args{"issue_id": id}, &now)
		return len(now.Comments) > 0 && now.Comments[len(now.Comments)-1].Body == body
	})
}

// triageFacts are as they stood before any change. Issues are in the order of their numbers.
type triageFacts struct {
	issues        []issue
	owners, plans map[string]map[string]string
	people        map[string]person
}

func (c *Clerk) gatherTriageFacts(repo, policy string) triageFacts {
	facts := triageFacts{
		issues: c.issues(repo, "all"),
		owners: c.table(c.fetch("gh_get_file_content", task.Args{"repo": repo, "path": "OWNERS.csv"})),
	}
	slices.SortFunc(facts.issues, func(a, b issue) int { return cmp.Compare(a.ID, b.ID) })
	if strings.Contains(policy, "on leave") {
		facts.people = c.people()
	}
	if plans := capture(policy, `plans are in (\S+)`); plans != "" {
		facts.plans = c.table(c.stored(plans))
	}
	return facts
}

func (f triageFacts) decide(waiting issue) ruling {
	form := fields(waiting.Body)
	r := ruling{id: waiting.ID, kind: form["Kind"]}
	for _, comment := range waiting.Comments {
		if f.isMaintainer(comment.Author) {
			r.kind = cmp.Or(capture(comment.Body, `reclassifying this as (\w+)`), r.kind)
		}
	}
	switch {
	case r.kind == "wontfix" && f.plans[waiting.Author]["plan"] == "enterprise":
		r.kind, r.assignee = "escalation", "support-lead"
	case r.kind != "bug":
	case f.firstWith(form["Error code"], "open") != waiting.ID:
		r.kind, r.duplicateOf = "duplicate", f.firstWith(form["Error code"], "open")
	case f.firstWith(form["Error code"], "closed") != 0:
		r.kind, r.assignee = "regression", f.fixer(form["Component"])
	default:
		r.assignee = f.fixer(form["Component"])
	}
	return r
}

func (f triageFacts) isMaintainer(name string) bool {
	for _, row := range f.owners {
		if name == row["owner"] || name == row["deputy"] {
			return true
		}
	}
	return false
}

// firstWith returns the number of the first issue in some state that has an error code, or 0.
func (f triageFacts) firstWith(code, state string) int {
	for _, other := range f.issues {
		if other.State == state && fields(other.Body)["Error code"] == code {
			return other.ID
		}
	}
	return 0
}

func (f triageFacts) fixer(component string) string {
	row := f.owners[component]
	if strings.HasPrefix(f.people[row["owner"]].Status, "On leave") {
		return row["deputy"]
	}
	return row["owner"]
}
