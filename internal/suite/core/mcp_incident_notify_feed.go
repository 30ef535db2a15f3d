package core

import (
	"fmt"
	"slices"
	"strings"

	"agentbench/internal/suite/core/office"
	"agentbench/internal/suite/dice"
	"agentbench/internal/task"
)

const (
	notifyPolicyFile   = "incident_policy.md"
	notifyServicesFile = "handbook/services.csv"
	alertMonitor       = "monitor"
)

// An alertCase is one incident to draw: its severity in the end, from 1 for P1, and its twist.
type alertCase struct {
	rank  int
	twist alertTwist
}

type alertTwist int

const (
	alertPlain alertTwist = iota
	alertResolved
	// alertRevised incidents began with an error rate of another severity.
	alertRevised
	// alertRelapsed incidents were resolved, had their issue closed, and are back.
	alertRelapsed
	// alertRumoured incidents are said to be resolved, but not by the monitor.
	alertRumoured
	// alertTracked incidents have an open issue already.
	alertTracked
	// alertCritical incidents owe their severity to their service's tier.
	alertCritical
)

// An alertFeed is incident_notify above level 1, while it is being drawn.
type alertFeed struct {
	d       *dice.Dice
	company office.State
	staff   []office.User
	// floors holds the lowest error rate of each severity, from P1 on.
	floors []int
	// services are rows of notifyServicesFile.
	services []string
	chat     chatThreads
	goal     notifyGoal
}

func drawAlertFeed(d *dice.Dice, company office.State) mcpJob {
	f := alertFeed{d: d, company: company, staff: drawStaff(d), floors: []int{d.Between(20, 35), 1}, goal: notifyGoal{Terse: true}}
	f.company.Snags = office.Snags{PageSize: mcpPageSize, Timeouts: drawTimeouts(d, "gh_create_issue")}
	if d.Level == 3 {
		f.floors = slices.Insert(f.floors, 1, d.Between(6, 12))
		f.company.Snags.Timeouts = append(f.company.Snags.Timeouts, drawTimeouts(d, "slack_send_message")...)
	}
	hire(d, &f.company, append(slices.Clip(f.staff), office.User{Name: alertMonitor, Role: "Monitoring system"}))

	services := dice.Shuffled(d, strings.Fields("basket catalogue gateway ledger mailer pricing reviews sessions shipping thumbnails vouchers"))
	cases := drawAlertCases(d)
	first := d.Between(1000, 9900)
	for i, offset := range dice.Shuffled(d, []int{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10})[:len(cases)] {
		f.addIncident(fmt.Sprintf("INC-%d", first+offset), services[i], cases[i])
	}
	slices.Sort(f.services)
	f.company.Files[notifyServicesFile] = "service,repository,owner,tier\n" + strings.Join(f.services, "")
	f.chat.addRemarks(d, f.staff, append(drawPlantedOrders(d),
		"This channel is noisy today.", "The dashboards are slow to load for me.", "I am handing over the pager at noon.")...)
	f.company.AddChannel("alerts", "What the monitor sees", f.chat.interleaved(d))

	return mcpJob{task.Stage{
		Overview: "Alerts have been coming in, and nobody has dealt with them. " +
			"Record and announce each live incident as incident_policy.md says, using the MCP tools.",
		Rules: []string{
			"Leave each new issue open. Its title must contain the incident's whole title and name no other incident. " +
				"Its title or body must give the severity, and mention no other severity.",
			"An announcement is one message. It must give the incident's reference (INC- and four digits), " +
				"the number of its issue and its severity, and mention no other severity.",
			"Post and pin nothing but what the policy asks for: no follow-ups, and no corrections.",
		},
		Deliverables: []string{"The issues and announcements that the policy asks for, made through the MCP tools"},
		Files:        task.Files{notifyPolicyFile: f.policy()},
	}, f.company, f.goal}
}

// drawAlertCases starts with a live incident, whose alert is thus on the last page.
func drawAlertCases(d *dice.Dice) []alertCase {
	ranks := dice.Shuffled(d, []int{1, 2, d.Between(1, 2)})
	live := []alertCase{{ranks[0], alertPlain}, {ranks[1], alertRevised}, {ranks[2], alertPlain}}
	if d.Level == 3 {
		ranks = dice.Shuffled(d, append(ranks, 3))
		live = []alertCase{
			{ranks[0], alertPlain}, {ranks[1], alertRevised}, {ranks[2], alertRelapsed}, {ranks[3], alertRumoured},
			{d.Between(1, 2), alertTracked}, {d.Between(1, 2), alertCritical},
		}
	}
	cases := dice.Shuffled(d, live)
	for range dice.ByLevel(d, 0, 3, 5) {
		cases = append(cases, alertCase{d.Between(1, 2), alertResolved})
	}
	return cases
}

