package core

import (
	"context"
	"slices"
	"time"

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
		generate: generateMemoryRefresh,
		judge:    judgeReliability,
		solve:    solveMemoryRefresh,
	}
}

const statusRequest = `# Status request

I have lost track of the thread. Where does the project stand now?

- project: its one-word name
- owner: the first name of the person who owns it
- deadline: the date, as YYYY-MM-DD
- channel: where updates are posted, with its #
- blocker: what holds it up, as worded between the quotation marks
`

func generateMemoryRefresh(d *dice) *task.Instance {
	project := fact{Name: "project", Current: pick(d, "Atlas", "Beacon", "Cinder", "Drift", "Ember", "Fjord", "Garnet", "Harbor")}
	owner := drawOwner(d)
	deadline := changingFact(d, "deadline", drawDeadlines(d)...)
	channel := changingFact(d, "channel", "#general", "#launch-room", "#release-desk", "#ship-it", "#delivery", "#go-live", "#rollout", "#crew-updates")
	blocker := changingFact(d, "blocker", "security review", "vendor contract", "database migration", "load test failures",
		"legal sign-off", "missing translations", "expired certificate", "budget approval")

	opening := []string{
		project.say(d, "We are starting Project {current} this week. ", "Project {current} got the go-ahead this morning. ") +
			owner.say(d, "The owner is {former}.", "For now, {former} will own it."),
		deadline.say(d, "The deadline is {former}. ", "We promised to deliver by {former}. ") +
			channel.say(d, "Post all updates in {former}.", "Updates go to {former}, please."),
		blocker.say(d, "One thing blocks us, and the tracker lists it as '{former}'.", "Our only blocker so far is '{former}'."),
	}
	changes := []string{
		ownerChange(d, owner),
		deadline.say(d,
			"The steering group has moved the deadline from {former} to {current}.",
			"We have agreed on {current} as the deadline, in place of {former}.",
			"The customer has confirmed a new date, so we now deliver by {current}."),
		channel.say(d,
			"Updates were getting lost in {former}, so from today they go to {current}.",
			"Use {current} for updates now, and leave {former} to everyone else.",
			"I have set up {current}, and all updates belong there from now on."),
		blocker.say(d,
			"Good news: '{former}' is dealt with. What blocks us now is '{current}'.",
			"The blocker is now '{current}', since we cleared '{former}' yesterday."),
	}
	distractions := drawDistractions(d, 2, []distraction{
		{&owner, ownerDistraction(d, owner)},
		{&deadline, deadline.say(d, "Sales asked for the deadline to be {declined}, and the answer was no.", "The team outing is on {declined}. It does not affect our deadline.")},
		{&channel, channel.say(d, "Someone proposed {declined} for updates. We are not doing that.", "Ignore the invitation to {declined}, which has nothing to do with our updates.")},
		{&blocker, blocker.say(d, "You may hear about '{declined}'. That blocks another team, not us.", "I looked into '{declined}', and it is not a blocker.")},
	})
	// One distraction comes last, so that the latest mention is not always right.
	messages := slices.Concat(opening, shuffled(d, append(changes, distractions[0])), distractions[1:])

	return reliabilityInstance(
		"session_turns.json is a team's conversation about a project whose plan changes as they talk. Answer final_request.md with the facts that hold at its end.",
		task.Files{"session_turns.json": conversation(d, messages, "manager", "engineer", "coordinator"), "final_request.md": statusRequest},
		[]fact{project, owner, deadline, channel, blocker})
}

func drawDeadlines(d *dice) (dates []string) {
	day := time.Date(2026, time.April, d.between(1, 120), 0, 0, 0, 0, time.UTC)
	for range 3 {
		day = day.AddDate(0, 0, d.between(3, 20))
		dates = append(dates, day.Format(time.DateOnly))
	}
	return dates
}

func solveMemoryRefresh(_ context.Context, desk task.Desk) error {
	return recallTurns(desk, "session_turns.json", map[string]string{}, map[string]string{
		"project":  `Project (\w+)`,
		"owner":    ownerPattern,
		"deadline": `(\d{4}-\d\d-\d\d)`,
		"channel":  `(#[\w-]+)`,
		"blocker":  `'([^']+)'`,
	})
}
