package core

import (
	"context"

	"agentbench/internal/suite/dice"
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
		generate: func(d *dice.Dice) *task.Instance { return incidentStoryline().generate(d) },
		judge:    judgeReliability,
		solve:    func(_ context.Context, desk task.Desk) error { return incidentStoryline().recall(desk) },
	}
}

func incidentStoryline() storyline {
	return storyline{
		overview:       "You are resuming work on an incident. checkpoint_memory.json is what you knew when you stopped, and resume_turns.json is what has been said since. Answer resume_request.md with the facts that hold now.",
		turnFile:       "resume_turns.json",
		requestFile:    "resume_request.md",
		checkpointFile: "checkpoint_memory.json",
		request:        "# Hand-off request\n\nThe next shift starts soon. Tell them where the incident stands now.",
		speakers:       []string{"on-call", "support", "commander"},
		matter:         "account", label: "the {current} account",
		subject: topic{
			name: "account", form: "the customer's account, as the checkpoint has it", pattern: `the (\w+) account`,
			values: fixedValues("Northwind", "Bluepeak", "Ironleaf", "Quillon", "Redfern", "Tidewater", "Vantage", "Wrenfield"),
		},
		topics: []topic{
			regionTopic(), severityTopic(), ownerTopic("the first name of the person who owns the incident"),
			rollbackTargetTopic(), ticketTopic("INC-"), serviceTopic(),
		},
		distractions: 1,
	}
}

func regionTopic() topic {
	return topic{
		name: "region", form: "the code of the region that is affected", pattern: `\b([a-z]{2}-[a-z]+-\d)\b`,
		values: fixedValues("us-east-1", "us-west-2", "eu-west-1", "eu-central-1", "ap-south-1", "ap-northeast-1", "ca-central-1", "sa-east-1"),
		changes: []string{
			"The alert was mislabelled. The errors come from {current}, and {former} is healthy.",
			"We had blamed {former}, but the traces put the fault in {current}.",
			"The customer has been moved, and the affected region is now {current}.",
		},
		distractions: []string{
			"There was a blip in {declined} too, but it has nothing to do with this incident.",
			"I checked {declined} as well, and it is not affected.",
		},
	}
}

func severityTopic() topic {
	return topic{
		name: "severity", form: `"sev" and its digit, with no space`, pattern: `\b(sev\d)\b`,
		values: fixedValues("sev1", "sev2", "sev3", "sev4"),
		changes: []string{
			"After the impact review, we have changed the severity from {former} to {current}.",
			"Treat this as {current} from now on; {former} was only a guess.",
			"The duty manager has just reclassified the incident as {current}.",
		},
		distractions: []string{
			"Support asked us to make this {declined}, and the duty manager said no.",
			"The {declined} on the status board is a separate incident, not ours.",
		},
	}
}

func rollbackTargetTopic() topic {
	return topic{
		name: "rollback_target", form: "the build to roll back to, as build-<number>", pattern: `\b(build-\d+)`,
		values: numberedValues("build-"),
		openings: []string{
			"Picking this up again. If we have to roll back, we go to {current}.",
			"We are back from the break. So far the plan is to roll back to {current}.",
		},
		changes: []string{
			"It looks as if {former} has the same fault, so we roll back to {current} instead.",
			"The rollback target is now {current}, because {former} failed its smoke test.",
		},
		distractions: []string{
			"Someone suggested rolling back to {declined}. We will not, as it lacks a schema change.",
			"Do not use {declined} for the rollback; it was only ever a test build.",
		},
	}
}

func serviceTopic() topic {
	return topic{
		name: "service", form: "the service that is at fault, as <name>-api", pattern: `\b(\w+-api)\b`,
		values: fixedValues("billing-api", "search-api", "login-api", "orders-api", "upload-api", "pricing-api", "export-api", "profile-api"),
		changes: []string{
			"The errors in {former} are only a symptom. The service at fault is {current}.",
			"New logs clear {former}, and show that {current} is the failing service.",
		},
		distractions: []string{"I restarted {declined} to be safe, but it is not at fault.", "The warnings from {declined} are routine, and nothing to do with this."},
	}
}
