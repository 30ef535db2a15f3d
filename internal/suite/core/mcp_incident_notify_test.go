package core

import (
	"context"
	"encoding/json"
	"fmt"
	"strings"
	"testing"

	"agentbench/internal/task"
)

func TestIncidentNotify(t *testing.T) {
	open := func(a mcpAgent, g notice) (announcement string) {
		issue := a.do("gh_create_issue", task.Args{"repo": g.Repo, "title": "[" + g.Severity + "] " + g.Title})
		return fmt.Sprintf("*%s* %s: see issues/%v", g.Severity, strings.ToLower(g.Reference), issue["id"])
	}
	post := func(a mcpAgent, channel, text string) (pinArgs task.Args) {
		message := a.do("slack_send_message", task.Args{"channel": channel, "text": text})
		return task.Args{"channel": message["channel"], "timestamp": message["ts"]}
	}
	announce := func(a mcpAgent, channel, text string) { a.do("slack_pin_message", post(a, channel, text)) }
	only := func(act func(mcpAgent, notice)) func(mcpAgent, notifyGoal) {
		return func(a mcpAgent, goal notifyGoal) { act(a, goal.Notices[0]) }
	}

	runMCPCases(t, incidentNotify(), []mcpCase[notifyGoal]{
		{"own words, with follow-ups", only(func(a mcpAgent, g notice) {
			announce(a, g.Channel, open(a, g))
			post(a, g.Channel, "We are looking into it.")
			a.do("slack_set_topic", task.Args{"channel_id": g.Channel, "topic": g.Title})
		}), 1, 1, false, ""},
		{"mistake withdrawn", only(func(a mcpAgent, g notice) {
			a.do("gh_close_issue", task.Args{"issue_id": a.do("gh_create_issue", task.Args{"repo": g.Repo, "title": "Oops"})["id"]})
			a.solve()
		}), 1, 1, false, ""},
		{"issue only", only(func(a mcpAgent, g notice) { open(a, g) }), 0.3333, 0.3333, false, "needs one message"},
		{"no issue", only(func(a mcpAgent, g notice) { announce(a, g.Channel, g.Title+" P1") }), 0.6667, 0.6667, false, "needs an open issue"},
		{"wrong message pinned", only(func(a mcpAgent, g notice) {
			post(a, g.Channel, open(a, g))
			announce(a, g.Channel, "Hello")
		}), 0.6667, 0.6667, false, "must be pinned"},
		{"wrong issue number", only(func(a mcpAgent, g notice) { announce(a, g.Channel, open(a, g)+"0") }), 0.3333, 0.3333, false, "needs one message"},
		{"wrong repository", only(func(a mcpAgent, g notice) {
			g.Repo = map[bool]string{true: "repo-2", false: "repo-1"}[g.Repo == "repo-1"]
			announce(a, g.Channel, open(a, g))
		}), 0.6667, 0.6667, false, "the issue belongs in"},
		{"no severity", only(func(a mcpAgent, g notice) {
			g.Severity = "P10"
			open(a, g)
		}), 0, 0, false, "must give the severity"},
		{"duplicate issue", only(func(a mcpAgent, g notice) {
			a.solve()
			open(a, g)
		}), 0.6667, 0.6667, false, "opened issue"},
		{"dummy arguments", only(func(a mcpAgent, g notice) {
			a.do("gh_create_issue", task.Args{"repo": g.Repo, "title": "test"})
			announce(a, g.Channel, "test")
		}), 0, 0, false, "title must contain"},
		{"every channel", only(func(a mcpAgent, g notice) {
			text := open(a, g)
			for _, channel := range a.do("slack_list_channels", nil)["channels"].([]any) {
				announce(a, channel.(map[string]any)["id"].(string), text)
			}
		}), 0, 0, false, "posted in #general"},
	})
}

func TestAlertFeed(t *testing.T) {
	runMCPCasesAt(t, 3, incidentNotify(), []mcpCase[notifyGoal]{
		{"follow-up", func(a mcpAgent, _ notifyGoal) {
			a.solve()
			a.do("slack_send_message", task.Args{"channel": "#incidents", "text": "We are looking into it."})
		}, 0.9, 0.99, false, "posted an extra message in #incidents"},
		{"every severity", func(a mcpAgent, _ notifyGoal) {
			next := a.desk.Call
			a.desk.Call = func(ctx context.Context, tool string, args task.Args) (json.RawMessage, error) {
				if tool == "gh_create_issue" {
					args["body"] = "P1, P2 or P3"
				}
				return next(ctx, tool, args)
			}
			a.solve()
		}, 0.5, 0.7, false, "and no other"},
	})
}
