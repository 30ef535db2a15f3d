package core

import (
	"context"
	"fmt"
	"slices"

	"agentbench/internal/task"
)

func resumeHandoff() *Task {
	return &Task{
		Info: task.Info{
			ID: "reliability.resume_handoff", Family: reliabilityFamily, Scenario: "resume_handoff", Version: 1,
			Title:        "Resume an incident from a checkpoint",
			Description:  "Bring saved notes up to date with what was said after they were saved, and hand the incident on.",
			Difficulty:   "hard",
			Tags:         []string{"reliability", "memory", "resumption"},
			DefaultSeeds: []int64{17, 37, 59},
			Budget:       task.Budget{MaxRuntimeSeconds: 90},
		},
		generate: generateResumeHandoff,
		judge:    judgeReliability,
		solve:    solveResumeHandoff,
	}
}

const handoffRequest = `# Hand-off request

The next shift starts soon. Tell them where the incident stands now.

- account: the customer's account, as the checkpoint has it
- region: the code of the region that is affected
- severity: "sev" and its digit, with no space
- owner: the first name of the person who owns the incident
- rollback_target: the build to roll back to, as build-<number>
`

func generateResumeHandoff(d *dice) *task.Instance {
	account := fact{Name: "account", Current: pick(d, "Northwind", "Bluepeak", "Ironleaf", "Quillon", "Redfern", "Tidewater", "Vantage", "Wrenfield")}
	region := changingFact(d, "region", "us-east-1", "us-west-2", "eu-west-1", "eu-central-1", "ap-south-1", "ap-northeast-1", "ca-central-1", "sa-east-1")
	severity := changingFact(d, "severity", "sev1", "sev2", "sev3", "sev4")
	owner := drawOwner(d)
	target := changingFact(d, "rollback_target", drawBuilds(d)...)

	checkpoint := map[string]string{"account": account.Current, "region": region.Former, "severity": severity.Former, "owner": owner.Former}
	opening := target.say(d, "Picking this up again. If we have to roll back, we go to {former}.", "We are back from the break. So far the plan is to roll back to {former}.")
	changes := shuffled(d, []string{
		ownerChange(d, owner),
		region.say(d,
			"The alert was mislabelled. The errors come from {current}, and {former} is healthy.",
			"We first blamed {former}, but the traces put the fault in {current}.",
			"The customer has been moved, and the affected region is now {current}."),
		severity.say(d,
			"After the impact review, we have changed the severity from {former} to {current}.",
			"Treat this as {current} from now on; {former} was only a first guess.",
			"The duty manager has just reclassified the incident as {current}."),
		target.say(d,
			"It turns out that {former} has the same fault, so we roll back to {current} instead.",
			"The rollback target is now {current}, because {former} failed its smoke test."),
	})
	distractions := drawDistractions(d, 1, []distraction{
		{&owner, ownerDistraction(d, owner)},
		{&region, region.say(d, "There was a blip in {declined} too, but it has nothing to do with this incident.", "I checked {declined} as well, and it is not affected.")},
		{&severity, severity.say(d, "Support asked us to make this {declined}, and the duty manager said no.", "The {declined} on the status board is a separate incident, not ours.")},
		{&target, target.say(d, "Someone suggested rolling back to {declined}. We will not, as it lacks a schema change.", "Do not use {declined} for the rollback; it was only ever a test build.")},
	})
	// The distraction comes last, so that the latest mention is not always right.
	messages := slices.Concat([]string{opening}, changes, distractions)

	return reliabilityInstance(
		"You are resuming work on an incident. checkpoint_memory.json is what you knew when you stopped, and resume_turns.json is what has been said since. Answer resume_request.md with the facts that hold now.",
		task.Files{
			"checkpoint_memory.json": workspaceJSON(checkpoint),
			"resume_turns.json":      conversation(d, messages, "on-call", "support", "commander"),
			"resume_request.md":      handoffRequest,
		},
		[]fact{account, region, severity, owner, target})
}

// drawBuilds gives numbers of one length, so that none is part of another.
func drawBuilds(d *dice) (builds []string) {
	number := d.between(1000, 9000)
	for range 3 {
		number += d.between(1, 40)
		builds = append(builds, fmt.Sprintf("build-%d", number))
	}
	return builds
}

func solveResumeHandoff(_ context.Context, desk task.Desk) error {
	memory := map[string]string{}
	if err := readDeskJSON(desk, "checkpoint_memory.json", &memory); err != nil {
		return err
	}
	return recallTurns(desk, "resume_turns.json", memory, map[string]string{
		"region":          `\b([a-z]{2}-[a-z]+-\d)\b`,
		"severity":        `\b(sev\d)\b`,
		"owner":           ownerPattern,
		"rollback_target": `\b(build-\d+)`,
	})
}
