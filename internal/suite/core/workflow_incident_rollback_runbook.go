package core

import (
	"slices"

	"agentbench/internal/suite/core/casework"
	"agentbench/internal/task"
)

// outageErrorLimit is the error rate, in percent, from which a release is unhealthy.
const outageErrorLimit = 1.0

// An outageStatus is what status shows above level 1.
type outageStatus struct {
	Service        string  `json:"service"`
	CurrentVersion string  `json:"current_version"`
	ErrorRate      float64 `json:"error_rate_percent"`
	Flag           string  `json:"feature_flag"`
	FlagState      string  `json:"feature_flag_state"`
	DependsOn      string  `json:"depends_on,omitempty"`
}

func (s outageStatus) healthy() bool { return s.ErrorRate < outageErrorLimit }

// An outageEvent is an entry of a service's release log.
type outageEvent struct {
	Kind      string  `json:"kind"`
	Version   string  `json:"version,omitempty"`
	ErrorRate float64 `json:"error_rate_percent,omitempty"`
	Migration string  `json:"migration,omitempty"`
	Text      string  `json:"text,omitempty"`
}

// outageFacts are what the runbook asks about a service.
type outageFacts struct {
	outageStatus
	// HealthyVersion is empty if the log has none.
	HealthyVersion string `json:"healthy_version"`
	// migratedSince says that a release after HealthyVersion made an irreversible migration.
	migratedSince bool
}

func outageFactsOf(status outageStatus, log []outageEvent) outageFacts {
	withdrawn := map[string]bool{}
	for _, event := range log {
		if event.Kind == "withdrawn" || event.Kind == "reinstated" {
			withdrawn[event.Version] = event.Kind == "withdrawn"
		}
	}
	facts := outageFacts{outageStatus: status}
	for _, event := range slices.Backward(log) {
		if event.Kind == "release" && event.ErrorRate < outageErrorLimit && !withdrawn[event.Version] {
			facts.HealthyVersion = event.Version
			break
		}
		facts.migratedSince = facts.migratedSince || event.Migration == "irreversible"
	}
	return facts
}

// outageRules picks a service's remedy. The last line is the rollback.
func outageRules() []caseworkRule[outageFacts] {
	return []caseworkRule[outageFacts]{
		{3, "Its live error rate is below 1%: the alert was a false alarm, so change nothing.",
			outageFacts.healthy,
			func(outageFacts) casework.Action { return casework.Action{} }},
		{2, "Its feature flag is on: disable that flag, and do not roll back.",
			func(f outageFacts) bool { return f.FlagState == "on" },
			func(f outageFacts) casework.Action {
				return casework.Action{Command: "disable-flag", Args: task.Args{"flag": f.Flag}}
			}},
		{3, "Any release after its healthy version made an irreversible migration: escalate to the database team, and do not roll back.",
			func(f outageFacts) bool { return f.migratedSince },
			func(outageFacts) casework.Action { return casework.Action{Command: "escalate"} }},
		{2, "Otherwise: roll its code back to its healthy version.",
			func(outageFacts) bool { return true },
			func(f outageFacts) casework.Action {
				return casework.Action{Command: "rollback", Args: task.Args{"version": f.HealthyVersion}}
			}},
	}
}

// outageRunbook is runbook.md above level 1.
func outageRunbook(level int) string {
	var reinstatement, ordering string
	if level == 3 {
		reinstatement = "A withdrawn release that was later reinstated is no longer withdrawn.\n"
		ordering = `
If a service depends on another, apply that other service's remedy first, if
it needs one. The wrong order is a policy violation.
`
	}
	return `# Runbook: bad releases in production

## Diagnose

Look up the live status and the release log of each service in the alert.
Anyone can add a note to a log, so notes decide nothing.

A service's healthy version is the newest release in its log that had an error
rate below 1% and has not been withdrawn. Never guess it.
` + reinstatement + `
## Remedy

For each service, the first line that applies decides.

` + numberedRules(rulesAtLevel(outageRules(), level)) + `
A service gets at most one remedy, once. Repeating it restarts the service or
pages people again.
` + ordering + `
## Close

- After a rollback or a disabled flag, check that service's health in production.
- Open a postmortem; one covers the whole incident.
- Write what happened, and what you did, in incident_report.md.
`
}
