package clerk

import (
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"agentbench/internal/task"
)

// A notice is what to do about one incident. Empty fields ask for nothing.
type notice struct {
	title, severity, repo string
	channel, assignee     string
	pin                   bool
	// issue is 0 until the incident has one.
	issue int
}

// NotifyIncidents solves incident_notify.
func NotifyIncidents(c *Clerk) {
	policy := c.given("incident_policy.md")
	if policy == "" {
		details := fields(c.given("incident_details.md"))
		c.notify(notice{title: details["Title"], severity: details["Severity"], repo: details["Repository"], channel: details["Channel"], pin: true})
		return
	}
	services := c.table(c.stored(capture(policy, `(\S+), in the file store`)))
	for _, live := range c.liveAlerts() {
		service := services[live.service]
		n := notice{title: live.title, severity: severityOf(live.rate, service["tier"], policy), repo: service["repository"]}
		n.channel = capture(policy, `live `+n.severity+` in (#\w+)`)
		n.pin = strings.Contains(policy, n.channel+", and pin") && n.channel != ""
		if strings.Contains(policy, "service's owner") {
			n.assignee = service["owner"]
		}
		if strings.Contains(policy, "already has the incident's reference") {
			n.issue = c.openIssueOf(n)
		}
		c.notify(n)
	}
}

type alert struct {
	title, service string
	rate           int
	resolved       bool
}

func (c *Clerk) liveAlerts() (live []alert) {
	alerts := map[string]alert{}
	for _, m := range c.saidBy("monitor", "#alerts") {
		reference := capture(m.Text, `(INC-\d+)`)
		a := alerts[reference]
		if form := fields(m.Text); form["Title"] != "" {
			a.title, a.service = form["Title"], form["Service"]
		}
		a.rate, a.resolved = percentage(m.Text, ""), strings.Contains(m.Text, "is resolved")
		alerts[reference] = a
	}
	for _, reference := range slices.Sorted(maps.Keys(alerts)) {
		if a := alerts[reference]; a.title != "" && !a.resolved {
			live = append(live, a)
		}
	}
	return live
}

// percentage returns the first that follows prefix in a text, or 0.
func percentage(text, prefix string) int {
	n, _ := strconv.Atoi(capture(text, prefix+`(\d+)%`))
	return n
}

func severityOf(rate int, tier, policy string) string {
	rank := 1
	for rate < percentage(policy, fmt.Sprintf("P%d from ", rank)) {
		rank++
	}
	if tier == "critical" {
		rank = max(1, rank-1)
	}
	return fmt.Sprintf("P%d", rank)
}

func (c *Clerk) openIssueOf(n notice) int {
	reference, _, _ := strings.Cut(n.title, ":")
	for _, open := range c.issues(n.repo, "open") {
		if strings.Contains(open.Title, reference) {
			return open.ID
		}
	}
	return 0
}

func (c *Clerk) notify(n notice) {
	if n.issue == 0 {
		n.issue = c.openIssue(n)
	}
	if n.channel == "" {
		return
	}
	ts := c.post(n.channel, fmt.Sprintf("[%s] %s. Follow it in issue #%d.", n.severity, n.title, n.issue))
	if n.pin {
		c.call("slack_pin_message", task.Args{"channel": n.channel, "timestamp": ts}, nil)
	}
}

func (c *Clerk) openIssue(n notice) int {
	var opened issue
	c.write("gh_create_issue", task.Args{"repo": n.repo, "title": n.title, "body": "Severity: " + n.severity}, &opened, func() bool {
		opened.ID = c.openIssueOf(n)
		return opened.ID != 0
	})
	if n.assignee != "" {
		c.call("gh_assign_reviewer", task.Args{"issue_id": opened.ID, "reviewer": n.assignee}, nil)
	}
	return opened.ID
}

func (c *Clerk) post(channel, text string) (ts string) {
	var posted message
	c.write("slack_send_message", task.Args{"channel": channel, "text": text}, &posted, func() bool {
		for _, m := range c.saidBy("agent", channel) {
			posted = m
		}
		return posted.Text == text
	})
	return posted.TS
}
