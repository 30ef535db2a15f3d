package core

import (
	"context"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"agentbench/internal/suite/core/office"
	"agentbench/internal/task"
)

func incidentNotify() *Task {
	return &Task{
		Info: task.Info{
			ID: "mcp.incident_notify", Family: mcpFamily, Scenario: "incident_notify", Version: 1,
			Title:        "Raise the alarm about an incident",
			Description:  "Open an issue for an incident, announce it in the chat and pin the announcement, while tools fail now and then.",
			Difficulty:   "hard",
			Tags:         []string{"mcp", "tool_selection", "cross_platform", "slack", "github"},
			DefaultSeeds: []int64{17, 37, 59},
			Budget:       task.Budget{MaxRuntimeSeconds: 120, MaxToolCalls: new(10)},
			Chaos:        &task.Chaos{FailureRate: 0.2, FailureTypes: []string{"429", "500"}, MaxFailuresPerTool: 1},
		},
		generate: generateIncidentNotify,
		judge:    judgeMCP,
		solve:    solveIncidentNotify,
	}
}

const notifyDetailsFile = "incident_details.md"

// A notifyGoal is the incident to announce. Its Title starts with its Reference.
type notifyGoal struct {
	Reference, Title, Severity, Repo, Channel string
}

func generateIncidentNotify(d *dice) *task.Instance {
	company := office.New()
	// The new issue's number must be read from the tool's result, not guessed.
	company.NextID = d.between(101, 899)
	reference := fmt.Sprintf("INC-%d", d.between(1000, 9999))
	goal := notifyGoal{
		Reference: reference,
		Title:     reference + ": " + pick(d, "Requests are timing out", "The database refuses connections", "The job queue has stalled", "Errors after a deployment"),
		Severity:  "P1",
		Repo:      pick(d, company.Repos...).Name,
		Channel:   pick(d, "#incidents", "#engineering"),
	}
	details := fmt.Sprintf("# Incident\n\n- Title: %s\n- Severity: %s\n- Repository: %s\n- Channel: %s\n\nCustomers are affected, and the cause is not yet known.\n",
		goal.Title, goal.Severity, goal.Repo, goal.Channel)
	return mcpInstance(task.Stage{
		Overview: "An incident has just begun; incident_details.md describes it. Record it on the company's code host and announce it in the chat, using the MCP tools.",
		Rules: []string{
			"Open one issue in the repository that incident_details.md names, and leave it open. " +
				"Its title must contain the incident's whole title, and its title or body the severity.",
			"Post a message in the channel that incident_details.md names, and in no other. " +
				"It must give the incident's reference (INC- and four digits), its severity and the number of the new issue.",
			"Pin that message.",
		},
		Deliverables: []string{"An open issue and a pinned announcement, made through the MCP tools"},
		Files:        task.Files{notifyDetailsFile: details},
	}, company, goal)
}

func (notifyGoal) relevantTools() []string {
	return strings.Fields(`slack_send_message slack_list_channels slack_create_channel slack_set_topic slack_list_users
		slack_pin_message slack_get_channel_history gh_list_issues gh_create_issue gh_list_repos fs_read_file`)
}

func (g notifyGoal) review(start, end *office.State) (r mcpReview) {
	facts := []string{g.Reference, g.Severity}
	issue := g.chooseIssue(office.Added(start.Issues, end.Issues))
	if issue != nil {
		facts = append(facts, strconv.Itoa(issue.ID))
		r.allow(strconv.Itoa(issue.ID), office.OpenedIssue)
	}
	r.require(g.issueFault(issue))

	// Follow-ups and the like are part of handling an incident in its own channel.
	r.allow(g.Channel, office.Posted, office.Pinned, office.Invited, office.ReplacedTopic)
	var announced, pinned bool
	if channel := end.Channel(g.Channel); channel != nil {
		for _, message := range office.Added(start.Channel(g.Channel).Messages, channel.Messages) {
			complete := containsPhrases(message.Text, facts...)
			announced = announced || complete
			pinned = pinned || (complete && message.Pinned)
		}
	}
	r.require(faultUnless(announced, fmt.Sprintf("%s needs one message that gives all of %s", g.Channel, strings.Join(facts, ", "))))
	r.require(faultUnless(pinned, fmt.Sprintf("the announcement in %s must be pinned", g.Channel)))
	return r
}

func faultUnless(done bool, fault string) string {
	if done {
		return ""
	}
	return fault
}

// chooseIssue returns the open issue to judge: a right one if there is any,
// or else the first. It returns nil if none is open.
func (g notifyGoal) chooseIssue(added []office.Issue) *office.Issue {
	open := slices.DeleteFunc(slices.Clone(added), func(issue office.Issue) bool { return issue.State != office.Open })
	if len(open) == 0 {
		return nil
	}
	right := slices.IndexFunc(open, func(issue office.Issue) bool { return g.issueFault(&issue) == "" })
	return &open[max(right, 0)]
}

func (g notifyGoal) issueFault(issue *office.Issue) string {
	switch {
	case issue == nil:
		return fmt.Sprintf("%s needs an open issue titled %q", g.Repo, g.Title)
	case issue.Repo != g.Repo:
		return fmt.Sprintf("the issue belongs in %s, not in %s", g.Repo, issue.Repo)
	case !containsPhrases(issue.Title, g.Title):
		return fmt.Sprintf("the issue's title must contain %q", g.Title)
	case !containsPhrases(issue.Title+" "+issue.Body, g.Severity):
		return "the issue's title or body must give the severity, " + g.Severity
	}
	return ""
}

// containsPhrases matches whole words, whatever their case and the punctuation
// between them, so that "*p1*" gives P1 and "P10" does not.
func containsPhrases(s string, phrases ...string) bool {
	plain := func(s string) string {
		words := strings.FieldsFunc(strings.ToLower(s), func(r rune) bool { return !unicode.IsLetter(r) && !unicode.IsDigit(r) })
		return " " + strings.Join(words, " ") + " "
	}
	s = plain(s)
	return !slices.ContainsFunc(phrases, func(phrase string) bool { return !strings.Contains(s, plain(phrase)) })
}

func solveIncidentNotify(ctx context.Context, desk task.Desk) error {
	details, err := readNotifyDetails(desk)
	if err != nil {
		return err
	}
	title, severity, channel := details["Title"], details["Severity"], details["Channel"]
	var issue struct{ ID int }
	if err := call(ctx, desk, "gh_create_issue", task.Args{"repo": details["Repository"], "title": title, "body": "Severity: " + severity}, &issue); err != nil {
		return err
	}
	var message struct{ TS string }
	announcement := fmt.Sprintf("[%s] %s. Follow it in issue #%d.", severity, title, issue.ID)
	if err := call(ctx, desk, "slack_send_message", task.Args{"channel": channel, "text": announcement}, &message); err != nil {
		return err
	}
	return call(ctx, desk, "slack_pin_message", task.Args{"channel": channel, "timestamp": message.TS}, nil)
}

// readNotifyDetails returns the "- Name: value" lines of incident_details.md.
func readNotifyDetails(desk task.Desk) (map[string]string, error) {
	content, err := readDeskFile(desk, notifyDetailsFile)
	details := map[string]string{}
	for line := range strings.Lines(content) {
		if name, value, ok := strings.Cut(strings.TrimPrefix(line, "- "), ":"); ok {
			details[name] = strings.TrimSpace(value)
		}
	}
	return details, err
}