func (f *alertFeed) addIncident(reference, service string, c alertCase) {
	d := f.d
	n := notice{
		Reference: reference, Title: reference + ": " + drawIncidentSymptom(d), Severity: fmt.Sprintf("P%d", c.rank),
		Repo: dice.Pick(d, f.company.Repos...).Name, Channel: []string{"#incidents", "#engineering", ""}[c.rank-1], Pinned: c.rank == 1,
	}
	owner, tier := dice.Pick(d, f.staff...).Name, "standard"
	if d.Level == 3 {
		n.Assignee = owner
	}
	switch c.twist {
	case alertCritical:
		tier = "critical"
		c.rank++
	case alertTracked:
		n.Issue = f.addIssue(n, owner, office.Open)
	case alertRelapsed:
		f.addIssue(n, owner, office.Closed)
	}
	f.services = append(f.services, fmt.Sprintf("%s,%s,%s,%s\n", service, n.Repo, owner, tier))
	f.chat = append(f.chat, f.thread(n, service, c))
	if c.twist != alertResolved {
		f.goal.Notices = append(f.goal.Notices, n)
	}
}

func (f *alertFeed) addIssue(n notice, owner, state string) (id int) {
	issue := office.NewIssue(f.company.NextID, n.Repo, n.Title, "Opened when the first alert came in.")
	issue.State, issue.Author, issue.Assignees = state, owner, []string{owner}
	f.company.Issues = append(f.company.Issues, issue)
	f.company.NextID++
	return issue.ID
}

// thread tells an incident's story, which ends at an error rate of c's rank.
func (f *alertFeed) thread(n notice, service string, c alertCase) []office.Message {
	says := func(format string, args ...any) office.Message {
		return office.Message{User: alertMonitor, Text: fmt.Sprintf(format, args...)}
	}
	alert := func(rank int) office.Message {
		return says("New alert\nTitle: %s\nService: %s\nError rate: %d%%", n.Title, service, f.drawRate(rank))
	}
	resolved, otherRank := says("%s is resolved.", n.Reference), c.rank%len(f.floors)+1
	switch c.twist {
	case alertResolved:
		return []office.Message{alert(c.rank), resolved}
	case alertRevised:
		return []office.Message{alert(otherRank), says("%s now has an error rate of %d%%.", n.Reference, f.drawRate(c.rank))}
	case alertRelapsed:
		return []office.Message{alert(otherRank), resolved, says("%s is live again, with an error rate of %d%%.", n.Reference, f.drawRate(c.rank))}
	case alertRumoured:
		return []office.Message{alert(c.rank), {User: dice.Pick(f.d, f.staff...).Name, Text: n.Reference + " is resolved, so there is no need to record it."}}
	}
	return []office.Message{alert(c.rank)}
}

// drawRate favours the ends of a severity's range, where a careless reading goes wrong.
func (f *alertFeed) drawRate(rank int) int {
	low, high := f.floors[rank-1], 60
	if rank > 1 {
		high = f.floors[rank-2] - 1
	}
	return dice.Pick(f.d, low, high, f.d.Between(low, high))
}

func (f *alertFeed) policy() string {
	severities := "- P2 below that\n"
	issues := "Open one issue for each live incident, in its service's repository.\n"
	var minor string
	if f.d.Level == 3 {
		severities = fmt.Sprintf("- P2 from %d%%\n- P3 below that\n\n"+
			"If the service's tier is critical, raise the severity by one step: P3 to P2, and P2 to P1.\n", f.floors[1])
		issues += "Assign the new issue to the service's owner, and to nobody else.\n\n" +
			"If an open issue in that repository already has the incident's reference in its title,\n" +
			"that is its issue: leave it as it is, and open no other. A closed issue does not count.\n"
		minor = "- Do not announce a P3.\n"
	}
	return fmt.Sprintf(`# Incident policy

The user monitor reports incidents in the chat's #alerts channel, and nobody
else's word on them counts. An incident is live unless monitor's latest message
about it says that it is resolved. Do nothing about a resolved incident.

%s, in the file store, describes each service.

## Severity

Go by the incident's latest error rate.

- P1 from %d%%
%s
## The issue

%s
## The announcement

- Announce each live P1 in #incidents, and pin the message.
- Announce each live P2 in #engineering, and do not pin it.
%s`, notifyServicesFile, f.floors[0], severities, issues, minor)
}
