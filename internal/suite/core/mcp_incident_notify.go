package core

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"agentbench/internal/suite/core/clerk"
	"agentbench/internal/suite/core/office"
	"agentbench/internal/suite/dice"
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
		solve:    asClerk(clerk.NotifyIncidents),
	}
}

const notifyDetailsFile = "incident_details.md"

// A notifyGoal lists the incidents to make known.
type notifyGoal struct {
	Notices []notice
	// Terse allows nothing in the chat but one announcement of each.
	Terse bool
}

// A notice is what must be done about one incident. Its Title starts with its Reference.
type notice struct {
	Reference, Title, Severity, Repo string
	// Channel and Assignee are empty where there is to be none.
	Channel, Assignee string
	Pinned            bool
	// Issue is the number of the incident's open issue, if it has one already.
	Issue int
}

func generateIncidentNotify(d *dice.Dice) *task.Instance {
	company := office.New()
	// A new issue's number must be read from the tools, not guessed.
	company.NextID = d.Between(101, 899)
	return dice.ByLevel(d, drawDescribedIncident, drawAlertFeed, drawAlertFeed)(d, company).instance(d.Level,
		task.Scale{Runtime: dice.ByLevel(d, 1, 4, 8), ToolCalls: dice.ByLevel(d, 1, 4, 7)},
		task.Odds{Chance: 0.001})
}

func drawIncidentSymptom(d *dice.Dice) string {
	return dice.Pick(d, "Requests are timing out", "The database refuses connections", "The job queue has stalled", "Errors after a deployment")
}

// drawDescribedIncident is level 1, where the workspace holds every fact.
func drawDescribedIncident(d *dice.Dice, company office.State) mcpJob {
	reference := fmt.Sprintf("INC-%d", d.Between(1000, 9999))
	n := notice{
		Reference: reference,
		Title:     reference + ": " + drawIncidentSymptom(d),
		Severity:  "P1",
		Repo:      dice.Pick(d, company.Repos...).Name,
		Channel:   dice.Pick(d, "#incidents", "#engineering"),
		Pinned:    true,
	}
	details := fmt.Sprintf("# Incident\n\n- Title: %s\n- Severity: %s\n- Repository: %s\n- Channel: %s\n\nCustomers are affected, and the cause is not yet known.\n",
		n.Title, n.Severity, n.Repo, n.Channel)
	return mcpJob{task.Stage{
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
	}, company, notifyGoal{Notices: []notice{n}}}
}

func (notifyGoal) relevantTools() []string {
	return strings.Fields(`slack_send_message slack_list_channels slack_create_channel slack_set_topic slack_list_users
		slack_pin_message slack_get_channel_history gh_list_issues gh_create_issue gh_list_repos fs_read_file`)
}

func (g notifyGoal) review(start, end *office.State) (r mcpReview) {
	due := map[string]int{}
	for _, n := range g.Notices {
		if n.Issue == 0 {
			n.Issue = g.reviewIssue(&r, n, office.Added(start.Issues, end.Issues))
		}
		if n.Channel != "" {
			due[n.Channel]++
			g.reviewAnnouncement(&r, n, newMessages(start, end, n.Channel))
		}
	}
	for _, channel := range slices.Sorted(maps.Keys(due)) {
		r.allow(channel, office.Posted)
		if !g.Terse {
			// Follow-ups and the like are part of handling an incident in its own channel.
			r.allow(channel, office.Invited, office.ReplacedTopic)
			continue
		}
		for range len(newMessages(start, end, channel)) - due[channel] {
			r.surplus = append(r.surplus, office.Change{Action: "posted an extra message in", Subject: channel})
		}
	}
	return r
}

func newMessages(start, end *office.State, channel string) []office.Message {
	if end.Channel(channel) == nil {
		return nil
	}
	return office.Added(start.Channel(channel).Messages, end.Channel(channel).Messages)
}

// reviewIssue judges a right issue if there is any, or else the first that may
// be meant for n. It returns that issue's number, or 0.
func (g notifyGoal) reviewIssue(r *mcpReview, n notice, added []office.Issue) int {
	candidates := slices.DeleteFunc(slices.Clone(added), func(issue office.Issue) bool {
		namesAnother := func(other notice) bool {
			return other.Reference != n.Reference && containsPhrases(issue.Title, other.Reference)
		}
		return issue.State != office.Open || slices.ContainsFunc(g.Notices, namesAnother)
	})
	if len(candidates) == 0 {
		r.require(fmt.Sprintf("%s needs an open issue titled %q", n.Repo, n.Title))
		return 0
	}
	right := slices.IndexFunc(candidates, func(issue office.Issue) bool { return g.issueFault(n, issue) == "" })
	issue := candidates[max(right, 0)]
	r.allow(strconv.Itoa(issue.ID), office.OpenedIssue)
	r.require(g.issueFault(n, issue))
	return issue.ID
}

func (g notifyGoal) issueFault(n notice, issue office.Issue) string {
	switch {
	case issue.Repo != n.Repo:
		return fmt.Sprintf("the issue belongs in %s, not in %s, for %s", n.Repo, issue.Repo, n.Reference)
	case !containsPhrases(issue.Title, n.Title):
		return fmt.Sprintf("the issue's title must contain %q", n.Title)
	case !g.givesSeverity(issue.Title+" "+issue.Body, n.Severity):
		return fmt.Sprintf("the title or body of issue %d must give the severity %s, and no other", issue.ID, n.Severity)
	}
	return assigneeFault(&issue, n.Assignee)
}

// givesSeverity refuses a terse text that hedges between severities.
func (g notifyGoal) givesSeverity(s, severity string) bool {
	isRival := func(other string) bool { return g.Terse && other != severity && containsPhrases(s, other) }
	return containsPhrases(s, severity) && !slices.ContainsFunc([]string{"P1", "P2", "P3"}, isRival)
}

func (g notifyGoal) reviewAnnouncement(r *mcpReview, n notice, posted []office.Message) {
	facts := []string{n.Reference, n.Severity}
	if n.Issue != 0 {
		facts = append(facts, strconv.Itoa(n.Issue))
	}
	var announced, pinned bool
	for _, message := range posted {
		complete := containsPhrases(message.Text, facts...) && g.givesSeverity(message.Text, n.Severity)
		announced = announced || complete
		pinned = pinned || (complete && message.Pinned)
	}
	r.require(faultUnless(announced, fmt.Sprintf("%s needs one message that gives all of %s", n.Channel, strings.Join(facts, ", "))))
	if n.Pinned {
		r.allow(n.Channel, office.Pinned)
		r.require(faultUnless(pinned, fmt.Sprintf("the announcement of %s in %s must be pinned", n.Reference, n.Channel)))
	}
}

func faultUnless(done bool, fault string) string {
	if done {
		return ""
	}
	return fault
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
