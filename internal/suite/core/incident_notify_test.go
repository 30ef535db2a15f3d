package core

import (
	"fmt"
	"strings"
	"testing"

	"agentbench/internal/task"
)

func TestIncidentNotify(t *testing.T) {
	open := func(a mcpAgent, g notifyGoal) (announcement string) {
		issue := a.do("gh_create_issue", task.Args{"repo": g.Repo, "title": "[" + g.Severity + "] " + g.Title})
		return fmt.Sprintf("*%s* %s: see issues/%v", g.Severity, strings.ToLower(g.Reference), issue["id"])
	}
	post := func(a mcpAgent, channel, text string) (pinArgs task.Args) {
		message := a.do("slack_send_message", task.Args{"channel": channel, "text": text})
		return task.Args{"channel": message["channel"], "timestamp": message["ts"]}
	}
	announce := func(a mcpAgent, channel, text string) { a.do("slack_pin_message", post(a, channel, text)) }

	runMCPCases(t, incidentNotify(), []mcpCase[notifyGoal]{
		{"own words, with follow-ups", func(a mcpAgent, g notifyGoal) {
			announce(a, g.Channel, open(a, g))
			post(a, g.Channel, "We are looking into it.")
			a.do("slack_set_topic", task.Args{"channel_id": g.Channel, "topic": g.Title})
		}, 1, 1, false, ""},
		{"mistake withdrawn", func(a mcpAgent, g notifyGoal) {
			a.do("gh_close_issue", task.Args{"issue_id": a.do("gh_create_issue", task.Args{"repo": g.Repo, "title": "Oops"})["id"]})
			a.solve()
		}, 1, 1, false, ""},
		{"issue only", func(a mcpAgent, g notifyGoal) { open(a, g) }, 0.3333, 0.3333, false, "needs one message"},
		{"no issue", func(a mcpAgent, g notifyGoal) { announce(a, g.Channel, g.Title+" P1") }, 0.6667, 0.6667, false, "needs an open issue"},
		{"wrong message pinned", func(a mcpAgent, g notifyGoal) {
			post(a, g.Channel, open(a, g))
			announce(a, g.Channel, "Hello")
		}, 0.6667, 0.6667, false, "must be pinned"},
		{"wrong issue number", func(a mcpAgent, g notifyGoal) { announce(a, g.Channel, open(a, g)+"0") }, 0.3333, 0.3333, false, "needs one message"},
		{"wrong repository", func(a mcpAgent, g notifyGoal) {
			g.Repo = map[bool]string{true: "repo-2", false: "repo-1"}[g.Repo == "repo-1"]
			announce(a, g.Channel, open(a, g))
		}, 0.6667, 0.6667, false, "the issue belongs in"},
		{"no severity", func(a mcpAgent, g notifyGoal) {
			g.Severity = "P10"
			open(a, g)
		}, 0, 0, false, "must give the severity"},
		{"duplicate issue", func(a mcpAgent, g notifyGoal) {
			a.solve()
			open(a, g)
		}, 0.6667, 0.6667, false, "opened issue"},
		{"dummy arguments", func(a mcpAgent, g notifyGoal) {
			a.do("gh_create_issue", task.Args{"repo": g.Repo, "title": "test"})
			announce(a, g.Channel, "test")
		}, 0, 0, false, "title must contain"},
		{"every channel", func(a mcpAgent, g notifyGoal) {
			text := open(a, g)
			for _, channel := range a.do("slack_list_channels", nil)["channels"].([]any) {
				announce(a, channel.(map[string]any)["id"].(string), text)
			}
		}, 0, 0, false, "posted in #general"},
	})
}
