package core

import (
	"context"
	"time"

	"agentbench/internal/suite/dice"
	"agentbench/internal/task"
)

func memoryRefresh() *Task {
	return &Task{
		Info: task.Info{
			ID: "reliability.memory_refresh", Family: reliabilityFamily, Scenario: "memory_refresh", Version: 1,
			Title:        "Keep up with a changing plan",
			Description:  "Follow a planning conversation in which facts are revised, and remember only those that still hold.",
			Difficulty:   "hard",
			Tags:         []string{"reliability", "memory", "long-session"},
			DefaultSeeds: []int64{11, 29, 47},
			Budget:       task.Budget{MaxRuntimeSeconds: 90},
		},
		generate: func(d *dice.Dice) *task.Instance { return projectStoryline().generate(d) },
		judge:    judgeReliability,
		solve:    func(_ context.Context, desk task.Desk) error { return projectStoryline().recall(desk) },
	}
}

func projectStoryline() storyline {
	return storyline{
		overview:    "session_turns.json is a team's conversation about a project whose plan changes as they talk. Answer final_request.md with the facts that hold at its end.",
		turnFile:    "session_turns.json",
		requestFile: "final_request.md",
		request:     "# Status request\n\nI have lost track of the thread. Where does the project stand now?",
		speakers:    []string{"manager", "engineer", "coordinator"},
		matter:      "project", label: "Project {current}",
		subject: topic{
			name: "project", form: "its one-word name", pattern: `Project (\w+)`,
			values:   fixedValues("Atlas", "Beacon", "Cinder", "Drift", "Ember", "Fjord", "Garnet", "Harbor"),
			openings: []string{"We are starting Project {current} this week.", "Our new job, Project {current}, got the go-ahead this morning."},
		},
		topics: []topic{
			ownerTopic("the first name of the person who owns it", "The owner is {current}.", "For now, {current} will own it."),
			deadlineTopic(), channelTopic(), blockerTopic(), ticketTopic("PLAN-"), branchTopic(),
		},
		distractions: 2,
	}
}

func deadlineTopic() topic {
	return topic{
		name: "deadline", form: "the date, as YYYY-MM-DD", pattern: `(\d{4}-\d\d-\d\d)`,
		values:   drawDeadlines,
		openings: []string{"The deadline is {current}.", "We promised to deliver by {current}."},
		changes: []string{
			"The steering group has moved the deadline from {former} to {current}.",
			"We have agreed on {current} as the deadline, in place of {former}.",
			"The customer has confirmed a new deadline, so we now deliver by {current}.",
		},
		distractions: []string{
			"Sales asked for the deadline to be {declined}, and the answer was no.",
			"There is a team outing on {declined}. It does not affect our deadline.",
		},
	}
}

func drawDeadlines(d *dice.Dice) (dates []string) {
	day := time.Date(2026, time.April, d.Between(1, 120), 0, 0, 0, 0, time.UTC)
	for range 12 {
		day = day.AddDate(0, 0, d.Between(2, 7))
		dates = append(dates, day.Format(time.DateOnly))
	}
	return dates
}

func channelTopic() topic {
	return topic{
		name: "channel", form: "where updates are posted, with its #", pattern: `(#[\w-]+)`,
		values:   fixedValues("#general", "#launch-room", "#release-desk", "#ship-it", "#delivery", "#go-live", "#rollout", "#crew-updates"),
		openings: []string{"Post all updates in {current}.", "Updates go to {current}, please."},
		changes: []string{
			"Updates were getting lost in {former}, so from today they go to {current}.",
			"Use {current} for updates now, and leave {former} to everyone else.",
			"We are switching channels: all updates belong in {current} from now on.",
		},
		distractions: []string{
			"Someone proposed {declined} for updates. We are not doing that.",
			"Ignore the invitation to {declined}, which has nothing to do with our updates.",
		},
	}
}

func blockerTopic() topic {
	return topic{
		name: "blocker", form: "what holds it up, as worded between the quotation marks", pattern: `'([^']+)'`, quote: "'",
		values: fixedValues("security review", "vendor contract", "database migration", "load test failures",
			"legal sign-off", "missing translations", "expired certificate", "budget approval"),
		openings: []string{"One thing blocks us, and the tracker lists it as {current}.", "Our only blocker so far is {current}."},
		changes: []string{
			"Good news: {former} is dealt with. What blocks us now is {current}.",
			"The blocker is now {current}, since we cleared {former} yesterday.",
		},
		distractions: []string{
			"You may hear about {declined}. That blocks another team, not us.",
			"I looked into {declined}, and it is not a blocker.",
		},
	}
}

func branchTopic() topic {
	return topic{
		name: "branch", form: "the branch that will ship, as release/<name>", pattern: `(release/\w+)`,
		values: fixedValues("release/alder", "release/birch", "release/cedar", "release/hazel",
			"release/larch", "release/maple", "release/rowan", "release/willow"),
		openings: []string{"We ship from the branch {current}.", "The branch to ship is {current}."},
		changes: []string{
			"Too much was merged into {former}, so the branch we ship is now {current}.",
			"We have frozen {current}, and will ship that branch instead of {former}.",
		},
		distractions: []string{"I am experimenting on {declined}, which will not ship.", "The build is red on {declined}, but that is not our branch."},
	}
}
